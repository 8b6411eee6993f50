# A provider with no type of its own. Its password is a variable, since anyone who sees a pod sees its arguments.
apiVersion: v1
kind: Secret
metadata:
  name: pihole
  namespace: external-dns-operator
stringData:
  password: replace-me
---
apiVersion: externaldns.olm.openshift.io/v1beta1
kind: ExternalDNS
metadata:
  name: sample-pihole
spec:
  provider:
    type: Builtin
    builtin:
      name: pihole
      args: ["--pihole-server=http://pihole.example.com"]
      credentials:
        name: pihole
        keys: {EXTERNAL_DNS_PIHOLE_PASSWORD: password}
  source:
    type: Ingress
  domains:
    - {filterType: Include, matchType: Exact, name: home.example.com}
  # Pi-hole holds no TXT records, so no record has an owner, and Sync would delete those made by hand.
  registry:
    type: None
  policy: UpsertOnly
