# Freezes that end when something arrives. tests/offline/decisions/tables.rs describes the form.
- name: with nothing missing, the Deployment comes after what its pod needs
  steps:
    - spec: {}
      then:
        writes: [Bind */service, ApplyServiceAccount, ApplyCopy, ApplyDeployment]
        Ready: True Running
        events: [Normal Running]
        outcome: success
    - then: {writes: [], writesStatus: false, events: [], retry: false}

- name: a missing Secret makes nothing, and quotes its ExternalSecret
  steps:
    - secrets: {aws-keys: null}
      spec: {}
      then: {writes: [], Reconciling: True SecretNotFound, Stalled: null, outcome: waiting, retry: false}
    - objects: {ExternalSecret/maker: {spec: {target: {name: aws-keys}}}}
      then: {says: the ExternalSecret maker has no status yet}
    - objects: {ExternalSecret/maker: {status: {conditions: [{type: Ready, message: no access}]}}}
      then: {says: "the ExternalSecret maker says: no access"}
    - {secrets: {aws-keys: {credentials: "[default]"}}, then: {Ready: True Running}}

- name: a changed Secret restarts the operand, and a broken or deleted one does not
  steps:
    - spec: {}
    - secrets: {aws-keys: {aws_access_key_id: id, aws_secret_access_key: new}}
      then: {writes: [ApplyCopy, ApplyDeployment]}
    - secrets: {aws-keys: {other: x}}
      then: {writes: [], Ready: False SecretInvalid, says: keeps its last good copy, replicas: 1}
    - {secrets: {aws-keys: null}, then: {writes: [], Ready: False SecretNotFound}}
    - {objects: {Deployment/external-dns-a: null}, then: {writes: [ApplyDeployment], replicas: 1}}

- name: the copy stays while the Deployment that needs another would be refused
  steps:
    - spec: {}
    - secrets: {other: {aws_access_key_id: other, aws_secret_access_key: key}}
      spec: {provider: {aws: {credentials: {name: other}}}}
      failing: [DryRunDeployment]
      then: {writes: [], Ready: False ApplyFailed}
    - {failing: [], then: {writes: [DryRunDeployment, ApplyCopy, ApplyDeployment]}}

- name: a ServiceAccount's token is no credential
  steps:
    - spec: {}
    - objects: {Secret/aws-keys: {metadata: {annotations: {kubernetes.io/service-account.name: x}}}}
      then: {writes: [DeleteCopy], Ready: False SecretInvalid}

- name: the trusted CA bundle
  steps:
    - {trustedCa: false, spec: {}, then: {writes: [], Ready: False TrustedCANotFound}}
    - {trustedCa: true, then: {Ready: True Running}}

- name: a source's API
  steps:
    - spec: {}
    - missingApi: true
      spec: {source: {additionalTypes: [CRD]}}
      then: {writes: [], Reconciling: True SourceAPINotServed, says: externaldns.k8s.io/v1alpha1/dnsendpoints}
    - {missingApi: false, then: {writes: [Bind */crd, ApplyDeployment], argument: --source=crd}}

- name: a failed write ends the pass, and is retried
  steps:
    - failing: [ApplyCopy]
      spec: {}
      then: {replicas: null, Ready: False ApplyFailed, NamespacesResolved: Unknown NotChecked, outcome: error, retry: true}
    - {failing: [], then: {writes: [ApplyCopy, ApplyDeployment], retry: false}}
