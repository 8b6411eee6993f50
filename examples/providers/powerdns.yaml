apiVersion: v1
kind: Secret
metadata:
  name: powerdns
  namespace: external-dns-operator
stringData:
  apiKey: replace-me
---
apiVersion: externaldns.olm.openshift.io/v1beta1
kind: ExternalDNS
metadata:
  name: sample-powerdns
spec:
  provider:
    type: PowerDNS
    powerDNS:
      server: https://pdns.example.com:8081
      credentials: {name: powerdns}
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
