{{- range $name, $role := .Files.Get "files/source-roles.yaml" | fromYaml }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: external-dns-source-{{ $name }}
  labels: {{- include "operator.labels" $ | nindent 4 }}
  annotations: {{- include "operator.keep" $ | nindent 4 }}
rules:
  {{- range $group, $resources := $role.reads }}
  - {apiGroups: [{{ quote $group }}], resources: {{ toJson $resources }}, verbs: {{ $role.verbs | default (list "list" "watch") | toJson }}}
  {{- end }}
  {{- range $group, $resources := $role.updates }}
  - {apiGroups: [{{ quote $group }}], resources: {{ toJson $resources }}, verbs: [update]}
  {{- end }}
  {{- if eq $name "events" }}
  - {apiGroups: [externaldns.olm.openshift.io], resources: [dnsreports], verbs: [list, create, patch, delete]}
  {{- end }}
{{- end }}
