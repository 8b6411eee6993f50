# VirtualServices of two teams, at the address of the ingress gateway in istio-system.
# The Secret is in ../providers/rfc2136.yaml.
apiVersion: externaldns.olm.openshift.io/v1beta1
kind: ExternalDNS
metadata:
  name: virtual-services
spec:
  provider:
    type: RFC2136
    rfc2136:
      host: ns1.example.com
      zones: [example.com]
      tsig: {keyName: external-dns, algorithm: hmac-sha256, secret: {name: tsig}}
  source:
    type: IstioVirtualService
    namespaces: [team-a, team-b]
    gateway:
      namespaces: [istio-system]
  # Without it, RFC2136 writes a TTL of 0.
  defaultTTLSeconds: 300
  registry:
    txtPrefix: "%{record_type}.external-dns."
