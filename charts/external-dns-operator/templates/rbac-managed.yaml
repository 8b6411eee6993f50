{{- range include "operator.ceiling" . | fromJsonArray }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: external-dns-operator
  namespace: {{ quote . }}
  labels: {{- include "operator.labels" $ | nindent 4 }}
  annotations:
    # Operands' RoleBindings belong to this Role. It must stay on uninstall, and go when its namespace leaves the list.
    # Helm's uninstall reads this value in any letter case, but its upgrade honours only "keep".
    helm.sh/resource-policy: Keep
    argocd.argoproj.io/sync-options: Delete=false
rules:
  - {apiGroups: [rbac.authorization.k8s.io], resources: [rolebindings], verbs: [list, watch, create, patch, delete]}
  - {apiGroups: [rbac.authorization.k8s.io], resources: [roles], resourceNames: [external-dns-operator], verbs: [list, watch]}
  - {apiGroups: [externaldns.olm.openshift.io], resources: [dnsreports], verbs: [deletecollection]}
  {{- include "operator.bind" (list $ false) | nindent 2 }}
---
{{ include "operator.roleBinding" (list $ "external-dns-operator" .) }}
{{- end }}
