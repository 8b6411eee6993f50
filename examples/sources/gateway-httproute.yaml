# Two teams' HTTPRoutes, attached to a shared Gateway in the namespace infra.
# The Secret is in ../providers/rfc2136.yaml.
apiVersion: externaldns.olm.openshift.io/v1beta1
kind: ExternalDNS
metadata:
  name: http-routes
spec:
  provider:
    type: RFC2136
    rfc2136:
      host: ns1.example.com
      zones: [example.com]
      tsig: {keyName: external-dns, algorithm: hmac-sha256, secret: {name: tsig}}
  source:
    type: GatewayHTTPRoute
    namespaces: [team-a, team-b]
    gateway:
      namespaces: [infra]
  registry:
    txtPrefix: "%{record_type}.external-dns."
