# LoadBalancer Services of two namespaces, named by their hostname annotation or else by the template.
# The Secret is in ../providers/rfc2136.yaml.
apiVersion: externaldns.olm.openshift.io/v1beta1
kind: ExternalDNS
metadata:
  name: services
spec:
  provider:
    type: RFC2136
    rfc2136:
      host: ns1.example.com
      zones: [example.com]
      tsig: {keyName: external-dns, algorithm: hmac-sha256, secret: {name: tsig}}
  source:
    type: Service
    namespaces: [team-a, team-b]
    service:
      serviceType: [LoadBalancer]
    hostnameAnnotation: Allow
    fqdnTemplate: ["{{.Name}}.{{.Namespace}}.example.com"]
  registry:
    txtPrefix: "%{record_type}.external-dns."
