# For the commands that only read: `why`, `records`, `plan NAME` and `history`. Bind both; the chart binds neither.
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
