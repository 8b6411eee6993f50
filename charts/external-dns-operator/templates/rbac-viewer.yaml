# For the commands that only read: `why`, `records`, `plan NAME`, `history` and `audit`. Bind both; the chart binds neither.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: external-dns-viewer
  labels: {{- include "operator.labels" . | nindent 4 }}
rules:
  - {apiGroups: [externaldns.olm.openshift.io], resources: [externaldnses], verbs: [get, list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {{- include "operator.metadata" (list . "external-dns-viewer") | nindent 2 }}
rules:
  # The journals. Their names depend on the resources, so the rule cannot list them.
  - {apiGroups: [""], resources: [configmaps], verbs: [get, list]}
---
# Whoever may view a namespace may read its reports, for `why`, `records` and `wait` with --namespace.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: external-dns-report-viewer
  labels:
    {{- include "operator.labels" . | nindent 4 }}
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
  - {apiGroups: [externaldns.olm.openshift.io], resources: [dnsreports], verbs: [get, list, watch]}
