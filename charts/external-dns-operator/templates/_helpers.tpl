{{/* Names are fixed: the CRD and the source roles are cluster-wide, so there is one release per cluster. */}}

{{- define "operator.selector" -}}
app.kubernetes.io/name: external-dns-operator
{{- end }}

{{- define "operator.labels" -}}
{{ include "operator.selector" . }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{/* The metadata of an object in the release's namespace. Takes (list $ NAME [LABELS]). */}}
{{- define "operator.metadata" -}}
{{- $root := first . -}}
name: {{ index . 1 }}
namespace: {{ $root.Release.Namespace | quote }}
labels:
  {{- $labels := include "operator.labels" $root | fromYaml }}
  {{- if gt (len .) 2 }}{{ $labels = merge $labels (index . 2 | default dict) }}{{ end }}
  {{- toYaml $labels | nindent 2 }}
{{- end }}

{{- define "operator.operands" -}}
app.kubernetes.io/name: external-dns
app.kubernetes.io/managed-by: external-dns-operator
{{- end }}

{{/* What running operands depend on outlives the release. */}}
{{- define "operator.keep" -}}
helm.sh/resource-policy: keep
argocd.argoproj.io/sync-options: Delete=false,Prune=false
{{- end }}

{{/* A string or a whole number as text. A values file gives floats, which would print as 2.025e+07. */}}
{{- define "operator.text" -}}
{{ kindIs "float64" . | ternary (int64 .) . }}
{{- end }}

{{- define "operator.image" -}}
{{ .Values.image.repository }}:{{ include "operator.text" (dig "tag" "" .Values.image) | default .Chart.AppVersion }}
{{- end }}

{{/* A list of namespaces as JSON, whatever its spaces, letter case, repeats and commas. Takes (list NAME VALUE). */}}
{{- define "operator.namespaces" -}}
{{- $field := first . }}
{{- $value := last . }}
{{- $entries := kindIs "string" $value | ternary (list $value) ($value | default list) }}
{{- $names := list }}
{{- range $entries }}
  {{- range include "operator.text" . | lower | splitList "," }}
    {{- with trim . }}
      {{- if not (regexMatch "^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$" .) }}
        {{- fail (printf "%s: %q is not a namespace name" $field .) }}
      {{- end }}
      {{- $names = append $names . }}
    {{- end }}
  {{- end }}
{{- end }}
{{- if and $entries (not $names) }}
  {{- fail (printf "%s: it holds only blanks; name a namespace, or set it to []" $field) }}
{{- end }}
{{- $names | uniq | sortAlpha | toJson }}
{{- end }}

{{- define "operator.ceiling" -}}
{{ include "operator.namespaces" (list "managedNamespaces" .Values.managedNamespaces) }}
{{- end }}

{{/* The rule that lets the operator bind source roles: the cluster-scoped ones, or the others. Takes (list $ BOOL). */}}
{{- define "operator.bind" -}}
{{- $clusterScoped := last . -}}
- apiGroups: [rbac.authorization.k8s.io]
  resources: [clusterroles]
  verbs: [bind]
  resourceNames:
    {{- range $name, $role := (first .).Files.Get "files/source-roles.yaml" | fromYaml }}
    {{- if eq ($role.clusterScoped | default false) $clusterScoped }}
    - external-dns-source-{{ $name }}
    {{- end }}
    {{- end }}
{{- end }}

{{/* Gives the operator the Role NAME in NAMESPACE. Takes (list $ NAME NAMESPACE). */}}
{{- define "operator.roleBinding" -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ index . 1 }}
  namespace: {{ last . | quote }}
  labels: {{- include "operator.labels" (first .) | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ index . 1 }}}
subjects:
  - {kind: ServiceAccount, name: external-dns-operator, namespace: {{ (first .).Release.Namespace | quote }}}
{{- end }}
