# The parts that random specs are made of. Secrets are those of examples/providers.
providers:
  - provider: {type: AWS, aws: {credentials: {name: route53}}}
  - provider: {type: AWS, aws: {credentials: {name: route53}, region: US-GOV-WEST-1, zoneType: Private}}
    zones: [Z1, " Z1 ", /hostedzone/Z22]
  - provider: {type: AWS, authentication: WorkloadIdentity, aws: {assumeRole: {arn: "arn:aws-cn:iam::111122223333:role/a/b"}}}
  - provider: {type: GCP, gcp: {credentials: {name: cloud-dns}, project: dns}}
    zones: [prod, non-prod]
  - provider: {type: Azure, azure: {configFile: {name: azure-dns}, zoneType: Private}}
  - provider: {type: Azure, azure: {configFile: {name: azure-dns}}}
  - provider: {type: Azure, azure: {configFile: {name: azure-dns}}}
    zones: [/subscriptions/s/resourceGroups/g/providers/Microsoft.Network/privateDnsZones/example.com]
  - provider: {type: BlueCat, blueCat: {configFile: {name: bluecat}}}
  - provider: {type: Infoblox, infoblox: {credentials: {name: infoblox}, gridHost: grid.test, wapiPort: 443, wapiVersion: "2.12", maxResults: 5}}
  - provider: {type: Cloudflare, cloudflare: {credentials: {name: cloudflare}, proxied: true}}
  - provider: {type: RFC2136, rfc2136: {host: 127.0.0.1, zones: [Example.com., example.org], tsig: {keyName: k., secret: {name: tsig}}}}
  - provider: {type: RFC2136, rfc2136: {host: "::1", port: 5353, zones: [example.com]}}
  - provider: {type: PowerDNS, powerDNS: {server: "http://127.0.0.1:1/", credentials: {name: powerdns}}}
  - provider:
      type: Webhook
      webhook: {image: "provider:1", args: ["$(X)"], env: [{name: A, value: $B}], credentials: {name: infoblox-webhook}}
  - provider: {type: Builtin, builtin: {name: inmemory, args: [--inmemory-zone=example.com]}}
sources:
  - {type: Service, fqdnTemplate: ["{{.Name}}.example.com"]}
  - {type: Service, service: {serviceType: [ClusterIP], headlessOnly: true}, hostnameAnnotation: Allow}
  - {type: Service, service: {serviceType: [ClusterIP, ClusterIP, NodePort]}, hostnameAnnotation: Allow}
  - {type: Service, service: {}, additionalTypes: [Ingress, Service], fqdnTemplate: ["{{$n := .Name}}{{$n}}.example.com, *.{{.Namespace}}.example.org."]}
  - {type: OpenShiftRoute, openshiftRouteOptions: {routerName: default}}
  - {type: Ingress, ingress: {classes: [public, " public"]}}
  - {type: CRD}
  - {type: GatewayHTTPRoute, gateway: {namespaces: [infra]}}
  - {type: GatewayGRPCRoute, additionalTypes: [GatewayHTTPRoute, CRD]}
domains:
  - {filterType: Include, matchType: Exact, name: " Example.COM. "}
  - {filterType: Include, matchType: Exact, name: .example.org}
  - {filterType: Include, matchType: Pattern, pattern: '(?i)[\w-.]+example\.com$'}
  - {filterType: Include, matchType: Pattern, pattern: '\Qa.b'}
  - {filterType: Exclude, matchType: Exact, name: internal.example.com}
  - {filterType: Exclude, matchType: Pattern, pattern: ^test-}
changes:
  - {policy: UpsertOnly}
  - {policy: CreateOnly, logLevel: Warning}
  - {dryRun: true}
  - {safety: {enabled: false}}
  - {safety: {enabled: false}, defaultTTLSeconds: 0}
  - {safety: {maxDeletions: 5, maxUpdates: 50%, protect: ["*.example.com"]}}
  - {suspend: true, intervalSeconds: 3600}
  - registry: {ownerID: "$(HOME)@x", txtPrefix: "%{record_type}.Own.", wildcardReplacement: star}
  - registry: {txtPrefix: ""}
  - registry: {txtSuffix: "-%{record_type}"}
  - {registry: {type: None}, policy: UpsertOnly}
  - {recordTypes: [a, CNAME, NS], defaultTTLSeconds: 300}
  - workload:
      volumes:
        - {name: files, secret: {secretName: files, optional: true, items: [{key: a, path: b/c}], defaultMode: 256}}
        - {name: scratch, emptyDir: {medium: "", sizeLimit: 0.5Gi}}
        - {name: identity, projected: {sources: [{serviceAccountToken: {audience: sts, path: token}}]}}
      volumeMounts: [{name: files, mountPath: /files/, subPath: b}, {name: scratch, mountPath: /tmp}, {name: identity, mountPath: /id}]
  - source: {namespaces: [" Team-A,team-b", team-a]}
  - source: {namespaceSelector: {}}
  - source: {labelFilter: {}}
  - source: {labelFilter: {matchLabels: {a: ""}, matchExpressions: [{key: b.io/c, operator: NotIn, values: ["", x]}]}}
  - source: {annotationFilter: {matchLabels: {a: b}, matchExpressions: [{key: c, operator: DoesNotExist}, {key: d, operator: NotIn, values: [e]}]}}
  - source: {annotationPrefix: dns.example.com/}
  - source: {fqdnTemplate: ['{{if eq .Namespace "a"}}x.{{else}}{{index .Labels "t" | printf "%s"}}.{{end}}example.com']}
  - source: {fqdnTemplate: ['{{toLower .Name}}.example.com']}
  - source: {fqdnTemplate: ['{{range $k, $v := .Labels}}{{$k}}.example.com,{{end}}{{.GetName}}.example.com']}
  - source: {fqdnTemplate: ['{{.Spec.Host}}.example.com']}
  - workload: {resources: {requests: {cpu: "0.5", memory: 64Mi}, limits: {cpu: 1, memory: 1e9}}}
  - workload: {resources: {requests: {cpu: 2}, limits: {cpu: 100m}}}
  - workload: {nodeSelector: {kubernetes.io/os: linux, a: ""}, priorityClassName: "", tolerations: []}
  - workload: {tolerations: [{operator: Exists}, {key: a, value: b, effect: NoExecute, tolerationSeconds: 1}]}
  - workload: {tolerations: [{value: b}]}
  - workload: {imagePullSecrets: [{name: pull}, {name: pull}], podLabels: {team: a}, podAnnotations: {a.io/b: "$(X)\n"}}
  - workload: {serviceAccountAnnotations: {eks.amazonaws.com/role-arn: x}}
  - workload: {env: [{name: GOMEMLIMIT, value: 200MiB}, {name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]}
  - workload: {env: [{name: TOKEN, valueFrom: {secretKeyRef: {name: s, key: k, optional: true}}}, {name: EMPTY}]}
  - workload:
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms: [{matchExpressions: [{key: a, operator: Gt, values: ["1"]}]}, {}]
  - workload:
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - {weight: 1, podAffinityTerm: {topologyKey: zone, labelSelector: {}, matchLabelKeys: [a]}}
  - workload: {affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: ""}]}}}
