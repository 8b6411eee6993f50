# Each `spec` is laid over a valid one (AWS, LoadBalancer Services, a template). `refused` and `warned` map
# every expected field, after "spec.", to part of its message. `operand` is v0.22.0 unless given.

# What each source reads
- {operand: v0.14.2, spec: {source: {type: IstioGateway}}, refused: {source.type: needs the v0.22 operand}}
- {spec: {source: {type: Pod}}, refused: {source.hostnameAnnotation: any pod can choose a name}}
- {spec: {source: {type: Node}}}
- {spec: {source: {type: Node, additionalTypes: [Ingress]}}, refused: {source.fqdnTemplate: or Nodes get no name}}
- {spec: {source: {type: Node, namespaces: [a]}}, warned: {source.namespaces: does not limit the source Node}}
- {spec: {source: {type: KongTCPIngress, fqdnTemplate: ["{{.Name}}.example.com"]}}, refused: {source.fqdnTemplate: ignored by the source KongTCPIngress}}
- {spec: {source: {type: GlooProxy, namespaces: [a, gloo-system]}}, warned: {source.namespaces: an object that it cannot see}}
- {spec: {source: {type: GlooProxy, namespaces: [a]}}, refused: {source.namespaces: "lacks gloo-system, where Proxies are read"}}
- {spec: {source: {type: IstioVirtualService, namespaces: [a], gateway: {namespaces: [b]}}}}
- spec: {source: {additionalTypes: [IstioGateway], gateway: {namespaces: [b]}}}
  refused: {source.gateway.namespaces: would publish the services there too}
- {spec: {source: {type: TraefikProxy}, extraArgs: [--traefik-enable-legacy]}, refused: {"extraArgs[0]": use spec.source}}
- {spec: {source: {annotationPrefixAliases: [" A.io/", a.io]}}, refused: {"source.annotationPrefixAliases[1]": is not a domain and a slash}}

# Providers
- {spec: {provider: {aws: null}}, refused: {provider.aws: is required with type AWS}}
- {spec: {provider: {aws: {credentials: {name: ""}}}}, refused: {provider.aws.credentials.name: is required}}
- {spec: {provider: {aws: {credentials: {name: My_Secret}}}}, refused: {provider.aws.credentials.name: not a Kubernetes name}}
- {spec: {provider: {aws: {credentials: {name: external-dns-credentials-sample}}}}, refused: {provider.aws.credentials.name: operator's copy}}
- {spec: {provider: {aws: {assumeRole: {arn: "arn:aws:iam::111122223333:user/a"}}}}, refused: {provider.aws.assumeRole.arn: not the ARN of a role}}
- {spec: {provider: {aws: {assumeRole: {arn: "arn:aws-us-gov:iam::111122223333:role/a/b+c"}}}}}
- {spec: {provider: {aws: {region: eu-west-1a}}}, refused: {provider.aws.region: is not a region}}
- {spec: {provider: {authentication: WorkloadIdentity}}, refused: {provider.aws.credentials.name: not used with WorkloadIdentity}}
- {spec: {provider: {authentication: WorkloadIdentity, aws: null}}}
- {spec: {provider: {gcp: {project: a}}}, warned: {provider.gcp: is not used with type AWS}}
- {spec: {provider: {type: GCP, gcp: {credentials: {name: s}}}}, refused: {provider.gcp.project: exits outside Google Cloud}}
- {spec: {provider: {type: Azure, authentication: WorkloadIdentity}}, refused: {provider.azure.configFile.name: is required}}
- spec: {provider: {type: Azure, authentication: WorkloadIdentity, azure: {configFile: {name: s}}}}
  warned: {workload.serviceAccountAnnotations: azure.workload.identity/client-id}
- spec: {provider: {type: Cloudflare, authentication: WorkloadIdentity, cloudflare: {credentials: {name: s}}}}
  refused: {provider.authentication: has no workload identity}
- spec: {provider: {type: Infoblox, infoblox: {credentials: {name: s}, gridHost: "https://g", wapiPort: 0, wapiVersion: v2}}}
  refused:
    provider.infoblox.gridHost: leave out any scheme
    provider.infoblox.wapiPort: use 1 to 65535
    provider.infoblox.wapiVersion: is not a version
- spec: {provider: {type: RFC2136, rfc2136: {host: "ns:53", port: 70000, zones: ["."], tsig: {keyName: "", algorithm: hmac-sha265, secret: {name: ""}}}}}
  refused:
    provider.rfc2136.host: leave out any scheme, port
    provider.rfc2136.port: is not a port
    provider.rfc2136.zones[0]: is not a domain name
    provider.rfc2136.tsig.keyName: is not a domain name
    provider.rfc2136.tsig.algorithm: did you mean hmac-sha256?
    provider.rfc2136.tsig.secret.name: is required
- {spec: {provider: {type: RFC2136, rfc2136: {host: ns, zones: []}}}, refused: {provider.rfc2136.zones: is empty}}
- {spec: {provider: &bind {type: RFC2136, rfc2136: {host: ns, zones: [example.com]}}}, warned: {provider.rfc2136.tsig: not signed}}
- {spec: {provider: *bind, zones: [a]}, refused: {zones: ignores zone ids}}
- {spec: {provider: *bind, domains: [{filterType: Include, matchType: Exact, name: example.org}]}, refused: {domains: not inside the provider's zones}}
- {spec: {provider: {type: PowerDNS, powerDNS: {server: "pdns:8081", credentials: {name: s}}}}, refused: {provider.powerDNS.server: not the URL}}
- {spec: {provider: {type: PowerDNS, powerDNS: {server: "http://a:99999", credentials: {name: s}}}}, refused: {provider.powerDNS.server: not the URL}}
- {spec: {provider: {type: PowerDNS, powerDNS: {server: "http://u:p@a", credentials: {name: s}}}}, refused: {provider.powerDNS.server: a password}}
- {spec: {provider: {type: PowerDNS, powerDNS: {server: "http://a/api/v1/", credentials: {name: s}}}}, refused: {provider.powerDNS.server: leave it out}}
- {spec: {provider: {type: PowerDNS, powerDNS: {server: "http://[::1]:1", credentials: {name: s}}}, dryRun: true}, refused: {dryRun: has no dry run}}
- {spec: {provider: {type: Webhook, webhook: {image: "a b"}}, dryRun: true}, refused: {dryRun: has no dry run, provider.webhook.image: is not an image}}

# The operator's own keys
- spec:
    provider:
      type: Webhook
      webhook: {image: a, credentials: &ca {name: external-dns-operator-ca}, env: &env [{name: A, valueFrom: {secretKeyRef: {name: external-dns-operator-ca, key: ca.key}}}]}
    workload: {env: *env, imagePullSecrets: [*ca]}
  refused:
    provider.webhook.credentials.name: holds the operator's own keys
    provider.webhook.env[0].valueFrom.secretKeyRef.name: holds the operator's own keys
    workload.env[0].valueFrom.secretKeyRef.name: holds the operator's own keys
    workload.imagePullSecrets[0].name: holds the operator's own keys

# Zones
- {spec: {zones: [" ", example.com]}, refused: {"zones[0]": would select every zone, "zones[1]": put a name in spec.domains}}
- {spec: {zones: [myzoneid]}, warned: {"zones[0]": capitals and digits}}
- {spec: {provider: {type: Azure, azure: {configFile: {name: s}}}, zones: [a.com.]}, warned: {"zones[0]": without a dot}}
- spec: {provider: {type: Azure, azure: {configFile: {name: s}}}, zones: [/dnszones/a.com], domains: [{filterType: Include, matchType: Pattern, pattern: org$}]}
  warned: {domains: rejects the zone a.com itself}
- {spec: {provider: {type: GCP, gcp: {credentials: {name: s}, project: p}}, zones: [prod, non-prod]}, warned: {"zones[0]": also selects non-prod}}
- {spec: {provider: {type: Cloudflare, cloudflare: {credentials: {name: s}}}, zones: [example.com]}, refused: {"zones[0]": 32 lower-case hex}}
- spec:
    provider: {type: Azure, azure: {configFile: {name: s}}}
    zones: [/resourceGroups/a/dnszones/example.com, /resourceGroups/b/dnszones/app.example.com]
    domains: [{filterType: Include, matchType: Exact, name: app.example.com}]
  warned: {zones: only the resource group in azure.json, domains: rejects the zone example.com itself}

# Domains
- {spec: {domains: [{filterType: Include, matchType: Exact, name: "a.com,b.com"}]}, refused: {"domains[0].name": give one name}}
- {spec: {domains: [{filterType: Include, matchType: Exact, name: "*.a.com"}]}, refused: {"domains[0].name": 'write "a.com"'}}
- {spec: {domains: [{filterType: Include, matchType: Exact, name: bücher.de}]}, refused: {"domains[0].name": xn-- form}}
- {spec: {domains: [{filterType: Include, matchType: Exact, name: .example.com}]}, warned: {"domains[0].name": does not match example.com itself}}
- {spec: {domains: [{filterType: Include, matchType: Exact, name: example.com, pattern: a}]}, warned: {"domains[0].pattern": is not used}}
- {spec: {domains: [{filterType: Include, matchType: Pattern, pattern: '.*\.a\.com$'}]}, warned: {"domains[0].pattern": does not match a.com itself}}
- {spec: {domains: [{filterType: Include, matchType: Pattern, pattern: '(^|\.)a\.com$'}]}}
- {spec: {domains: [{filterType: Include, matchType: Pattern, pattern: '.*\.a\.com$'}], extraArgs: [--aws-zone-match-parent]}}
- {spec: {domains: [{filterType: Include, matchType: Pattern, pattern: 'A\.com'}]}, warned: {"domains[0].pattern": upper-case letter never matches}}
- {spec: {domains: [{filterType: Include, matchType: Pattern, pattern: '[a-z&&[^b]]'}]}, warned: {"domains[0].pattern": no set operations}}
- {spec: {domains: [{filterType: Include, matchType: Pattern, pattern: "a\0"}]}, refused: {"domains[0].pattern": NUL character}}
- {spec: {domains: [{filterType: Include, matchType: Pattern, pattern: "com\n"}]}, warned: {"domains[0].pattern": line breaks}}
- {spec: {domains: [{filterType: Include, matchType: Pattern, pattern: '^(?!x)'}]}, refused: {"domains[0].pattern": no look-ahead}}
- spec: {domains: [{filterType: Include, matchType: Pattern, pattern: '\Qa'}, {filterType: Include, matchType: Pattern, pattern: b}]}
  refused: {domains: joined into one pattern}
- spec: {domains: [{filterType: Include, matchType: Exact, name: a.b.com}, {filterType: Exclude, matchType: Exact, name: B.com}]}
  refused: {domains: both included and excluded}
- spec: &mixed {domains: [{filterType: Include, matchType: Pattern, pattern: com$}, {filterType: Exclude, matchType: Exact, name: b.com}]}
- {spec: *mixed, operand: v0.14.2, refused: {domains: cannot both include and exclude}}
- {spec: {domains: [{filterType: Include, matchType: Pattern, pattern: 'com\.$'}]}, warned: {"domains[0].pattern": without their final dot}}
- {spec: {domains: [{filterType: Exclude, matchType: Pattern, pattern: .*}]}, warned: {domains: matches any name}}
- spec: {domains: [{filterType: Include, matchType: Exact, name: example.com}, {filterType: Exclude, matchType: Pattern, pattern: 'example\.com$'}]}
  warned: {domains: matches example.com and the names below it}
- {spec: {provider: *bind, domains: [{filterType: Exclude, matchType: Exact, name: example.com}]}, refused: {domains: both included and excluded}}
- spec: {provider: *bind, domains: [{filterType: Include, matchType: Pattern, pattern: ^app}]}
  warned: {domains: outside the provider's zones, provider.rfc2136.tsig: not signed}
- {spec: {provider: *bind, domains: [{filterType: Include, matchType: Pattern, pattern: '^a.*\.example\.com$'}]}, warned: {provider.rfc2136.tsig: not signed}}
- {spec: {domains: [{filterType: Include, matchType: Exact, name: example.org}]}, warned: {"source.fqdnTemplate[0]": names in example.com are outside example.org}}

# Sources
- {spec: {source: {labelFilter: {matchLabels: {a: b}, matchExpressions: [{key: a, operator: DoesNotExist}]}}}, warned: {source.labelFilter: selects nothing}}
- {spec: {source: {fqdnTemplate: ['{{""}}']}}, warned: {"source.fqdnTemplate[0]": gives Services no name}}
- {spec: {source: {service: null}}, warned: {source.service: NodePort and ExternalName Services are published too}}
- {spec: {source: {ingress: {classes: [a]}}}, refused: {source.ingress: is ignored by the source Service}}
- {spec: {source: {type: Ingress, openshiftRouteOptions: {routerName: a}, service: {}}}, refused: {source.openshiftRouteOptions: is ignored, source.service: is ignored}}
- {spec: {source: {additionalTypes: [Ingress], ingress: {classes: [a]}}}, warned: {source.ingress: does not limit the source Service}}
- {spec: {source: {additionalTypes: [GatewayHTTPRoute], namespaces: [a, b], gateway: {namespaces: [a]}}}}
- {spec: {source: {fqdnTemplate: ['{{define "n"}}{{.Name}}{{end}}{{template "n" .}}.a.com', '{{template "n" .}}.b.com']}}}
- {spec: {source: {fqdnTemplate: ['{{define "n"}}{{.Name}}{{end}}', '{{template "n" .}}.b.com']}}}
- spec: {source: {fqdnTemplate: ['{{block "n" .}}a{{end}}.a.com', '{{block "n" .}}b{{end}}.b.com']}}
  refused: {"source.fqdnTemplate[0]": is defined twice, "source.fqdnTemplate[1]": is defined twice}
- {spec: {source: {type: Ingress, ingress: {classes: []}}}, refused: {source.ingress.classes: would publish every class}}
- spec: {source: {type: Ingress, ingress: {classes: [a/b]}, annotationFilter: {matchLabels: {kubernetes.io/ingress.class: a}}}}
  refused: {"source.ingress.classes[0]": not a label value, source.ingress.classes: external-dns exits}
- {spec: {source: {type: Ingress, additionalTypes: [Service]}}, refused: {source.fqdnTemplate: is required}}
- {spec: {source: {type: CRD, fqdnTemplate: ["{{.Name}}.a"]}}, refused: {source.fqdnTemplate: is ignored by the source CRD}}
- {spec: {source: {type: OpenShiftRoute, fqdnTemplate: ["{{.Name}}.a"]}}, warned: {source.fqdnTemplate: no host name of their own}}
- {spec: {source: {additionalTypes: [Ingress], fqdnTemplate: ["{{.Spec.Type}}.a"]}}, warned: {"source.fqdnTemplate[0]": Ingress has no .Spec.Type}}
- {spec: {source: {fqdnTemplate: [app.example.com]}}, warned: {"source.fqdnTemplate[0]": every object gets the same name}}
- {spec: {source: {fqdnTemplate: ["{{toLower .Name}}.a"]}}, operand: v0.14.2, refused: {"source.fqdnTemplate[0]": v0.14 has no function toLower}}
- {spec: {source: {annotationPrefix: dns.example.com}}, refused: {source.annotationPrefix: a domain and a slash}}
- {spec: {source: {annotationPrefix: dns.example.com/}}, operand: v0.14.2, refused: {source.annotationPrefix: v0.14 reads only}}
- spec: {source: {labelFilter: {matchLabels: {a: "b c"}, matchExpressions: [{key: "", operator: in}, {key: a, operator: Exists, values: [b]}]}}}
  refused:
    source.labelFilter.matchLabels: not a label value
    source.labelFilter.matchExpressions[0].key: not a valid key
    source.labelFilter.matchExpressions[0].operator: did you mean In?
    source.labelFilter.matchExpressions[1].values: takes no values
- {spec: {source: {namespaces: []}}, refused: {source.namespaces: never means all}}
- {spec: {source: {namespaces: [a, " ", "b,", c_d]}}, refused: {"source.namespaces[1]": blank, "source.namespaces[2]": blank, "source.namespaces[3]": not a namespace name}}
- {spec: {source: {namespaceSelector: {matchExpressions: [{key: a, operator: In}]}}}, refused: {"source.namespaceSelector.matchExpressions[0].values": at least one}}

# Registry
- spec: {registry: {ownerID: "a,b", txtPrefix: "a b", wildcardReplacement: "*"}}
  refused: {registry.ownerID: would not recognise its own records, registry.txtPrefix: cannot begin a DNS name, registry.wildcardReplacement: one DNS label}
- {spec: {registry: {ownerID: ""}}, refused: {registry.ownerID: use 1 to 160}}
- {spec: {registry: {txtPrefix: ""}}, operand: v0.14.2, warned: {registry.txtPrefix: clash with a CNAME}}
- {spec: {registry: {txtPrefix: ""}, extraArgs: [--managed-record-types=A]}, operand: v0.14.2}
- {spec: {registry: {txtPrefix: ""}}}

# extraArgs
- {spec: {extraArgs: [--aws-batch-change-size=100, --no-aws-evaluate-target-health, --aws-zone-tags=a, --aws-zone-tags=b, --min-ttl=1m30s]}}
- {spec: {extraArgs: [--aws-batch-change-siz=1]}, refused: {"extraArgs[0]": did you mean --aws-batch-change-size?}}
- {spec: {extraArgs: [--brand-new=1]}, operand: v0.24.0, warned: {"extraArgs[0]": it is passed on}}
- {spec: {extraArgs: [--min-ttl=1m]}, operand: v0.14.2, refused: {"extraArgs[0]": v0.14 has no flag}}
- spec: {extraArgs: ["@/etc/passwd", -h, "--min-ttl 5s", --min-ttl, --events=true]}
  refused: {"extraArgs[0]": is not a flag, "extraArgs[1]": is not a flag, "extraArgs[2]": is not a flag, "extraArgs[3]": needs a value, "extraArgs[4]": takes no value}
- {spec: {extraArgs: [--events, --no-events]}, refused: {"extraArgs[1]": given twice}}
- spec: {extraArgs: [--txt-owner-id=a, --namespace=a, --no-dry-run, --zone-name-filter=a, --txt-suffix=a, --aws-assume-role-external-id=a]}
  operand: v0.24.0
  refused:
    extraArgs[0]: use spec.registry
    extraArgs[1]: use spec.source.namespaces
    extraArgs[2]: use spec.dryRun
    extraArgs[3]: use spec.zones
    extraArgs[4]: use spec.registry
    extraArgs[5]: use spec.workload.env
- spec: {extraArgs: [--once, --migrate-from-txt-owner=a, --google-zone-visibility=public, --gateway-name=a, --events-emit=a]}
  refused: {"extraArgs[0]": exit, "extraArgs[1]": takes for its own, "extraArgs[2]": is ignored, "extraArgs[3]": is ignored, "extraArgs[4]": needs permissions}
- spec: {extraArgs: [--kube-api-qps=0, --create-ptr, --nat64-networks=::/64, --log-format=JSON, --min-ttl=5, "--target-template={{"]}
  refused:
    extraArgs[0]: above 0
    extraArgs[1]: --managed-record-types=PTR
    extraArgs[2]: /96
    extraArgs[3]: one of text,json
    extraArgs[4]: with a unit
    extraArgs[5]: not a valid template
- spec: {extraArgs: ["--managed-record-types=A,CNAME", --aws-batch-change-size=1, "--target-template={{.Spec.Nope}}"]}
  refused: {"extraArgs[0]": one record type, "extraArgs[1]": at least 10, "extraArgs[2]": has no .Spec.Nope}
- {spec: {source: {type: Ingress}, extraArgs: [--ignore-ingress-rules-spec, --ignore-ingress-tls-spec]}, refused: {"extraArgs[0]": get no name}}
- {spec: {source: {additionalTypes: [GatewayHTTPRoute]}, extraArgs: [--gateway-name=a]}, warned: {"extraArgs[0]": does not limit the source Service}}
- {spec: {source: {type: Ingress}, extraArgs: [--managed-record-types=TXT]}, refused: {extraArgs: "leaves only TXT records, and the source Ingress yields none"}}
- {spec: {extraArgs: [--exclude-record-types=A, --exclude-record-types=AAAA, --exclude-record-types=CNAME]}, refused: {extraArgs: leaves no record type}}
- {spec: {source: {type: CRD, additionalTypes: [Ingress]}, extraArgs: [--managed-record-types=MX]}, warned: {extraArgs: the source Ingress yields none}}
- {spec: {source: {service: {serviceType: [NodePort]}}, extraArgs: [--managed-record-types=SRV]}}
- {spec: {extraArgs: [--managed-record-types=SRV]}, refused: {extraArgs: the source Service yields none}}
- {spec: {extraArgs: ["--fqdn-target-template={{.Name}}-{{.Namespace}}.example.com:192.0.2.1"]}, warned: {"extraArgs[0]": over 63 characters}}
- {spec: {extraArgs: ["--fqdn-target-template={{.Labels.a}}.{{.Name}}.example.com:{{.Name}}-{{.Name}}.example.org"]}}
- {spec: {extraArgs: ["--fqdn-target-template={{.Annotations.a}}.example.com:192.0.2.1"]}, warned: {"extraArgs[0]": over 63 characters}}

# Workload
- {spec: {workload: {env: [{name: AWS_PROFILE, value: a}]}}, refused: {"workload.env[0].name": competes with the provider's Secret}}
- {spec: {workload: {env: [{name: API_TOKEN, value: a}]}}, warned: {"workload.env[0].value": use valueFrom}}
- spec: {workload: {env: [{name: EXTERNAL_DNS_NAMESPACE}, {name: KUBERNETES_SERVICE_HOST}, {name: AWS_REGION}, {name: GOMEMLIMIT, value: 1G}, {name: "A=B"}]}}
  refused:
    workload.env[0].name: sets a flag
    workload.env[1].name: how external-dns reads the cluster
    workload.env[2].name: use spec.provider
    workload.env[3].name: such as 200MiB
    workload.env[4].name: not a variable's name
- {spec: {workload: {env: [{name: EXTERNAL_DNS_AWS_ASSUME_ROLE_EXTERNAL_ID, valueFrom: {secretKeyRef: {name: s, key: k}}}]}}}
- {spec: {workload: {env: [{name: A, valueFrom: {}}, {name: A}]}}, refused: {"workload.env[0].valueFrom": exactly one, "workload.env[1].name": twice}}
- spec: {workload: {podLabels: {app.kubernetes.io/instance: other}, podAnnotations: {externaldns.olm.openshift.io/credentials-secret-hash: a}}}
  refused: {workload.podLabels: managed by the operator, workload.podAnnotations: is reserved}
- spec: {workload: {resources: {requests: {cpu: 2, gpu: 1, memory: 1 GB}, limits: {cpu: 500m, memory: 128m}}}}
  refused:
    workload.resources.requests.cpu: above its limit
    workload.resources.requests.gpu: not one of cpu
    workload.resources.requests.memory: not a quantity
    workload.resources.limits.memory: too little
- {spec: {workload: {tolerations: [{key: a, operator: Exists, value: b}]}}, refused: {"workload.tolerations[0]": takes no value}}
- spec: {workload: {affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 0, preference: {}}]}}}}
  refused: {"workload.affinity.nodeAffinity.preferredDuringSchedulingIgnoredDuringExecution[0].weight": 1 to 100}

# Safety
- {spec: {safety: {maxDeletions: " 25 %", maxUpdates: 0, protect: [Example.com., "*.pay.example.com"]}}}
- {spec: {safety: {maxDeletions: 101%, maxUpdates: -1}}, refused: {safety.maxDeletions: from 0% to 100%, safety.maxUpdates: a count from 0}}
- {spec: {safety: {protect: ["a.*.example.com"]}}, refused: {"safety.protect[0]": is not a domain name}}
- {spec: {safety: {}, extraArgs: [--txt-cache-interval=1h]}, warned: {"extraArgs[0]": the gate sets the pace}}
- {spec: {safety: {transient: ["*.Preview.example.com.", "a..b"]}}, refused: {"safety.transient[1]": is not a domain name}}
- {spec: {safety: {enabled: false, purge: true}}, refused: {safety.purge: only the gate can purge}}
- {spec: {safety: {enabled: false, protect: [example.com]}}, warned: {safety: have no effect}}
- {spec: {tenants: [{namespaces: [web], domains: [example.com], maxDeletions: few}]}, refused: {"tenants[0].maxDeletions": a count from 0}}
- {spec: {safety: {purge: true}, policy: UpsertOnly}, warned: {safety.purge: whatever spec.policy says}}
- {spec: {safety: {}, dryRun: true, provider: {type: Webhook, aws: null, webhook: {image: "p:1"}}}}

# Tenants
- {spec: {safety: {}, tenants: [{namespaces: ["Web, shop"], domains: [Example.com.]}, {namespaceSelector: {}, domains: ["{namespace}.apps.example.com"]}]}}
- {spec: {safety: {enabled: false}, tenants: &tenants [{namespaces: [web], domains: [example.com]}]}, refused: {tenants: needs the gate}}
- {spec: {safety: {}, tenants: []}, refused: {tenants: no namespace could publish}}
- {spec: {safety: {}, tenants: [{domains: []}]}, refused: {"tenants[0]": names no namespace, "tenants[0].domains": is empty}}
- spec: {safety: {}, tenants: [{namespaces: [], domains: ["*.example.com", "{name}.example.com", a..b]}, {namespaces: [a_b], domains: [c]}]}
  refused:
    "tenants[0].namespaces": never means all
    "tenants[0].domains[0]": write example.com
    "tenants[0].domains[1]": the only placeholder
    "tenants[0].domains[2]": is not a domain name
    "tenants[1].namespaces[0]": is not a namespace name
- {spec: {safety: {}, tenants: *tenants, source: {additionalTypes: [F5VirtualServer]}}, refused: {tenants: the source F5VirtualServer does not tell}}
- {spec: {safety: {}, tenants: *tenants, extraArgs: [--target-template=192.0.2.1]}, refused: {"extraArgs[0]": does not tell which namespace}}
- {spec: {safety: {}, tenants: *tenants, policy: UpsertOnly, registry: {type: None}}, refused: {tenants: needs ownership records}, warned: {registry.type: ""}}
- spec: {safety: {}, tenants: *tenants, source: {namespaces: [shop]}}
  warned: {"tenants[0].namespaces[0]": is not in spec.source.namespaces, tenants: no entry has shop}
- spec: {safety: {}, tenants: [{namespaces: [web], domains: [example.org]}], domains: [{filterType: Include, matchType: Exact, name: example.com}]}
  warned: {"tenants[0].domains[0]": includes only example.com}

# Half of Azure's zones
- {spec: {provider: {type: Azure, azure: {configFile: {name: s}, zoneType: Private}}, zones: [/a/privateDnsZones/example.com, example.org]}}
- spec: {provider: {type: Azure, azure: {configFile: {name: s}, zoneType: Public}}, zones: [/a/privateDnsZones/example.com]}
  refused: {"zones[0]": is not of azure.zoneType}
