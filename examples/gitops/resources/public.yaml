apiVersion: externaldns.olm.openshift.io/v1beta1
kind: ExternalDNS
metadata:
  name: public
  annotations:
    argocd.argoproj.io/sync-wave: "1"
spec:
  provider:
    type: Cloudflare
    cloudflare:
      credentials: {name: cloudflare}
  source:
    type: Ingress
    namespaceSelector: {}
  domains:
    - {filterType: Include, matchType: Exact, name: example.com}
  registry:
    # In Git, so that a rebuilt cluster owns the same records. Each cluster needs its own.
    ownerID: external-dns-public_production
    txtPrefix: "%{record_type}.external-dns."
