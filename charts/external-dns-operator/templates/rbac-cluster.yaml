{{- $ceiling := include "operator.ceiling" . | fromJsonArray -}}
apiVersion: v1
kind: ServiceAccount
metadata: {{- include "operator.metadata" (list . "external-dns-operator") | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: external-dns-operator
  labels: {{- include "operator.labels" . | nindent 4 }}
rules:
  # It deletes only the expired previews of `plan -f`.
  - {apiGroups: [externaldns.olm.openshift.io], resources: [externaldnses], verbs: [list, watch, delete]}
  - {apiGroups: [externaldns.olm.openshift.io], resources: [externaldnses/status], verbs: [patch]}
  # Lets an owner reference block a foreground deletion. The operator sets no finalizer.
  - {apiGroups: [externaldns.olm.openshift.io], resources: [externaldnses/finalizers], verbs: [update]}
  - {apiGroups: [""], resources: [namespaces], verbs: [list, watch]}
  - {apiGroups: [apiextensions.k8s.io], resources: [customresourcedefinitions], verbs: [list, watch]}
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    resourceNames: [externaldnses.externaldns.olm.openshift.io]
    verbs: [get]
  - {apiGroups: [config.openshift.io], resources: [infrastructures], resourceNames: [cluster], verbs: [list, watch]}
  {{- if has .Values.webhook.certificates.mode (list "self" "secret") }}
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
    resourceNames: [external-dns-operator]
    verbs: [get, list, watch, patch]
  {{- end }}
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [clusterrolebindings{{ if not $ceiling }}, rolebindings{{ end }}]
    verbs: [list, watch, create, patch, delete]
  {{- include "operator.bind" (list . true) | nindent 2 }}
  {{- if not $ceiling }}
  {{- include "operator.bind" (list . false) | nindent 2 }}
  # To remove the reports of a namespace that a gate no longer reads.
  - {apiGroups: [externaldns.olm.openshift.io], resources: [dnsreports], verbs: [list, deletecollection]}
  {{- end }}
  {{- if or $ceiling .Values.metrics.secure }}
  # To tell who may read metrics, and whether an operand can still read a namespace that the operator cannot see into.
  - {apiGroups: [authorization.k8s.io], resources: [subjectaccessreviews], verbs: [create]}
  {{- end }}
  {{- if .Values.metrics.secure }}
  - {apiGroups: [authentication.k8s.io], resources: [tokenreviews], verbs: [create]}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: external-dns-operator
  labels: {{- include "operator.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: external-dns-operator}
subjects:
  - {kind: ServiceAccount, name: external-dns-operator, namespace: {{ .Release.Namespace | quote }}}
