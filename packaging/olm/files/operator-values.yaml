# The operator's chart is rendered with these.
openshift: true
webhook:
  certificates:
    # As in this mode, something else issues the certificate and sets caBundle. This is OLM's name for the Secret.
    mode: openshift
    secretName: external-dns-operator-service-cert
env:
  - {name: POD_NAMESPACE, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}
