{{- if .Values.crds.enabled }}
{{- range list "files/crd.yaml" "files/report-crd.yaml" }}
{{- $crd := $.Files.Get . | fromYaml }}
{{- $_ := set $crd.metadata "labels" (include "operator.labels" $ | fromYaml) }}
{{- $_ := set $crd.metadata "annotations" (include "operator.keep" $ | fromYaml) }}
---
{{ toYaml $crd }}
{{- end }}
{{- end }}
