{{- if .Values.networkPolicy.enabled }}
{{- $scrapers := .Values.networkPolicy.metricsFrom | default (list (dict "namespaceSelector" dict)) }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "operator.metadata" (list . "external-dns-operator") | nindent 2 }}
spec:
  podSelector:
    matchLabels: {{- include "operator.selector" . | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    # The API server has no address that a policy could name on every cluster.
    - ports: [{port: webhook, protocol: TCP}]
    - ports: [{port: metrics, protocol: TCP}]
      from: {{- toYaml $scrapers | nindent 8 }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "operator.metadata" (list . "external-dns") | nindent 2 }}
spec:
  podSelector:
    matchLabels: {{- include "operator.operands" . | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    # One metrics port for each of up to ten zones.
    - ports: [{port: 7979, endPort: 7988, protocol: TCP}]
      {{- if not .Values.hostNetwork }}
      from:
        - podSelector:
            matchLabels: {{- include "operator.selector" . | nindent 14 }}
        {{- toYaml $scrapers | nindent 8 }}
      {{- end }}
{{- end }}
