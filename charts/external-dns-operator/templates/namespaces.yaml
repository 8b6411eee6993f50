{{- $wanted := include "operator.namespaces" (list "createNamespaces" .Values.createNamespaces) | fromJsonArray }}
{{- /* Empty in an offline render. */}}
{{- range (lookup "v1" "Namespace" "" "").items }}
  {{- $annotations := .metadata.annotations | default dict }}
  {{- $release := list (get $annotations "meta.helm.sh/release-name") (get $annotations "meta.helm.sh/release-namespace") }}
  {{- /* The release's own namespace exists, or comes from --create-namespace after this render. */}}
  {{- $wanted = without $wanted .metadata.name $.Release.Namespace }}
  {{- /* One that this release made stays in it even when no longer listed, or Helm 3 could not roll back. */}}
  {{- if and (deepEqual $release (list $.Release.Name $.Release.Namespace)) (not .metadata.deletionTimestamp) }}
    {{- $wanted = append $wanted .metadata.name }}
  {{- end }}
{{- end }}
{{- range sortAlpha $wanted }}
---
apiVersion: v1
kind: Namespace
metadata:
  name: {{ quote . }}
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
    {{- include "operator.keep" $ | nindent 4 }}
{{- end }}
