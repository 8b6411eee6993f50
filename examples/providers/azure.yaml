apiVersion: v1
kind: Secret
metadata:
  name: azure-dns
  namespace: external-dns-operator
stringData:
  azure.json: |
    {"tenantId": "replace-me", "subscriptionId": "replace-me", "resourceGroup": "dns",
     "aadClientId": "replace-me", "aadClientSecret": "replace-me"}
---
apiVersion: externaldns.olm.openshift.io/v1beta1
kind: ExternalDNS
metadata:
  name: sample-azure
spec:
  provider:
    type: Azure
    azure:
      configFile: {name: azure-dns}
  zones:
    - /subscriptions/replace-me/resourceGroups/dns/providers/Microsoft.Network/dnszones/example.com
    - /subscriptions/replace-me/resourceGroups/dns/providers/Microsoft.Network/privateDnsZones/internal.example.com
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
