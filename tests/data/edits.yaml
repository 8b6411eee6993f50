# `from` is laid over a valid spec, and `edit` over that. The cluster has the namespaces a, b and c.
# `refused` and `warned` are as in rules.yaml.

# Guarded changes
- {edit: {registry: {ownerID: external-dns-sample, txtPrefix: external-dns-}, policy: Sync}}
- {edit: {registry: {txtPrefix: x-}}, refused: {registry.txtPrefix: 'confirm: "registry.txtPrefix=x-"'}}
- {edit: {registry: {txtPrefix: x-}}, confirm: "a=b, spec.registry.txtPrefix = x-", warned: {registry.txtPrefix: confirmed change orphans}}
- {edit: {registry: {txtPrefix: x-}}, confirm: "true", refused: {registry.txtPrefix: orphans the existing records}}
- {from: {registry: {wildcardReplacement: any}}, edit: {registry: null}, refused: {registry.wildcardReplacement: '"registry.wildcardReplacement="'}}
- {edit: {source: {annotationPrefix: a.io/}}, refused: {source.annotationPrefix: deletes or retargets}}
- {from: {source: {namespaceSelector: {}}}, edit: {source: {namespaceSelector: null}}, refused: {source.namespaces: '"source.namespaces=*"'}}
- {from: {source: {namespaces: [a]}}, edit: {source: {namespaces: null, namespaceSelector: {matchLabels: {name: a}}}}}
- {from: {source: {namespaces: [a]}}, edit: {source: {namespaces: null, namespaceSelector: {}}}, refused: {source.namespaces: '"source.namespaces=*"'}}
- from: {source: {namespaceSelector: {matchLabels: {name: a}}}}
  edit: {source: {namespaceSelector: {matchLabels: {name: null}}}}
  refused: {source.namespaces: publishes every namespace}
- from: {source: {namespaces: [a]}}
  edit: {source: {namespaces: null, namespaceSelector: {matchExpressions: [{key: kubernetes.io/metadata.name, operator: Exists}]}}}
  refused: {source.namespaces: publishes every namespace}
- {from: {source: {namespaces: [a]}}, edit: {source: {namespaceSelector: {}}}}
- {edit: {source: {namespaceSelector: {}}}}
- {edit: {safety: {}}}
- {from: {safety: {}}, edit: {safety: {enabled: false}}, refused: {safety: '"safety=off"'}}
- {from: {safety: {}}, edit: {safety: {enabled: false}}, confirm: safety=off, warned: {safety: delete and change records at once}}
- {from: {safety: {}}, edit: {registry: {type: DynamoDB}}, refused: {safety: "registry.type=DynamoDB,safety=off", registry.type: no way back}, warned: {registry.type: runs without the gate}}
- {from: {safety: {}}, edit: {source: {labelFilter: {matchLabels: {a: b}}}}, warned: {source.labelFilter: deleted once you approve that}}
- {edit: {safety: {purge: true}}, refused: {safety.purge: '"safety.purge=true"'}}
- {from: {safety: {purge: true}, dryRun: true}, edit: {dryRun: false}, refused: {safety.purge: deletes every record}, warned: {dryRun: will now be made}}
- {from: {safety: {purge: true}}, edit: {safety: {purge: false}}}

# Records that go
- {edit: {source: {namespaces: [a]}}, warned: {source.namespaces: "records from the namespaces b, c will be deleted"}}
- {from: {policy: UpsertOnly}, edit: {source: {namespaces: [a, b]}}, warned: {source.namespaces: namespaces c stay in DNS}}
- {edit: {source: {namespaceSelector: {matchLabels: {name: none}}}}, warned: {source.namespaceSelector: once any namespace is chosen again}}
- {edit: {source: {labelFilter: {matchLabels: {a: b}}}}, warned: {source.labelFilter: does not match will be deleted}}
- from: {source: {labelFilter: {matchLabels: {a: b, c: d}}}}
  edit: {source: {labelFilter: {matchLabels: null, matchExpressions: [{key: a, operator: In, values: [b, x]}]}}}
- {from: {source: {additionalTypes: [Ingress]}}, edit: {source: {additionalTypes: null}}, warned: {source.type: the source Ingress will be deleted}}
- {edit: {source: {service: {serviceType: [NodePort]}}}, warned: {source.service.serviceType: Services of type LoadBalancer will be deleted}}
- {edit: {source: {fqdnTemplate: ["{{.Name}}.example.org"]}}, warned: {source.fqdnTemplate: "{{.Name}}.example.com will be deleted"}}
- {from: {source: {hostnameAnnotation: Allow}}, edit: {source: {hostnameAnnotation: Ignore}}, warned: {source.hostnameAnnotation: will be deleted}}
- {from: {source: {type: Ingress}}, edit: {source: {ingress: {classes: [a]}}}, warned: {source.ingress.classes: of class other than a}}
- from: {source: {type: OpenShiftRoute, openshiftRouteOptions: {routerName: a}}}
  edit: {source: {openshiftRouteOptions: {routerName: b}}}
  warned: {source.openshiftRouteOptions.routerName: on the router a will be deleted}
- from: {source: {type: GatewayHTTPRoute}}
  edit: {source: {gateway: {namespaces: [a, b]}}}
  warned: {source.gateway.namespaces: routes of Gateways in c will be deleted}
- {from: {policy: CreateOnly}, edit: {policy: Sync}, warned: {policy: will be deleted}}
- {from: {dryRun: true}, edit: {dryRun: false}, warned: {dryRun: deletions included}}
- {edit: {extraArgs: [--exclude-record-types=A, --events]}, warned: {extraArgs: changing --exclude-record-types}}

# Records that are left behind
- {from: {zones: [Z1, Z2]}, edit: {zones: [Z2, Z3]}, warned: {zones: records in zones Z1 stay in DNS}}
- {from: {zones: [Z1]}, edit: {zones: null}}
- {edit: {domains: [{filterType: Include, matchType: Exact, name: example.com}]}, warned: {domains: domains other than example.com stay}}
- {edit: {domains: [{filterType: Exclude, matchType: Exact, name: a.com}]}, warned: {domains: domains a.com stay}}
- {from: {domains: [{filterType: Include, matchType: Exact, name: x.example.com}]}, edit: {domains: [{filterType: Include, matchType: Exact, name: Example.com.}]}}
- {edit: {provider: {aws: {zoneType: Public}}}, warned: {provider: other than public stay}}
- {edit: {provider: {type: Azure, azure: {configFile: {name: s}}}}, warned: {provider: records in AWS stay}}

# Aliases and API groups
- from: {source: {annotationPrefixAliases: [a.io/]}}
  edit: {source: {annotationPrefixAliases: []}}
  warned: {source.annotationPrefixAliases: annotations under a.io/ will be deleted}
- from: {source: {type: TraefikProxy}}
  edit: {source: {traefik: {apiGroups: [traefik.containo.us]}}}
  warned: {source.traefik.apiGroups: routes of the API group traefik.io will be deleted}

# Other registries, and record types
- {edit: {registry: {type: TXT}}}
- {edit: {registry: {type: DynamoDB}}, refused: {registry.type: '"registry.type=DynamoDB"'}}
- {from: {registry: {type: DynamoDB}}, edit: {registry: null}, confirm: registry.type=TXT, warned: {registry.type: orphans}}
- {from: {registry: {type: DynamoDB}}, edit: {extraArgs: [--dynamodb-table=a]}, warned: {extraArgs: changing --dynamodb-table}}
- {from: {zones: [Z1]}, edit: {registry: {type: None}}, refused: {registry.type: whoever made it}}
- from: {zones: [Z1], registry: {type: None}, policy: UpsertOnly}
  edit: {policy: Sync}
  confirm: registry.type=None
  refused: {policy: '"policy=Sync"'}
  warned: {policy: will be deleted}
- {from: {zones: [Z1], registry: {type: None}}, edit: {zones: [Z1, Z2]}, warned: {registry.type: brings within reach will be deleted}}
- {edit: {registry: {txtSuffix: -x}}, refused: {registry.txtSuffix: '"registry.txtSuffix=-x"'}}
- {edit: {registry: {encryption: {secret: {name: s}}}}, refused: {registry.encryption: '"registry.encryption=s/aesKey"'}}
- {from: &encrypted {registry: {encryption: {secret: {name: s}}}}, edit: {registry: null}, refused: {registry.encryption: '"registry.encryption=off"'}}
- {from: *encrypted, edit: {registry: {encryption: {secret: {keys: {aesKey: new}}}}}, refused: {registry.encryption: orphans}}
- {edit: {recordTypes: [A]}, warned: {recordTypes: "records of type AAAA, CNAME stay in DNS"}}
- from: {provider: {type: Builtin, builtin: {name: ovh}}}
  edit: {provider: {builtin: {name: scaleway}}}
  warned: {provider: records in the provider ovh stay}

# Tenants
- {from: {safety: {}}, edit: {tenants: [{namespaces: [a], domains: [example.com]}]}, warned: {tenants: records that no entry allows will be deleted}}
- from: &shared {safety: {}, tenants: [{namespaces: [a], domains: [example.com]}]}
  edit: {tenants: [{namespaces: [a, b], domains: [example.com, example.net]}]}
- from: *shared
  edit: {tenants: [{namespaces: [a], domains: [example.com]}, {namespaces: [b], domains: [pay.example.com]}]}
  warned: {tenants: may no longer have will be deleted}
- {from: *shared, edit: {tenants: [{namespaces: [b], domains: [example.com]}]}, warned: {tenants: may no longer have}}
- {from: *shared, edit: {tenants: null}, warned: {tenants: any namespace can add its address}}
