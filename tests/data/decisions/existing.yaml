# What the user brings along: ServiceAccounts, Secrets and other registries.
- name: an existing ServiceAccount is waited for, bound and never written, even under the operand's own name
  steps:
    - spec: {workload: {serviceAccountName: external-dns-a}}
      then: {writes: [], Reconciling: True ServiceAccountNotFound}
    - objects: {ServiceAccount/external-dns-a: {}}
      then: {writes: [Bind */service, ApplyCopy, ApplyDeployment], Ready: True Running}

- name: another operand's ServiceAccount is not to be had
  steps:
    - {of: b, spec: {}}
    - spec: {workload: {serviceAccountName: external-dns-b}}
      then: {writes: [], Stalled: True InvalidSpec, says: is the ServiceAccount of the ExternalDNS b}

- name: a ServiceAccount is shared only if that opens no journal
  steps:
    - of: b
      objects: {ServiceAccount/dns: {}}
      spec: {provider: {aws: {credentials: {name: absent}}}, safety: {}, workload: {serviceAccountName: dns}}
    - seconds: 5
      spec: {workload: {serviceAccountName: dns}}
      then: {writes: [], Stalled: True InvalidSpec, says: could write the other's journal}
    - {of: b, spec: {safety: {enabled: false}}}
    - then: {Ready: True Running}

- name: the Secrets of volumes and of the encryption key are waited for, and the key is checked
  steps:
    - spec:
        registry: {encryption: {secret: {name: aes, keys: {aesKey: k}}}}
        workload:
          volumes: [{name: a, secret: {secretName: files}}, {name: b, secret: {secretName: extra, optional: true}}]
          volumeMounts: [{name: a, mountPath: /a}, {name: b, mountPath: /b}]
      then: {writes: [], Reconciling: True SecretNotFound, says: /aes does not exist}
    - {secrets: {aes: {aesKey: x}}, then: {writes: [], says: /files does not exist}}
    - {secrets: {files: {a: b}}, then: {writes: [], Ready: False SecretInvalid, says: lacks the key k}}
    - {secrets: {aes: {k: "01234567890123456789012345678901\n"}}, then: {writes: [], says: a final newline counts}}
    - secrets: {aes: {k: "MDEyMzQ1Njc4OTAxMjM0NTY3ODkwMTIzNDU2Nzg5MDE=\n"}}
      then: {Ready: True Running, variable: EXTERNAL_DNS_TXT_ENCRYPT_AES_KEY}
    - {secrets: {aes: null}, spec: {logLevel: Debug}, then: {writes: [], replicas: 1, Ready: False SecretNotFound}}

- name: the pod's variables follow the form of Cloudflare's Secret
  steps:
    - secrets: {cf: {apiKey: k, apiEmail: a@example.com}}
      spec: {provider: {type: Cloudflare, cloudflare: {credentials: {name: cf}}}}
      then: {Ready: True Running, variable: CF_API_EMAIL}
    - {secrets: {cf: null}, then: {writes: [], variable: CF_API_EMAIL}}
    - {secrets: {cf: {apiToken: t}}, then: {Ready: True Running, variable: CF_API_TOKEN}}

- name: a sweep starts only once confirmed, and not over another resource's names
  steps:
    - {spec: {registry: {type: None}}, then: {writes: [], Stalled: True UnconfirmedChange, says: registry.type=None}}
    - {confirm: registry.type=None, then: {Ready: True Running, argument: --registry=noop}}
    - {of: b, seconds: 5, spec: {}, then: {writes: [], Stalled: True OwnershipClash, says: with the registry None}}
    - spec: {policy: UpsertOnly}
    - {of: b, then: {Ready: True Running}}
