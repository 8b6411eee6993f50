apiVersion: v1
kind: Secret
metadata:
  name: cloud-dns
  namespace: external-dns-operator
stringData:
  gcp-credentials.json: '{"type": "service_account", "private_key": "replace-me"}'
---
apiVersion: externaldns.olm.openshift.io/v1beta1
kind: ExternalDNS
metadata:
  name: sample-gcp
spec:
  provider:
    type: GCP
    gcp:
      credentials: {name: cloud-dns}
      project: my-dns-project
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
