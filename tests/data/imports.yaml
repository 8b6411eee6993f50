# A case is a Deployment. Its `args` follow those of `usual`, which are Cloudflare with a token and Ingresses unless given.
# `container`, `pod` and `template` are laid over it, and `objects` stand beside it. `spec` maps paths to their values.
# `differs` and `remarks` have a part of every note. No output may hold "hunter2".

# Defaults, by version
- tag: v0.18.0
  spec: {policy: Sync, registry: {ownerID: default, txtPrefix: ""}, safety: null, source: {type: Ingress, hostnameAnnotation: Allow, annotationPrefix: external-dns.alpha.kubernetes.io/}}
- {tag: v0.22.0, args: [--policy=create-only], spec: {policy: CreateOnly, source.annotationPrefix: external-dns.kubernetes.io/}}
- {tag: v0.22.0, spec: {policy: UpsertOnly}, differs: [--policy is missing]}
- {tag: 0.13.4-debian-11-r19, spec: {recordTypes: [A, CNAME]}}
- {tag: v0.13.5, spec: {recordTypes: null}}
- {tag: latest, spec: {policy: Sync}, differs: [give --from-version]}
- {tag: v0.15.0, args: [--source=node, --source=pod], spec: {extraArgs: [--no-exclude-unschedulable, --ignore-non-host-network-pods, --expose-internal-ipv6]}}
- {tag: v0.17.0, args: [--default-targets=192.0.2.1, --txt-new-format-only], spec: {extraArgs: [--default-targets=192.0.2.1, --force-default-targets]}}
- {tag: v0.18.0, args: [--source=traefik-proxy], spec: {source.traefik.apiGroups: [traefik.io, traefik.containo.us]}}
- {tag: v0.18.0, args: [--source=traefik-proxy, --traefik-disable-legacy], spec: {source.traefik: null, extraArgs: null}}

# The forms of an argument
- args: [--txt-owner-id, blue, --no-cloudflare-proxied, --domain-filter, a.example.com, --dry-run, --namespace=, --interval, 5m]
  spec: {registry.ownerID: blue, provider.cloudflare.proxied: null, domains.0.name: a.example.com, dryRun: true, source.namespaces: null, intervalSeconds: 300}
- {container: {command: [/bin/external-dns, --txt-prefix=a.]}, spec: {registry.txtPrefix: a.}}
- usual: []
  container: {command: [/bin/sh, -ec], args: ["exec external-dns --provider=cloudflare \\\n --source ingress --txt-owner-id=\"${CLUSTER}-$CLUSTER\"\n"]}
  env: [{name: CLUSTER, value: blue}]
  spec: {registry.ownerID: blue-blue, workload.env: null}
- args: [--txt-prefix=wins-]
  env:
    - {name: EXTERNAL_DNS_TXT_PREFIX, value: loses-}
    - {name: EXTERNAL_DNS_DOMAIN_FILTER, value: "a.example.com\nb.example.com\n"}
    - {name: EXTERNAL_DNS_CLOUDFLARE_PROXIED, value: "1"}
    - {name: EXTERNAL_DNS_DRY_RUN, value: "False"}
  spec: {registry.txtPrefix: wins-, domains.1.name: b.example.com, provider.cloudflare.proxied: true, dryRun: null, workload: null}
- args: [--namespace=$(HERE), --txt-owner-id=$(B)-$(C), "--regex-domain-filter=(a|b)\\.com$$", --domain-filter=c.com]
  env:
    - {name: HERE, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}
    - {name: A, value: one}
    - {name: B, value: $(A)-two}
    - {name: C, valueFrom: {configMapKeyRef: {name: settings, key: c}}}
  objects: [{kind: ConfigMap, metadata: {name: settings}, data: {c: three}}]
  spec: {source.namespaces: [dns], registry.ownerID: one-two-three, domains: [{filterType: Include, matchType: Pattern, pattern: "(a|b)\\.com$"}]}
  remarks: [--domain-filter and --exclude-domains are left out]
- {args: ["@/etc/more"], differs: [words that are no flags (1)]}

# Sources
- {args: [--source=service], spec: {source.additionalTypes: [Service], source.service: null}}
- {args: [--source=service, --publish-internal-services], spec: {source.service: {serviceType: [LoadBalancer, ClusterIP, NodePort, ExternalName]}}}
- {args: [--source=service, --service-type-filter=ClusterIP], spec: {source.service: {serviceType: [ClusterIP], headlessOnly: true}}}
- {args: ["--annotation-filter=kubernetes.io/ingress.class in (a, b)", --label-filter=dns=yes], spec: {source.labelFilter.matchLabels.dns: "yes", source.annotationFilter.matchExpressions.0.values: [a, b]}}
- {args: [--label-filter=tier>1], differs: [--label-filter is left out]}
- {args: [--source=gateway-httproute, --namespace=a], differs: [Gateways were read in every namespace]}
- {args: [--source=gateway-httproute, --namespace=a, --gateway-namespace=b], spec: {source.gateway.namespaces: [b]}}
- {args: [--source=connector], differs: ['--source "connector" is not offered']}
- {args: [--source=crd, --crd-source-kind=Record], differs: [--crd-source-kind is left out]}
- {args: [--aws-zone-type=public, --openshift-router-name=a, --events, --interval=5s], remarks: [--aws-zone-type is left out, --openshift-router-name is left out, "sets the pace: --events", --interval is kept]}
- {args: [--kubeconfig=/other, --new-api-token, hunter2, --brand-new=1], spec: {extraArgs: null}, differs: [--kubeconfig is left out, --new-api-token is left out, has no flag "--brand-new"]}

# Registries
- {args: [--txt-suffix=-own, --min-ttl=5m, --managed-record-types=A, --managed-record-types=MX], spec: {registry: {ownerID: default, txtSuffix: -own}, defaultTTLSeconds: 300, recordTypes: [A, MX]}}
- {args: [--registry=noop], spec: {registry.type: None}, remarks: [deletes every record that no object asks for]}
- {args: [--txt-encrypt-enabled, --txt-encrypt-aes-key=hunter2], spec: {registry.encryption.secret: {name: sample-imported}}}
- usual: [--provider=aws, --source=ingress, --registry=dynamodb, --dynamodb-table=t, --events]
  spec: {safety: {enabled: false}, extraArgs: [--dynamodb-table=t, --events]}
  remarks: [the gate is off, each Route 53 alias]
  steps: ["Copy the annotations of the ServiceAccount default, which is not in the input, to spec.workload.serviceAccountAnnotations."]

# Credentials
- {spec: {provider.cloudflare.credentials: {name: dns, keys: {apiToken: token}}}}
- {container: {env: [{name: CF_API_TOKEN, value: hunter2}]}, spec: {provider.cloudflare.credentials: {name: sample-imported}}}
- container: {env: [{name: CF_API_EMAIL, value: a@example.com}, {name: CF_API_KEY, valueFrom: {secretKeyRef: {name: dns, key: k}}}]}
  spec: {provider.cloudflare.credentials: {name: sample-imported, keys: {apiKey: apiKey, apiEmail: apiEmail}}}
- container: {env: null, envFrom: [{secretRef: {name: all}}]}
  spec: {provider.cloudflare.credentials: {name: all, keys: {apiToken: CF_API_TOKEN}}}
  remarks: [the Secret all of envFrom is not in the input]
- container: {env: null, envFrom: [{secretRef: {name: all}}, {configMapRef: {name: unseen}}]}
  objects: [{kind: Secret, metadata: {name: all}, stringData: {CF_API_TOKEN: hunter2, EXTERNAL_DNS_TXT_OWNER_ID: hunter2}}]
  spec: {registry.ownerID: fill-in}
  differs: [--txt-owner-id comes from the key EXTERNAL_DNS_TXT_OWNER_ID of the Secret all, the ConfigMap unseen of envFrom]
- env: [{name: HTTPS_PROXY, value: "http://me:hunter2@proxy"}, {name: TZ, value: UTC}]
  spec: {workload.env: [{name: HTTPS_PROXY, valueFrom: {secretKeyRef: {name: sample-imported, key: HTTPS_PROXY}}}, {name: TZ, value: UTC}]}
- usual: [--provider=rfc2136, --source=ingress, --rfc2136-host=ns, --rfc2136-zone=example.com, --rfc2136-tsig-keyname=$(KEY_NAME), --rfc2136-tsig-secret=$(S)]
  container: {env: [{name: S, value: hunter2}, {name: KEY_NAME, value: k}]}
  spec: {provider.rfc2136: {host: ns, zones: [example.com], tsig: {keyName: k, secret: {name: sample-imported}}}, workload: null}
  differs: [without --rfc2136-axfr]
- usual: [--provider=pdns, --source=ingress, "--pdns-server=http://localhost:8081", --pdns-api-key=$(KEY)]
  container: {env: [{name: KEY, valueFrom: {secretKeyRef: {name: dns, key: apiKey}}}]}
  pod: {initContainers: [{name: tunnel, image: tunnel}], hostNetwork: true}
  spec: {provider.powerDNS.credentials: {name: dns}}
  differs: ["the container tunnel is left out, and the provider may need it", hostNetwork is left out]
- usual: [--provider=azure-private-dns, --source=ingress, --azure-resource-group=dns]
  container: {env: null, volumeMounts: [{name: config, mountPath: /etc/kubernetes/}]}
  pod: {volumes: [{name: config, secret: {secretName: azure, items: [{key: config, path: azure.json}]}}], serviceAccountName: dns}
  template: {metadata: {labels: {azure.workload.identity/use: "true"}}}
  objects: [{kind: ServiceAccount, metadata: {name: dns, annotations: {azure.workload.identity/client-id: id, meta.helm.sh/release-name: a}}}]
  spec:
    provider: {type: Azure, authentication: WorkloadIdentity, azure: {configFile: {name: azure, keys: {azure.json: config}}, zoneType: Private}}
    registry.wildcardReplacement: ""
    workload: {serviceAccountAnnotations: {azure.workload.identity/client-id: id}}
- usual: [--provider=google, --google-project=p, --source=ingress]
  container: {env: [{name: GOOGLE_APPLICATION_CREDENTIALS, value: /keys/key.json}], volumeMounts: [{name: keys, mountPath: /keys/key.json, subPath: sa}]}
  pod: {volumes: [{name: keys, secret: {secretName: google}}]}
  spec: {provider.gcp: {project: p, credentials: {name: google, keys: {gcp-credentials.json: sa}}}, workload: null}
- usual: [--provider=pihole, --source=ingress, "--pihole-server=http://pihole", --pihole-password=hunter2, --pihole-api-version=6, --registry=noop, --policy=upsert-only]
  container: {env: null}
  spec: {provider.builtin: {name: pihole, args: ["--pihole-server=http://pihole"]}, workload.env.0.valueFrom.secretKeyRef.name: sample-imported}
- usual: [--provider=pihole, --source=ingress, "--pihole-server=http://pihole", --registry=noop, --policy=upsert-only]
  container: {env: null}
  differs: [upgrade an older server first]
- usual: [--provider=oci, --source=ingress]
  container: {env: null, volumeMounts: [{name: config, mountPath: /etc/kubernetes}, {name: node, mountPath: /node}]}
  pod: {volumes: [{name: config, secret: {secretName: oci}}, {name: node, hostPath: {path: /etc}}]}
  spec: {workload.volumes: [{name: config, secret: {secretName: oci}}]}
  differs: [the volume node is left out]
- {usual: [--provider=digitalocean, --source=ingress], differs: [run it as a provider of type Webhook]}
- {usual: [--provider=webhook, --source=ingress, "--webhook-provider-url=http://elsewhere:8888"], differs: [does not run in this pod]}
