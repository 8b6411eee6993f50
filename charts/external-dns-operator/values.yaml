image:
  # No image is published: build the Dockerfile and push or load it.
  repository: external-dns-operator
  # Default: the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
# For the operator's pods. An operand's are in its resource, at spec.workload.imagePullSecrets.
imagePullSecrets: []
# The image of the view sidecar. Default: the operator's, so an upgrade restarts the operands that have one.
viewImage: ""

externalDNS:
  # Default: registry.k8s.io/external-dns/external-dns:v0.22.0.
  image: ""
  # v0.14, or v0.22 or later. Needed only when the image's tag does not tell.
  version: ""
  # The v0.14 image for Infoblox and BlueCat. Default: `image` if that is v0.14, else OpenShift's build.
  legacyImage: ""

# Enters the owner id of new resources. Set it when two clusters can write to one zone.
clusterName: ""
# The only namespaces that the operator and its operands may read. Empty means all.
# Each must exist, or be in createNamespaces.
managedNamespaces: []
# Namespaces to create, at Argo CD sync wave -1. They are never deleted.
createNamespaces: []
# ExternalSecret objects for the operator's namespace, at the same wave. Each has `name` and `spec`,
# and may have `apiVersion`, `labels` and `annotations`.
externalSecrets: []
# A ConfigMap in the operator's namespace whose ca-bundle.crt operands are to trust.
trustedCAConfigMap: ""
# Renders the Role that requests cloud credentials. "auto" asks the cluster, which an offline render cannot.
openshift: auto

crds:
  # Turn this off to manage the two CRDs yourself; `external-dns-operator crd` and `crd --reports` print them.
  enabled: true

replicaCount: 2
podDisruptionBudget:
  enabled: true
# docs/performance.md has the measurements behind these.
resources:
  requests: {cpu: 10m, memory: 32Mi}
  limits: {memory: 256Mi}
log:
  level: info
  # text or json.
  format: text
# More flags for the operator.
extraArgs: []
# More variables for the operator. HTTP_PROXY, HTTPS_PROXY and NO_PROXY are passed on to operands.
env: []
nodeSelector: {}
tolerations: []
affinity: {}
priorityClassName: ""
podLabels: {}
podAnnotations: {}
# For clusters whose API server cannot reach pod addresses, such as EKS with Calico.
# The pod then no longer meets the restricted Pod Security level.
hostNetwork: false
probePort: 9440

webhook:
  # On private GKE, the API server can reach 10250 without a firewall rule.
  port: 9443
  timeoutSeconds: 10
  # Calls this https:// address in place of the Service, for an operator that runs outside the cluster.
  url: ""
  certificates:
    # self: the operator keeps its own CA.
    # cert-manager, openshift: that system issues the certificate and injects its CA.
    # secret: you provide secretName with tls.crt, tls.key and ca.crt.
    mode: self
    secretName: external-dns-operator-tls
    # For cert-manager: an issuer that fills ca.crt. Default: a CA that the chart sets up.
    issuerRef: {}

metrics:
  port: 8080
  # Serves the operator's metrics over HTTPS, to those who may get the URL /metrics. Bind the ClusterRole
  # external-dns-metrics-reader to your scraper, unless it has that right already.
  secure: false
  # Adds prometheus.io/scrape and prometheus.io/port to the operator's pods.
  scrapeAnnotations: false
  # Labels for the three Prometheus Operator objects below.
  labels: {}
  serviceMonitor:
    enabled: false
  # Scrapes external-dns itself.
  podMonitor:
    enabled: false
  prometheusRule:
    enabled: false
    # Where your people can read docs/monitoring.md. Each alert's runbook_url is this, with the alert's anchor.
    runbookURL: docs/monitoring.md
  # A ConfigMap for Grafana's sidecar.
  dashboard:
    enabled: false
    labels: {grafana_dashboard: "1"}

networkPolicy:
  # Limits who can connect to the operator and its operands.
  enabled: false
  # The peers that may read metrics. Empty means any pod. With hostNetwork, operands' metrics are open to all.
  metricsFrom: []
