# Which namespaces an operand reads. tests/offline/decisions/tables.rs describes the form.
- name: it follows labels and edits; access comes before the Deployment, and goes after it
  steps:
    - {spec: {}, objects: {Namespace/one: &public {metadata: {labels: {dns: public}}}}, then: {scope: null}}
    - spec: {source: {namespaceSelector: {matchLabels: {dns: public}}}}
      then: {writes: [Bind one/service, ApplyDeployment, Unbind */service], scope: [one]}
    - {objects: {Namespace/two: *public}, then: {writes: [Bind two/service, ApplyDeployment], scope: [one, two]}}
    - {spec: {source: {namespaces: [" Two,three", two]}}, then: {scope: [two], bindings: [two/service]}}
    - objects: {Namespace/two: {metadata: {labels: null}}}
      then: {replicas: 0, scope: [], Reconciling: True NoNamespaces, says: its records stay}
    - {objects: {Namespace/two: *public}, then: {replicas: 1, scope: [two]}}

- name: a missing or terminating namespace is left out
  steps:
    - spec: {source: {namespaces: [one, two, later]}}
      then: {scope: [one, two], Ready: True Running, NamespacesResolved: False NamespaceNotFound}
    - {objects: {Namespace/later: {}}, then: {scope: [later, one, two], NamespacesResolved: True NamespacesResolved}}
    - {objects: {Namespace/two: {metadata: {deletionTimestamp: "2030-01-01T00:00:00Z"}}}, then: {scope: [later, one]}}

- name: Gateways have their own namespaces
  steps:
    - spec: {source: {type: GatewayHTTPRoute, namespaces: [one], gateway: {namespaces: [two]}}}
      then: {bindings: [one/gateway-httproute, two/gateways, "*/namespaces"], replicas: 1}
    - {objects: {Namespace/two: null}, then: {replicas: 0, Ready: False NoNamespaces}}

- name: a namespace joins only once it has its binding
  steps:
    - spec: {source: {namespaces: [one]}}
    - refusing: [two]
      spec: {source: {namespaces: [one, two]}}
      then: {scope: [one], argument: --policy=sync, NamespacesResolved: False NamespaceForbidden, retry: true}
    - {refusing: [], then: {writes: [Bind two/service, ApplyDeployment], scope: [one, two], retry: false}}

- name: a new operand that cannot read a namespace deletes nothing, as records may have come from there
  steps:
    - ceiling: [one, two]
      managed: {two: NotReadYet}
      spec: {source: {namespaces: [one, two]}}
      then: {scope: [one], argument: --policy=upsert-only, Ready: False NamespaceForbidden}
    - {managed: {two: Readable}, then: {scope: [one, two], argument: --policy=sync, Ready: True Running}}

- name: stopping an operand that lacks a namespace takes one write
  steps:
    - spec: {source: {namespaces: [one]}}
    - {refusing: [two], spec: {source: {namespaces: [one, two]}}}
    - {spec: {suspend: true}, then: {writes: [ApplyDeployment], replicas: 0, argument: --policy=upsert-only}}

- name: a forbidden namespace does not leave, and the pod that reads it is not replaced
  steps:
    - {ceiling: [one, two], spec: {source: {namespaces: [one, two]}}}
    - {managed: {two: NotReadYet}, then: {writes: [], writesStatus: false}}
    - {managed: {two: Forbidden}, then: {writes: [], Ready: True Running, NamespacesResolved: False NamespaceForbidden}}
    - {spec: {logLevel: Debug}, then: {writes: [], Ready: False NamespaceForbidden}}
    - {objects: {Deployment/external-dns-a: null}, then: {scope: [one, two]}}
    # Stopping makes no new pod, so no freeze prevents it.
    - {spec: {suspend: true}, then: {writes: [ApplyDeployment], replicas: 0, scope: [one, two]}}

- name: a selector stays within the ceiling
  steps:
    - {ceiling: [one, two], spec: {source: {namespaceSelector: {}}}, then: {scope: [one, two]}}
    - {ceiling: [one], then: {scope: [one], Ready: True Running}}

- name: a list that a smaller ceiling cuts is stalled, not narrowed
  steps:
    - {ceiling: [one, two], spec: {source: {namespaces: [one, two]}}}
    - {ceiling: [one], then: {scope: [one, two], Stalled: True OutsideCeiling, NamespacesResolved: False OutsideCeiling}}

- name: a new ceiling ends the right to read everything, and the watches that were opened with it
  steps:
    - spec: {}
    - {ceiling: [one], then: {writes: [Unbind */service, DeletePod], Stalled: True OutsideCeiling}}

- name: the bindings that the chart's Role owns go with the resource
  steps:
    - {ceiling: [one], spec: {source: {namespaces: [one]}}}
    - {objects: {ExternalDNS/a: null}, then: {writes: [Unbind one/service], bindings: []}}
