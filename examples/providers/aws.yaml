apiVersion: v1
kind: Secret
metadata:
  name: route53
  namespace: external-dns-operator
stringData:
  aws_access_key_id: AKIDEXAMPLE
  aws_secret_access_key: replace-me
---
apiVersion: externaldns.olm.openshift.io/v1beta1
kind: ExternalDNS
metadata:
  name: sample-aws
spec:
  provider:
    type: AWS
    aws:
      credentials: {name: route53}
      zoneType: Public
  zones: [Z0123456789ABCDEFGHIJ]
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
