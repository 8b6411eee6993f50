# Two resources with one owner id. tests/offline/decisions/tables.rs describes the form.
- name: the newer one is stopped, whatever their names, until the older has gone
  steps:
    - {of: z, spec: {}}
    - {seconds: 1, spec: {}, then: {replicas: 1}}
    - spec: {registry: {ownerID: external-dns-z}}
      then: {writes: [Scale OwnershipClash], Stalled: True OwnershipClash, says: the ExternalDNS z already uses}
    - {of: z, spec: {logLevel: Debug}, then: {argument: --log-level=debug, replicas: 1}}
    - {of: z, objects: {ExternalDNS/z: null}}
    - then: {replicas: 1, argument: --txt-owner-id=external-dns-z}

- name: within one second, the first name wins once the other's pod has gone
  steps:
    - {of: z, spec: {registry: {ownerID: shared}}}
    - lingering: true
      spec: {registry: {ownerID: shared}}
      then: {writes: [], Reconciling: True PreviousOperandRunning, retry: true}
    - {of: z, then: {replicas: 0, Stalled: True OwnershipClash}}
    - {lingering: false, then: {Ready: True Running}}

- name: other zones are no clash
  steps:
    - {of: z, spec: {registry: {ownerID: shared}, zones: [Z1]}}
    - {seconds: 1, spec: {registry: {ownerID: shared}, zones: [Z2]}, then: {Ready: True Running}}

- name: a frozen operand keeps its claim
  steps:
    - {of: z, spec: {registry: {ownerID: shared}, zones: [Z1]}}
    - {of: z, spec: {zones: [Z2], provider: {aws: {credentials: {name: not-yet}}}}}
    - spec: {registry: {ownerID: shared}, zones: [Z1]}
      then: {writes: [], Ready: False PreviousOperandRunning, says: "external-dns-z, which runs with"}
    - {of: z, spec: {suspend: true}}
    - then: {Ready: True Running}
    - {of: z, spec: {suspend: false}, then: {replicas: 0, Ready: False SecretNotFound}}

- name: a stalled operand does not resume into a zone that another has taken
  steps:
    - spec: {registry: {ownerID: shared}, zones: [Z1]}
    - spec: {zones: [Z2], extraArgs: [--no-such-flag], suspend: true}
    - {of: z, seconds: 1, spec: {registry: {ownerID: shared}, zones: [Z1]}, then: {replicas: 1}}
    - {spec: {suspend: false}, then: {writes: [], says: the ExternalDNS z now has its owner id, retry: true}}
