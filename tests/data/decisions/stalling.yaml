# Freezes that only the user can end. tests/offline/decisions/tables.rs describes the form.
- name: an invalid spec leaves the operand alone, except for its rotated Secret
  steps:
    - spec: {}
    - spec: {zones: [""]}
      then:
        writes: []
        Stalled: True InvalidSpec
        Reconciling: null
        says: "spec.zones[0]: is blank"
        events: [Warning InvalidSpec]
        outcome: stalled
        retry: false
    - secrets: {aws-keys: {aws_access_key_id: id, aws_secret_access_key: new}}
      then: {writes: [ApplyCopy, Restart], events: []}
    - {spec: {zones: null}, then: {Ready: True Running, Stalled: null}}

- name: a value or a field of a later release
  steps:
    - spec: {}
    - {spec: {policy: Later}, then: {writes: [], Stalled: True InvalidSpec, says: "spec.policy: unknown variant"}}
    - {spec: {policy: null, later: true}, then: {writes: [], Stalled: True UnknownFields, says: spec.later}}

- name: a guarded change that got past the webhook
  steps:
    - spec: {source: {namespaces: [one]}, registry: {ownerID: mine}}
    - spec: {source: {namespaces: null}, registry: null}
      then:
        writes: []
        Stalled: True UnconfirmedChange
        says: registry.ownerID=external-dns-a,source.namespaces=*
        scope: [one]
    - {confirm: registry.ownerID=external-dns-a, then: {writes: [], Stalled: True UnconfirmedChange}}
    - confirm: registry.ownerID=external-dns-a,source.namespaces=*
      then: {argument: --txt-owner-id=external-dns-a, scope: null, bindings: ["*/service"]}

- name: under an older CRD not even the status is written, and that is said once
  steps:
    - spec: {source: {namespaces: [one]}}
    - hiddenField: true
      pruned: {source: {namespaces: null}}
      then: {writes: [], writesStatus: false, events: [Warning CRDOutdated], outcome: stalled}
    - {hiddenField: false, then: {writes: [], writesStatus: false, events: [], scope: [one]}}
    - {pruned: {source: {namespaces: [one]}}, then: {writes: [], outcome: success}}

- name: a new resource under an older CRD has no fields to lose, and is told
  steps:
    - {hiddenField: true, spec: {}, then: {writes: [], Stalled: True CRDOutdated, says: lacks spec.policy}}

- name: a resource that is being deleted is left alone
  steps:
    - spec: {}
    - spec: {logLevel: Debug}
      objects: {ExternalDNS/a: {metadata: {deletionTimestamp: "2030-01-01T00:00:00Z"}}}
      then: {writes: [], writesStatus: false}
