apiVersion: v1
kind: Secret
metadata:
  name: tsig
  namespace: external-dns-operator
stringData:
  # The secret that `tsig-keygen external-dns` prints. The zone must allow this key updates and transfers.
  tsigSecret: cmVwbGFjZS1tZQ==
---
apiVersion: externaldns.olm.openshift.io/v1beta1
kind: ExternalDNS
metadata:
  name: sample-rfc2136
spec:
  provider:
    type: RFC2136
    rfc2136:
      host: ns1.example.com
      zones: [example.com]
      tsig: {keyName: external-dns, algorithm: hmac-sha256, secret: {name: tsig}}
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
