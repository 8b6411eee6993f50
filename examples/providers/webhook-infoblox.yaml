# Infoblox with the v0.22 operand, through AbsaOSS's webhook provider.
apiVersion: v1
kind: Secret
metadata:
  name: infoblox-webhook
  namespace: external-dns-operator
stringData:
  INFOBLOX_WAPI_USER: dns
  INFOBLOX_WAPI_PASSWORD: replace-me
---
apiVersion: externaldns.olm.openshift.io/v1beta1
kind: ExternalDNS
metadata:
  name: sample-webhook
spec:
  provider:
    type: Webhook
    webhook:
      image: ghcr.io/absaoss/external-dns-infoblox-webhook:v1.7.1
      credentials: {name: infoblox-webhook}
      env:
        - {name: INFOBLOX_HOST, value: grid.example.com}
        - {name: INFOBLOX_PORT, value: "443"}
        - {name: INFOBLOX_VERSION, value: "2.12.2"}
        - {name: DOMAIN_FILTER, value: example.com}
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
