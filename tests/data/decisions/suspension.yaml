# tests/offline/decisions/tables.rs describes the form.
- name: it stops and resumes, and keeps its bindings
  steps:
    - spec: {}
    - spec: {suspend: true}
      then: {writes: [ApplyDeployment], replicas: 0, Ready: True Suspended, Synced: Unknown NotRunning}
    - {spec: {suspend: false}, then: {writes: [ApplyDeployment], replicas: 1, Ready: True Running}}

- name: a terminating pod may still write, so it is not yet suspended
  steps:
    - spec: {}
    - {lingering: true, spec: {suspend: true}, then: {replicas: 0, Ready: False Progressing}}
    - {lingering: false, then: {Ready: True Suspended}}

- name: a stalled operand stops and resumes on its old template
  steps:
    - spec: {}
    - {spec: {zones: [""], suspend: true}, then: {writes: [Scale Suspended], Stalled: True InvalidSpec}}
    - {spec: {suspend: false}, then: {writes: [Scale Running], replicas: 1}}

- name: even a spec that does not decode can be suspended
  steps:
    - spec: {}
    - {spec: {policy: Later, suspend: true}, then: {writes: [Scale Suspended], replicas: 0}}

- name: a waiting operand stops, but does not resume on its old template
  steps:
    - spec: {}
    - {spec: {provider: {aws: {credentials: {name: not-yet}}}, suspend: true}, then: {writes: [Scale Suspended]}}
    - {spec: {suspend: false}, then: {writes: [], replicas: 0, Ready: False SecretNotFound}}
