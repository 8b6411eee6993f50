# DNSEndpoint objects. Their CRD comes from the external-dns project.
# The Secret is in ../providers/rfc2136.yaml.
apiVersion: externaldns.olm.openshift.io/v1beta1
kind: ExternalDNS
metadata:
  name: endpoints
spec:
  provider:
    type: RFC2136
    rfc2136:
      host: ns1.example.com
      zones: [example.com]
      tsig: {keyName: external-dns, algorithm: hmac-sha256, secret: {name: tsig}}
  source:
    type: CRD
    labelFilter:
      matchLabels: {dns: public}
  registry:
    txtPrefix: "%{record_type}.external-dns."
