{{- $metrics := .Values.metrics }}
{{- if $metrics.secure }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: external-dns-metrics-reader
  labels: {{- include "operator.labels" . | nindent 4 }}
rules:
  - {nonResourceURLs: [/metrics], verbs: [get]}
{{- end }}
{{- if $metrics.serviceMonitor.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {{- include "operator.metadata" (list . "external-dns-operator" $metrics.labels) | nindent 2 }}
spec:
  selector:
    matchLabels: {{- include "operator.selector" . | nindent 6 }}
  endpoints:
    - port: metrics
      {{- if $metrics.secure }}
      {{- $certificates := .Values.webhook.certificates }}
      scheme: https
      bearerTokenFile: /var/run/secrets/kubernetes.io/serviceaccount/token
      tlsConfig:
        serverName: external-dns-operator.{{ .Release.Namespace }}.svc
        ca:
          {{- if eq $certificates.mode "openshift" }}
          configMap: {name: openshift-service-ca.crt, key: service-ca.crt}
          {{- else }}
          secret: {name: {{ eq $certificates.mode "self" | ternary "external-dns-operator-ca" $certificates.secretName | quote }}, key: ca.crt}
          {{- end }}
      {{- end }}
{{- end }}
{{- if $metrics.podMonitor.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata: {{- include "operator.metadata" (list . "external-dns" $metrics.labels) | nindent 2 }}
spec:
  selector:
    matchLabels: {{- include "operator.operands" . | nindent 6 }}
  podMetricsEndpoints:
    # Each zone's container has its own port: metrics, metrics-1 and so on.
    - relabelings:
        - {action: keep, sourceLabels: [__meta_kubernetes_pod_container_port_name], regex: "metrics(-[0-9]+)?"}
        - {action: replace, sourceLabels: [__meta_kubernetes_pod_label_app_kubernetes_io_instance], targetLabel: name}
{{- end }}
{{- if $metrics.prometheusRule.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata: {{- include "operator.metadata" (list . "external-dns-operator" $metrics.labels) | nindent 2 }}
spec: {{- .Files.Get "files/alerts.yaml" | replace "OPERATOR_NAMESPACE" .Release.Namespace | replace "\"docs/monitoring.md#" (printf "%s#" ($metrics.prometheusRule.runbookURL | default "docs/monitoring.md") | quote | trimSuffix "\"") | nindent 2 }}
{{- end }}
{{- if $metrics.dashboard.enabled }}
---
apiVersion: v1
kind: ConfigMap
metadata: {{- include "operator.metadata" (list . "external-dns-operator-dashboard" $metrics.dashboard.labels) | nindent 2 }}
data: {{- (.Files.Glob "files/dashboard.json").AsConfig | replace "dashboard.json:" "external-dns-operator.json:" | nindent 2 }}
{{- end }}
