apiVersion: v1
kind: Secret
metadata:
  name: azure-identity
  namespace: external-dns-operator
stringData:
  azure.json: '{"subscriptionId": "replace-me", "resourceGroup": "dns"}'
---
apiVersion: externaldns.olm.openshift.io/v1beta1
kind: ExternalDNS
metadata:
  name: sample-aks
spec:
  provider:
    type: Azure
    authentication: WorkloadIdentity
    azure:
      configFile: {name: azure-identity}
  workload:
    serviceAccountAnnotations:
      azure.workload.identity/client-id: 00000000-0000-0000-0000-000000000000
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
