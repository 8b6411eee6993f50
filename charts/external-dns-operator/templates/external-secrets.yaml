{{- range .Values.externalSecrets }}
---
apiVersion: {{ .apiVersion | default "external-secrets.io/v1" }}
kind: ExternalSecret
metadata:
  {{- include "operator.metadata" (list $ (quote .name) .labels) | nindent 2 }}
  annotations: {{- merge (dict) (.annotations | default dict) (dict "argocd.argoproj.io/sync-wave" "-1") | toYaml | nindent 4 }}
spec: {{- toYaml .spec | nindent 2 }}
{{- end }}
