# Owners in a DynamoDB table instead of TXT records. This registry cannot have the gate.
# The Secret is in aws.yaml. Its user also needs DescribeTable, Scan, PartiQLInsert, PartiQLUpdate and PartiQLDelete.
apiVersion: externaldns.olm.openshift.io/v1beta1
kind: ExternalDNS
metadata:
  name: sample-aws-dynamodb
spec:
  provider:
    type: AWS
    aws:
      credentials: {name: route53}
      region: eu-west-1
  source:
    type: Ingress
  domains:
    - {filterType: Include, matchType: Exact, name: example.com}
  registry:
    type: DynamoDB
  extraArgs: [--dynamodb-table=dns-owners]
  safety: {enabled: false}
