{{/* The objects of the rendered chart as a JSON list, without what tells of Helm. */}}
{{- define "bundle.objects" -}}
{{- $objects := list }}
{{- range regexReplaceAll "(?m)^ *app.kubernetes.io/managed-by: Helm\n" .Values.rendered "" | splitList "\n---\n" }}
  {{- with fromYaml . }}
    {{- $_ := unset .metadata "annotations" }}
    {{- $objects = append $objects . }}
  {{- end }}
{{- end }}
{{- toJson $objects }}
{{- end }}

{{/* The chart's Deployment spec, with OLM's namespace and OLM's mount of the certificate. */}}
{{- define "bundle.deployment" -}}
{{- $pod := .template.spec }}
{{- $container := first $pod.containers }}
{{- $args := list }}
{{- range $container.args }}
  {{- $arg := regexReplaceAllLiteral "^--operator-namespace=.*" . "--operator-namespace=$(POD_NAMESPACE)" }}
  {{- $args = append $args (regexReplaceAllLiteral "^--cert-dir=.*" $arg "--cert-dir=/tmp/k8s-webhook-server/serving-certs") }}
{{- end }}
{{- $_ := list (set $container "args" $args) (unset $container "volumeMounts") (unset $pod "volumes") }}
{{- toYaml . }}
{{- end }}

{{/* A webhook configuration as OLM describes it. It has no place for matchConditions. */}}
{{- define "bundle.webhook" -}}
{{- $hook := first .webhooks -}}
type: {{ .kind | replace "WebhookConfiguration" "AdmissionWebhook" }}
generateName: {{ $hook.name }}
deploymentName: external-dns-operator
containerPort: {{ $hook.clientConfig.service.port }}
targetPort: webhook
webhookPath: {{ $hook.clientConfig.service.path }}
{{ pick $hook "admissionReviewVersions" "sideEffects" "failurePolicy" "matchPolicy" "timeoutSeconds" "rules" | toYaml }}
{{- end }}
