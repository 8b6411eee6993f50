{{- range include "operator.namespaces" (list "createNamespaces" .Values.createNamespaces) | fromJsonArray }}
{{- $present := lookup "v1" "Namespace" "" . }}
{{- $ours := eq (dig "metadata" "annotations" "meta.helm.sh/release-name" "" $present) $.Release.Name }}
{{- $ours = and $ours (eq (dig "metadata" "annotations" "meta.helm.sh/release-namespace" "" $present) $.Release.Namespace) }}
{{- /* On a live cluster, the release's own namespace comes from --create-namespace, after this render. */}}
{{- $helms := and (eq . $.Release.Namespace) (lookup "v1" "Namespace" "" "kube-system") }}
{{- if or $ours (not (or $present $helms)) }}
---
apiVersion: v1
kind: Namespace
metadata:
  name: {{ quote . }}
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
    {{- include "operator.keep" $ | nindent 4 }}
{{- end }}
{{- end }}
