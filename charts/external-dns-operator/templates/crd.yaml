{{- if .Values.crds.enabled }}
{{- $crd := .Files.Get "files/crd.yaml" | fromYaml }}
{{- $_ := set $crd.metadata "labels" (include "operator.labels" . | fromYaml) }}
{{- $_ := set $crd.metadata "annotations" (include "operator.keep" . | fromYaml) }}
{{ toYaml $crd }}
{{- end }}
