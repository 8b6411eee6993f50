# Cases of the fields that let any installation of external-dns move here, in the form of rules.yaml.

# Builtin
- {spec: {provider: {type: Builtin, builtin: {name: " Linode ", credentials: {name: s}}}}}
- {spec: {provider: {type: Builtin, builtin: {name: linod}}}, refused: {provider.builtin.name: did you mean linode?}}
- {spec: {provider: {type: Builtin, builtin: {name: pdns}}}, refused: {provider.builtin.name: "use spec.provider.type: PowerDNS"}}
- {spec: {provider: {type: Builtin, builtin: {name: vultr}}}, refused: {provider.builtin.name: run it as a provider of type Webhook}}
- {spec: {provider: {type: Builtin, builtin: {name: vultr, credentials: {name: s}}}}, operand: v0.14.2}
- {spec: {provider: {type: Builtin, builtin: {name: civo}}}, refused: {provider.builtin.credentials: needs the variable CIVO_TOKEN}}
- {spec: {provider: {type: Builtin, builtin: {name: pihole}}}, refused: {provider.builtin.args: needs --pihole-server}}
- {spec: {provider: {type: Builtin, builtin: {name: oci}}}, refused: {workload.volumeMounts: reads the file /etc/kubernetes/oci.yaml}}
- spec:
    provider: {type: Builtin, builtin: {name: oci}}
    workload: {volumes: [{name: oci, secret: {secretName: oci}}], volumeMounts: [{name: oci, mountPath: /etc/kubernetes/}]}
- {spec: {provider: {type: Builtin, builtin: {name: ovh}}, zones: [a]}, refused: {zones: ovh ignores zone ids}}
- {spec: {provider: {type: Builtin, builtin: {name: inmemory}}, dryRun: true}}
- {spec: {provider: {type: Builtin, authentication: WorkloadIdentity, builtin: {name: ovh}}}, refused: {provider.authentication: signs in as the pod anyway}}
- spec:
    provider:
      type: Builtin
      builtin:
        name: pihole
        args: ["--pihole-server=http://u:p@pi", --pihole-password=p, --events, --txt-owner-id=a, --ovh-endpoint=a, --pihole-tls-skip-verif, pihole]
    extraArgs: [--pihole-password=p]
  refused:
    provider.builtin.args[0]: has a password in its URL
    provider.builtin.args[1]: put it in the provider's Secret as EXTERNAL_DNS_PIHOLE_PASSWORD
    provider.builtin.args[2]: put it in spec.extraArgs
    provider.builtin.args[3]: use spec.registry
    provider.builtin.args[4]: is ignored by this provider
    provider.builtin.args[5]: did you mean --pihole-tls-skip-verify?
    provider.builtin.args[6]: is not a flag
    extraArgs[0]: is a secret
- spec: {provider: {type: Builtin, builtin: {name: ovh, args: [--ovh-endpoint=a, --ovh-api-rate-limit=x]}}, extraArgs: [--ovh-endpoint=b]}
  refused: {"provider.builtin.args[1]": a whole number, "extraArgs[0]": given twice}
- spec:
    provider: {type: Builtin, builtin: {name: pihole, args: ["--pihole-server=http://pi"]}}
    workload: {env: [{name: EXTERNAL_DNS_PIHOLE_PASSWORD, valueFrom: {secretKeyRef: {name: s, key: k}}}]}
  warned: {registry.type: Pi-hole holds no TXT records}
- spec:
    provider: {type: Builtin, builtin: {name: pihole, args: ["--pihole-server=http://pi"]}}
    workload: {env: [{name: EXTERNAL_DNS_PIHOLE_PASSWORD, value: p}, {name: EXTERNAL_DNS_POLICY, value: sync}]}
  refused: {"workload.env[0].name": is a secret, "workload.env[1].name": sets a flag}
- spec: {provider: {type: Builtin, builtin: {name: ovh, credentials: {name: s, keys: {EXTERNAL_DNS_POLICY: a}}}}}
  refused: {provider.builtin.credentials.keys: would change how external-dns runs}

# Keys
- {spec: {provider: {aws: {credentials: {keys: {aws_access_key_id: id}}}}}}
- {spec: {provider: {aws: {credentials: {keys: {id: aws_access_key_id}}}}}, refused: {provider.aws.credentials.keys: our name comes first}}
- {spec: {provider: {aws: {credentials: {keys: {credentials: a/b}}}}}, refused: {provider.aws.credentials.keys: is not a key}}
- spec: {provider: {type: Cloudflare, cloudflare: {credentials: {name: s, keys: {apiToken: a, apiKey: b}}}}}
  refused: {provider.cloudflare.credentials.keys: keep one form}
- spec: {provider: {type: Webhook, webhook: {image: a, credentials: {name: s, keys: {1A: b}}}}}
  refused: {provider.webhook.credentials.keys: is not a variable's name}

# Registries
- {spec: {registry: {type: DynamoDB}, extraArgs: [--dynamodb-table=owners]}}
- {spec: {extraArgs: [--dynamodb-table=owners]}, refused: {"extraArgs[0]": is ignored}}
- {spec: {registry: {type: DynamoDB}, safety: {enabled: true}}, refused: {registry.type: writes the table itself}}
- {spec: {registry: {type: DynamoDB}, safety: {}}, warned: {registry.type: runs without the gate}}
- {spec: {registry: {type: DynamoDB}, provider: {type: Builtin, builtin: {name: ovh}}}, warned: {registry.type: needs AWS credentials}}
- {spec: {registry: {type: AWSSD}}, refused: {registry.type: only for the Builtin provider aws-sd}}
- {spec: {provider: &map {type: Builtin, builtin: {name: aws-sd, args: [--aws-zone-type=private], credentials: {name: s}}}}, refused: {registry.type: holds no TXT records}}
- {spec: {provider: *map, registry: {type: AWSSD}}}
- {spec: {provider: *map, registry: {type: AWSSD}, safety: {maxDeletions: 1}}, refused: {registry.type: in a service's description}}
- {spec: {registry: {type: None}}, warned: {domains: every zone within reach is swept}}
- {spec: {registry: {type: None}, policy: UpsertOnly, safety: {}}}
- {spec: {registry: {type: None}, safety: {purge: true}}, refused: {safety.purge: everyone's records}}
- spec: {registry: {type: None, txtSuffix: -x, encryption: {secret: {name: s}}}}
  refused: {registry.txtSuffix: ignored by the registry None, registry.encryption: ignored by the registry None}
- {spec: {registry: {txtSuffix: "-%{record_type}", txtPrefix: ""}}, operand: v0.14.2}
- {spec: {registry: {txtSuffix: -x, txtPrefix: x-}}, refused: {registry.txtSuffix: keep one of the two}}
- {spec: {registry: {txtSuffix: x-}}, refused: {registry.txtSuffix: cannot end a DNS label}}
- spec: {registry: {encryption: {secret: {name: external-dns-operator-ca, keys: {key: ca.key}}}}}
  refused: {registry.encryption.secret.name: the operator's own keys, registry.encryption.secret.keys: is not one of aesKey}

# Types and TTL
- {spec: {recordTypes: [" a", PTR, A], extraArgs: [--create-ptr], defaultTTLSeconds: 60}}
- {spec: {recordTypes: [A, CNAM]}, refused: {"recordTypes[1]": did you mean CNAME?}}
- {spec: {recordTypes: [TXT]}, refused: {recordTypes: the source Service yields none}}
- {spec: {recordTypes: [A, DNAME], defaultTTLSeconds: 60}, operand: v0.14.2, refused: {"recordTypes[1]": needs the v0.22 operand, defaultTTLSeconds: only for RFC2136}}
- {spec: {defaultTTLSeconds: 60, safety: {}}, operand: v0.14.2}
- spec: {recordTypes: [A], defaultTTLSeconds: 60, extraArgs: [--managed-record-types=MX, --min-ttl=1m]}
  refused: {"extraArgs[0]": use spec.recordTypes alone, "extraArgs[1]": use spec.defaultTTLSeconds alone}
- spec: {recordTypes: [A, MX], provider: {type: RFC2136, rfc2136: {host: ns, zones: [example.com], tsig: {keyName: k, secret: {name: s}}}}}
  warned: {"recordTypes[1]": does not list MX records}

# Volumes
- spec:
    extraArgs: [--tls-ca=/certs/ca.crt, --tls-client-cert=/certs/tls.crt]
    workload:
      env: [{name: AWS_CA_BUNDLE, value: /certs/ca.crt}]
      volumes: [{name: certs, secret: {secretName: certs}}, {name: idle, emptyDir: {}}]
      volumeMounts: [{name: certs, mountPath: /certs}]
  warned: {"workload.volumes[1].name": mounted nowhere}
- {spec: {extraArgs: [--tls-client-cert=/a]}, refused: {"extraArgs[0]": a file that the operand does not have}}
- spec:
    workload:
      env: [{name: A, valueFrom: {configMapKeyRef: {name: external-dns-other-journal-0123456789, key: a}}}]
      volumes:
        - {name: a, secret: {secretName: external-dns-operator-ca}}
        - {name: b, secret: {secretName: external-dns-credentials-other}}
        - {name: c, secret: {secretName: externaldns-cloud-credentials}}
        - {name: d, secret: {secretName: sh.helm.release.v1.external-dns-operator.v1}}
        - {name: e, configMap: {name: external-dns-other-journal-0123456789-4}}
        - {name: token, emptyDir: {}}
        - {name: aws-credentials, emptyDir: {}}
  refused:
    workload.env[0].valueFrom.configMapKeyRef.name: a gate's journal
    workload.volumes[0].secret.secretName: the operator's own keys
    workload.volumes[1].secret.secretName: Secrets of the operator and its operands
    workload.volumes[2].secret.secretName: Secrets of the operator and its operands
    workload.volumes[3].secret.secretName: the operator's own keys
    workload.volumes[4].configMap.name: a gate's journal
    workload.volumes[5].name: a volume of the operator's
    workload.volumes[6].name: a volume of the operator's
- spec:
    workload:
      volumes:
        - {name: A}
        - {name: b, emptyDir: {medium: Disk, sizeLimit: 1 GB}}
        - {name: b, configMap: {name: c, items: [{key: a/b, path: ../x}]}}
        - {name: d, projected: {sources: [{serviceAccountToken: {audience: "", path: t}}, {serviceAccountToken: {audience: a, path: t}}]}}
      volumeMounts:
        - {name: view, mountPath: etc}
        - {name: b, mountPath: /var/run, subPath: /x}
        - {name: b, mountPath: /ko-app/external-dns}
        - {name: b, mountPath: /etc/kubernetes/more}
        - {name: b, mountPath: /data}
        - {name: d, mountPath: /data/}
  refused:
    workload.volumes[0]: needs exactly one of
    workload.volumes[0].name: is not a volume's name
    workload.volumes[1].emptyDir.medium: is not Memory
    workload.volumes[1].emptyDir.sizeLimit: not a quantity
    workload.volumes[2].name: given twice
    workload.volumes[2].configMap.items[0].key: is not a key
    workload.volumes[2].configMap.items[0].path: a path within the volume
    workload.volumes[3].projected.sources[0].serviceAccountToken.audience: is blank
    workload.volumes[3].projected.sources[1].serviceAccountToken.path: given twice
    workload.volumeMounts[0].name: is not in spec.workload.volumes
    workload.volumeMounts[0].mountPath: not an absolute path
    workload.volumeMounts[1].mountPath: overlaps /var/run/secrets/kubernetes.io/serviceaccount
    workload.volumeMounts[1].subPath: a path within the volume
    workload.volumeMounts[2].mountPath: overlaps /ko-app
    workload.volumeMounts[3].mountPath: overlaps /etc/kubernetes
    workload.volumeMounts[5].mountPath: given twice

# An existing ServiceAccount
- {spec: {workload: {serviceAccountName: external-dns}}}
- {spec: {workload: {serviceAccountName: " external-dns-operator"}}, refused: {workload.serviceAccountName: the operator's own}}
- spec: {workload: {serviceAccountName: A_b, serviceAccountAnnotations: {a: b}}}
  refused: {workload.serviceAccountName: not a Kubernetes name, workload.serviceAccountAnnotations: annotate it yourself}

# A webhook provider's container
- spec: {provider: {type: Webhook, webhook: {image: a, port: 9000, livenessProbe: {}, readinessProbe: {tcpSocket: {port: 9000}}}}}
  warned: {provider.webhook.readinessProbe: on loopback only}
- spec:
    provider:
      type: Webhook
      webhook:
        image: a
        port: 7979
        livenessProbe: {exec: {command: []}, successThreshold: 2}
        readinessProbe: {periodSeconds: 5}
        resources: {limits: {memory: 10m}}
        volumeMounts: [{name: token, mountPath: /token}]
  refused:
    provider.webhook.port: kept for the pod's other containers
    provider.webhook.livenessProbe.exec.command: name a program
    provider.webhook.livenessProbe.successThreshold: must be 1
    provider.webhook.readinessProbe: needs exactly one of
    provider.webhook.resources.limits.memory: too little for a container
    provider.webhook.volumeMounts[0].name: is not in spec.workload.volumes
