apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {{- include "operator.metadata" (list . "external-dns-operator-operands") | nindent 2 }}
rules:
  # Changing an owner reference takes the right to delete.
  - {apiGroups: [apps], resources: [deployments], verbs: [get, list, watch, create, patch, delete]}
  - {apiGroups: [""], resources: [secrets], verbs: [get, list, watch, create, patch, delete]}
  - {apiGroups: [""], resources: [serviceaccounts], verbs: [list, watch, create, patch, delete]}
  # Deleting a pod ends watches that have outlived their permission. The log has the cause of a panic.
  - {apiGroups: [""], resources: [pods], verbs: [list, watch, delete]}
  - {apiGroups: [""], resources: [pods/log], verbs: [get]}
  # Each gate's journal, and its right to write that.
  - {apiGroups: [""], resources: [configmaps], verbs: [get, list, watch, create, patch, delete]}
  - {apiGroups: [rbac.authorization.k8s.io], resources: [roles, rolebindings], verbs: [list, watch, create, patch, delete]}
  - {apiGroups: [external-secrets.io], resources: [externalsecrets], verbs: [list, watch]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [external-dns-operator], verbs: [get, update]}
  {{- if eq .Values.webhook.certificates.mode "self" }}
  - {apiGroups: [""], resources: [secrets], resourceNames: [external-dns-operator-ca], verbs: [update]}
  {{- end }}
---
{{ include "operator.roleBinding" (list . "external-dns-operator-operands" .Release.Namespace) }}
---
# Kubernetes keeps Events about cluster-scoped objects in `default`.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: external-dns-operator-events
  namespace: default
  labels: {{- include "operator.labels" . | nindent 4 }}
rules:
  - {apiGroups: [events.k8s.io], resources: [events], verbs: [create]}
---
{{ include "operator.roleBinding" (list . "external-dns-operator-events" "default") }}
{{- $openshift := toString .Values.openshift }}
{{- if or (eq $openshift "true") (and (eq $openshift "auto") (.Capabilities.APIVersions.Has "cloudcredential.openshift.io/v1")) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: external-dns-operator-credentials
  namespace: openshift-cloud-credential-operator
  labels: {{- include "operator.labels" . | nindent 4 }}
rules:
  - apiGroups: [cloudcredential.openshift.io]
    resources: [credentialsrequests]
    resourceNames:
      - externaldns-credentials-request-aws
      - externaldns-credentials-request-azure
      - externaldns-credentials-request-gcp
    verbs: [create, patch]
---
{{ include "operator.roleBinding" (list . "external-dns-operator-credentials" "openshift-cloud-credential-operator") }}
{{- end }}
