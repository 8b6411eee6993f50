apiVersion: v1
kind: Secret
metadata:
  name: bluecat
  namespace: external-dns-operator
stringData:
  bluecat.json: |
    {"gatewayHost": "https://bluecat.example.com", "gatewayUsername": "dns", "gatewayPassword": "replace-me",
     "dnsConfiguration": "Example", "dnsView": "Internal", "rootZone": "example.com", "dnsDeployType": "no-deploy"}
---
apiVersion: externaldns.olm.openshift.io/v1beta1
kind: ExternalDNS
metadata:
  name: sample-bluecat
spec:
  provider:
    type: BlueCat
    blueCat:
      configFile: {name: bluecat}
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
