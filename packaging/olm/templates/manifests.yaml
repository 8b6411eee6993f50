{{- /* Each document begins with the name of its file in the bundle. */}}
{{- $name := "external-dns-operator" }}
{{- $objects := include "bundle.objects" . | fromJsonArray }}
{{- $bound := list }}
{{- range $objects }}
  {{- if .roleRef }}{{ $bound = append $bound (print .roleRef.kind "/" .roleRef.name) }}{{ end }}
{{- end }}

{{- $rules := list }}
{{- $clusterRules := list }}
{{- $webhooks := list }}
{{- $deployment := dict }}
{{- $crd := dict }}
{{- range $objects }}
  {{- if has (print .kind "/" .metadata.name) $bound }}
    {{- /* OLM grants rights in the operator's namespace or in all, so those in a third become cluster-wide. */}}
    {{- if eq (.metadata.namespace | default "") $name }}
      {{- $rules = concat $rules .rules }}
    {{- else }}
      {{- $clusterRules = concat $clusterRules .rules }}
    {{- end }}
  {{- else if .webhooks }}
    {{- $webhooks = append $webhooks (include "bundle.webhook" . | fromYaml) }}
  {{- else if eq .kind "Deployment" }}
    {{- $deployment = . }}
  {{- else if not (or .roleRef (eq .kind "ServiceAccount")) }}
    {{- if eq .metadata.name "externaldnses.externaldns.olm.openshift.io" }}{{ $crd = . }}{{ end }}
    {{- $_ := unset .metadata "namespace" }}
---
# File: {{ .metadata.name }}.{{ lower .kind }}.yaml
{{ toYaml . }}
  {{- end }}
{{- end }}

{{- $examples := list }}
{{- range $crd.spec.versions }}
  {{- $examples = append $examples (set (fromYaml $.Values.example) "apiVersion" (print $crd.spec.group "/" .name)) }}
{{- end }}
{{- $report := dict "apiVersion" (print $crd.spec.group "/v1beta1") "kind" "DNSReport" "metadata" (dict "name" "public") }}
{{- $examples = append $examples $report }}
{{- $version := index $deployment.metadata.labels "app.kubernetes.io/version" }}
{{- $image := (first $deployment.spec.template.spec.containers).image }}
---
# File: {{ $name }}.clusterserviceversion.yaml
apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata:
  name: {{ $name }}.v{{ $version }}
  labels:
    operatorframework.io/arch.amd64: supported
    operatorframework.io/arch.arm64: supported
    operatorframework.io/os.linux: supported
  annotations:
    alm-examples: {{ toJson $examples | quote }}
    capabilities: Basic Install
    categories: Networking
    containerImage: {{ quote $image }}
    description: {{ (fromYaml .Values.chart).description }}
    olm.skipRange: "<{{ $version }}"
    operatorframework.io/suggested-namespace: {{ $name }}
spec:
  displayName: ExternalDNS Operator
  description: {{ (fromYaml .Values.chart).description }}.
  keywords: {{ (fromYaml .Values.chart).keywords | toJson }}
  provider: {name: {{ $name }}}
  version: {{ $version }}
  minKubeVersion: {{ regexFind "[0-9.]+" (fromYaml .Values.chart).kubeVersion }}
  installModes:
    - {type: OwnNamespace, supported: true}
    # For these, OLM would extend the operator's right to read Secrets to other namespaces.
    - {type: SingleNamespace, supported: false}
    - {type: MultiNamespace, supported: false}
    - {type: AllNamespaces, supported: false}
  customresourcedefinitions:
    owned:
      {{- range $crd.spec.versions }}
      - name: {{ $crd.metadata.name }}
        version: {{ .name }}
        kind: {{ $crd.spec.names.kind }}
        displayName: External DNS
        description: One external-dns, and the records that it publishes.
      {{- end }}
      - name: dnsreports.{{ $crd.spec.group }}
        version: v1beta1
        kind: DNSReport
        displayName: DNS Report
        description: What became of the names that one namespace asks for.
  webhookdefinitions: {{- toYaml $webhooks | nindent 4 }}
  install:
    strategy: deployment
    spec:
      permissions:
        - serviceAccountName: {{ $name }}
          rules: {{- toYaml $rules | nindent 12 }}
      clusterPermissions:
        - serviceAccountName: {{ $name }}
          rules: {{- toYaml $clusterRules | nindent 12 }}
      deployments:
        - name: {{ $name }}
          label: {{- toYaml $deployment.metadata.labels | nindent 12 }}
          spec: {{- include "bundle.deployment" $deployment.spec | nindent 12 }}
