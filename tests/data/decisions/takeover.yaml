# Objects that someone else has written. tests/offline/decisions/tables.rs describes the form.
- name: what the OpenShift operator left for the same resource is adopted
  steps:
    - objects:
        Deployment/external-dns-a:
          metadata: &owned {ownerReferences: [{kind: ExternalDNS, name: a, uid: uid-a}]}
          spec: &theirs {replicas: 1, template: {metadata: {}, spec: {containers: [{name: theirs, args: [--theirs]}]}}}
        Secret/external-dns-credentials-a: {metadata: *owned}
      spec: {}
      then: {writes: [Bind */service, ApplyServiceAccount, TakeOverCopy, TakeOverDeployment], Ready: True Running}

- name: an object without that owner is never taken
  steps:
    - objects: {Deployment/external-dns-a: {spec: *theirs}}
      spec: {suspend: true}
      then: {writes: [], Stalled: True NameConflict, says: the Deployment external-dns-operator/external-dns-a does not}
    - objects: {Deployment/external-dns-a: null, ServiceAccount/external-dns-a: {}}
      then: {writes: [], Stalled: True NameConflict, says: the ServiceAccount}
    - objects: {ServiceAccount/external-dns-a: null, Secret/external-dns-credentials-a: {}}
      then: {writes: [], Stalled: True NameConflict, says: the Secret}
    - {objects: {Secret/external-dns-credentials-a: null}, then: {Ready: True Suspended}}

- name: the operand of an earlier resource of the same name is waited for
  steps:
    - objects:
        Deployment/external-dns-a: {metadata: {ownerReferences: [{kind: ExternalDNS, name: a, uid: earlier}]}, spec: *theirs}
      spec: {}
      then: {writes: [], Reconciling: True PreviousOperandRunning}

- name: drift is undone
  steps:
    - spec: {}
    - {objects: {Deployment/external-dns-a: {spec: {replicas: 3}}}, then: {writes: [TakeOverDeployment], replicas: 1}}
    - {objects: {Secret/external-dns-credentials-a: {data: {extra: eA==}}}, then: {writes: [TakeOverCopy]}}
    - objects: {"Binding/external-dns:a:service/": {subjects: [{name: anyone}]}}
      then: {writes: [Bind */service]}

- name: an operand in another namespace needs confirming
  steps:
    - spec: {}
      objects: {ExternalDNS/a: {status: {operandNamespace: one}}}
      then: {writes: [], Stalled: True OtherOperator, says: '"operandNamespace=external-dns-operator"'}
    # The other operator is alive, and has put its own status back.
    - {objects: {ExternalDNS/a: {status: {conditions: []}}}, then: {writesStatus: false}}
    - {confirm: operandNamespace=external-dns-operator, then: {Ready: True Running}}

- name: unless that namespace has gone
  steps:
    - {spec: {}, objects: {ExternalDNS/a: {status: {operandNamespace: gone}}}, then: {Ready: True Running}}
