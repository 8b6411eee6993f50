{{- $certificates := .Values.webhook.certificates }}
{{- if eq $certificates.mode "cert-manager" }}
{{- if not $certificates.issuerRef }}
# A lasting CA, so that renewing the leaf does not change what the API server must trust.
apiVersion: cert-manager.io/v1
kind: Issuer
metadata: {{- include "operator.metadata" (list . "external-dns-operator-self-signed") | nindent 2 }}
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {{- include "operator.metadata" (list . "external-dns-operator-issuer") | nindent 2 }}
spec:
  isCA: true
  commonName: external-dns-operator-issuer
  secretName: external-dns-operator-issuer
  duration: 87600h0m0s
  privateKey: {algorithm: ECDSA, rotationPolicy: Never}
  issuerRef: {name: external-dns-operator-self-signed}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata: {{- include "operator.metadata" (list . "external-dns-operator") | nindent 2 }}
spec:
  ca: {secretName: external-dns-operator-issuer}
{{- end }}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {{- include "operator.metadata" (list . "external-dns-operator") | nindent 2 }}
spec:
  secretName: {{ $certificates.secretName }}
  dnsNames: [external-dns-operator.{{ .Release.Namespace }}.svc]
  privateKey: {algorithm: ECDSA}
  issuerRef: {{- $certificates.issuerRef | default (dict "name" "external-dns-operator") | toYaml | nindent 4 }}
{{- end }}
