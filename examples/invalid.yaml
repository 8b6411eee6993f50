# Four mistakes that would crash external-dns or delete records. It is refused, with all four.
apiVersion: externaldns.olm.openshift.io/v1beta1
kind: ExternalDNS
metadata:
  name: invalid
spec:
  provider:
    type: AWS
    aws:
      credentials: {name: route53}
      assumeRole: {arn: dns-role}
  domains:
    - {filterType: Include, matchType: Pattern, pattern: "*.example.com"}
  source:
    type: Service
    service:
      serviceType: [LoadBalancers]
    fqdnTemplate: ["{{.name}}.example.com"]
