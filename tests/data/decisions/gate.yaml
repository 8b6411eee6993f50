# What the operator does for a gate. tests/offline/decisions/tables.rs describes the form.
- name: a stored resource gets the gate with no confirmation
  steps:
    - {spec: {}, then: {hasGate: false}}
    - {spec: {safety: null}, then: {hasGate: true, Ready: True Running}}

- name: the gate stays on while it holds or delays a change, and takes approvals meanwhile
  steps:
    - spec: {safety: null}
    - report: {plan: {id: ab, reason: Protected, since: "", create: 0, update: 0, delete: 1}}
      confirm: safety=off
      spec: {safety: {enabled: false}}
      then: {hasGate: true, Ready: False ChangesPending, says: approve the plan ab}
    - {confirm: "safety=off,plan=AB namespace/web", then: {hasGate: true, orders: {approved: [ab namespace/web], undo: null}}}
    - {report: {waiting: 2}, then: {hasGate: true, says: it delays changes}}
    - {report: {}, then: {hasGate: false, Ready: True Running}}

- name: a confirmation works once
  steps:
    - spec: {safety: null}
    - {confirm: safety.purge=true, then: {Ready: True Running}}
    - {spec: {safety: {purge: true}}, then: {Ready: True Running, Purged: False Purging}}
    - spec: {safety: null}
    - {spec: {safety: {purge: true}}, then: {Stalled: True UnconfirmedChange, says: 'has been used; to go ahead, add the annotation externaldns.olm.openshift.io/confirm: "safety.purge=true;2"'}}
    - {confirm: safety.purge=true;2, then: {Ready: True Running}}
    - {spec: {safety: null}, confirm: ""}
    - {spec: {safety: {purge: true}}, confirm: safety.purge=true, then: {Ready: True Running}}

- name: a confirmation is not used up by a write that fails
  steps:
    - spec: {}
    - {spec: {registry: {ownerID: new}}, confirm: registry.ownerID=new, failing: [ApplyDeployment], then: {Ready: False ApplyFailed}}
    - {failing: [], then: {argument: --txt-owner-id=new}}

- name: what an earlier release left in the annotation counts as used
  steps:
    - spec: {safety: null}
    - {confirm: safety.purge=true, objects: {ExternalDNS/a: {status: {spentConfirmations: null}}}}
    - {spec: {safety: {purge: true}}, then: {Stalled: True UnconfirmedChange}}

- name: a gate runs on with no namespace, and is told which of them still exist
  steps:
    - spec: {safety: null, source: {namespaces: [one]}}
    - objects: {Namespace/one: null}
      report: {unreadNamespaces: [one, two]}
      then: {replicas: 1, Ready: False NoNamespaces, orders: {approved: [], undo: null, namespaces: {one: false, two: true}}}

- name: updates of unknown records keep it from being ready, and a takeover must name its owner id
  steps:
    - spec: {safety: null}
    - {report: {unknownUpdates: 2}, then: {Ready: False FirstContact, says: '"takeover=external-dns-a"'}}
    - {confirm: takeover=external-dns-b, then: {orders: {approved: [], undo: null}}}
    - {confirm: takeover=external-dns-a, then: {orders: {approved: [], undo: null, takeover: true}}}
