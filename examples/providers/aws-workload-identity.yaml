# The role's trust policy names system:serviceaccount:external-dns-operator:external-dns-sample-eks.
apiVersion: externaldns.olm.openshift.io/v1beta1
kind: ExternalDNS
metadata:
  name: sample-eks
spec:
  provider:
    type: AWS
    authentication: WorkloadIdentity
    aws:
      region: eu-west-1
  workload:
    # With EKS Pod Identity, leave this out.
    serviceAccountAnnotations:
      eks.amazonaws.com/role-arn: arn:aws:iam::111122223333:role/external-dns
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
