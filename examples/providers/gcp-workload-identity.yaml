# Grant roles/dns.admin to the principal of the ServiceAccount external-dns-operator/external-dns-sample-gke.
apiVersion: externaldns.olm.openshift.io/v1beta1
kind: ExternalDNS
metadata:
  name: sample-gke
spec:
  provider:
    type: GCP
    authentication: WorkloadIdentity
    gcp:
      project: my-dns-project
  workload:
    nodeSelector:
      iam.gke.io/gke-metadata-server-enabled: "true"
  source:
    type: Service
    service:
      serviceType: [LoadBalancer]
    fqdnTemplate: ["{{.Name}}.example.com"]
  domains:
    - {filterType: Include, matchType: Exact, name: example.com}
  registry:
    # Unlike the default, this prefix also covers the zone apex and long names. It cannot be changed later
    # without orphaning records.
    txtPrefix: "%{record_type}.external-dns."
