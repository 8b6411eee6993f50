apiVersion: v1
kind: Secret
metadata:
  name: infoblox
  namespace: external-dns-operator
stringData:
  EXTERNAL_DNS_INFOBLOX_WAPI_USERNAME: dns
  EXTERNAL_DNS_INFOBLOX_WAPI_PASSWORD: replace-me
---
apiVersion: externaldns.olm.openshift.io/v1beta1
kind: ExternalDNS
metadata:
  name: sample-infoblox
spec:
  provider:
    type: Infoblox
    infoblox:
      credentials: {name: infoblox}
      gridHost: grid.example.com
      wapiPort: 443
      wapiVersion: "2.12.2"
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
