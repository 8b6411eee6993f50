{{- $mode := .Values.webhook.certificates.mode -}}
apiVersion: v1
kind: Service
metadata:
  {{- include "operator.metadata" (list . "external-dns-operator") | nindent 2 }}
  {{- if eq $mode "openshift" }}
  annotations:
    service.beta.openshift.io/serving-cert-secret-name: {{ .Values.webhook.certificates.secretName }}
  {{- end }}
spec:
  selector: {{- include "operator.selector" . | nindent 4 }}
  ports:
    - {name: webhook, port: 443, targetPort: webhook, protocol: TCP}
    - {name: metrics, port: {{ .Values.metrics.port }}, targetPort: metrics, protocol: TCP}
{{- range $verb, $kind := dict "mutate" "Mutating" "validate" "Validating" }}
{{- $path := printf "/%s-externaldns-olm-openshift-io-v1beta1-externaldns" $verb }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: {{ $kind }}WebhookConfiguration
metadata:
  name: external-dns-operator
  labels: {{- include "operator.labels" $ | nindent 4 }}
  {{- if eq $mode "cert-manager" }}
  annotations:
    cert-manager.io/inject-ca-from: {{ $.Release.Namespace }}/external-dns-operator
  {{- else if eq $mode "openshift" }}
  annotations:
    service.beta.openshift.io/inject-cabundle: "true"
  {{- end }}
webhooks:
  - name: {{ $verb }}.externaldns.olm.openshift.io
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Fail
    matchPolicy: Equivalent
    timeoutSeconds: {{ $.Values.webhook.timeoutSeconds }}
    # The CA is injected. Any value here would drift, or make upgrades conflict.
    clientConfig:
      {{- if $.Values.webhook.url }}
      url: {{ $.Values.webhook.url }}{{ $path }}
      {{- else }}
      service: {name: external-dns-operator, namespace: {{ $.Release.Namespace | quote }}, path: {{ $path }}, port: 443}
      {{- end }}
    rules:
      - apiGroups: [externaldns.olm.openshift.io]
        apiVersions: [v1beta1]
        resources: [externaldnses]
        operations: [CREATE, UPDATE]
        scope: Cluster
    # A dead webhook must not block the removal of a finalizer, and so a deletion.
    matchConditions:
      - name: spec-changes
        expression: >-
          request.operation == 'CREATE' || !has(object.spec) || !has(oldObject.spec) || object.spec != oldObject.spec
          {{- if eq $verb "mutate" }}
          {{- /* It records who gives an approval or an order, and lets nobody else write that. */}}
          || [has(object.metadata.annotations) ? object.metadata.annotations : {}].exists(now,
          [has(oldObject.metadata.annotations) ? oldObject.metadata.annotations : {}].exists(before,
          ['confirm', 'undo', 'order', 'given-by'].map(name, 'externaldns.olm.openshift.io/' + name).exists(key,
          key in now ? (!(key in before) || now[key] != before[key]) && (!key.endsWith('confirm') || now[key].contains('plan'))
          : key in before && key.endsWith('given-by'))))
          {{- end }}
{{- end }}
