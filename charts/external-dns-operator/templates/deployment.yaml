{{- $certificates := .Values.webhook.certificates -}}
{{- if ne (len (list .Values.webhook.port .Values.metrics.port .Values.probePort | toStrings | uniq)) 3 }}
  {{- fail "webhook.port, metrics.port and probePort must differ" }}
{{- end -}}
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "operator.metadata" (list . "external-dns-operator") | nindent 2 }}
spec:
  replicas: {{ .Values.replicaCount }}
  # Gives the Service time to route to a new pod before an old one goes, or `helm --wait` returns.
  minReadySeconds: 3
  strategy:
    type: RollingUpdate
    # On the host's network, a node has room for one pod only.
    rollingUpdate: {{ .Values.hostNetwork | ternary "{maxSurge: 0, maxUnavailable: 1}" "{maxSurge: 1, maxUnavailable: 0}" }}
  selector:
    matchLabels: {{- include "operator.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- merge (include "operator.labels" . | fromYaml) .Values.podLabels | toYaml | nindent 8 }}
      {{- $annotations := deepCopy .Values.podAnnotations }}
      {{- if .Values.metrics.scrapeAnnotations }}
      {{- $annotations = merge $annotations (dict "prometheus.io/scrape" "true" "prometheus.io/port" (toString .Values.metrics.port)) }}
      {{- if .Values.metrics.secure }}{{ $annotations = merge $annotations (dict "prometheus.io/scheme" "https") }}{{ end }}
      {{- end }}
      {{- with $annotations }}
      annotations: {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: external-dns-operator
      # A Service's variables begin like those of the operator's flags.
      enableServiceLinks: false
      {{- if .Values.hostNetwork }}
      hostNetwork: true
      dnsPolicy: ClusterFirstWithHostNet
      {{- end }}
      # The user comes from the image, or from OpenShift.
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      nodeSelector: {{- merge (dict) .Values.nodeSelector (dict "kubernetes.io/os" "linux") | toYaml | nindent 8 }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- include "operator.selector" . | nindent 14 }}
      {{- range $field, $value := pick .Values "affinity" "tolerations" "priorityClassName" "imagePullSecrets" }}
      {{- with $value }}
      {{ $field }}: {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- end }}
      containers:
        - name: operator
          image: {{ include "operator.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - --leader-elect
            - --operator-namespace={{ .Release.Namespace }}
            - --webhook-bind-address=:{{ .Values.webhook.port }}
            - --metrics-bind-address=:{{ .Values.metrics.port }}
            - --health-probe-bind-addr=:{{ .Values.probePort }}
            - --log-level={{ .Values.log.level }}
            - --log-format={{ .Values.log.format }}
            - --view-image={{ .Values.viewImage | default (include "operator.image" .) }}
            - --reserved-secrets={{ $certificates.secretName }},external-dns-operator-issuer
            {{- range $flag, $value := dict
              "namespaces" (include "operator.ceiling" . | fromJsonArray | join ",")
              "cluster-name" (include "operator.text" (get .Values "clusterName"))
              "metrics-secure" .Values.metrics.secure
              "externaldns-image" .Values.externalDNS.image
              "externaldns-version" .Values.externalDNS.version
              "externaldns-legacy-image" .Values.externalDNS.legacyImage
              "trusted-ca-configmap" .Values.trustedCAConfigMap }}
            {{- with $value }}
            - {{ printf "--%s=%v" $flag . | quote }}
            {{- end }}
            {{- end }}
            {{- if ne $certificates.mode "self" }}
            - --cert-dir=/etc/webhook
            {{- end }}
            {{- if eq $certificates.mode "secret" }}
            - --publish-ca
            {{- end }}
            {{- range .Values.extraArgs }}
            - {{ quote . }}
            {{- end }}
          {{- with .Values.env }}
          env: {{- toYaml . | nindent 12 }}
          {{- end }}
          ports:
            - {name: webhook, containerPort: {{ .Values.webhook.port }}, protocol: TCP}
            - {name: metrics, containerPort: {{ .Values.metrics.port }}, protocol: TCP}
            - {name: probes, containerPort: {{ .Values.probePort }}, protocol: TCP}
          readinessProbe:
            httpGet: {path: /readyz, port: probes}
            periodSeconds: 2
            timeoutSeconds: 2
          livenessProbe:
            httpGet: {path: /healthz, port: probes}
            periodSeconds: 20
            timeoutSeconds: 5
          resources: {{- toYaml .Values.resources | nindent 12 }}
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
      {{- if ne $certificates.mode "self" }}
          volumeMounts:
            - {name: certificate, mountPath: /etc/webhook, readOnly: true}
      volumes:
        - name: certificate
          secret: {secretName: {{ quote $certificates.secretName }}}
      {{- end }}
{{- if and .Values.podDisruptionBudget.enabled (gt (int .Values.replicaCount) 1) }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {{- include "operator.metadata" (list . "external-dns-operator") | nindent 2 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- include "operator.selector" . | nindent 6 }}
{{- end }}
