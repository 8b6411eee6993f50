apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: externaldnses.externaldns.olm.openshift.io
spec:
  group: externaldns.olm.openshift.io
  names:
    kind: ExternalDNS
    listKind: ExternalDNSList
    plural: externaldnses
    singular: externaldns
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.provider.type
      name: Provider
      type: string
    - jsonPath: .status.sources
      name: Source
      type: string
    - jsonPath: .status.namespaces
      name: Namespaces
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Synced")].status
      name: Synced
      type: string
    - jsonPath: .status.records.summary
      name: Records
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.plan.reason
      name: Held
      priority: 1
      type: string
    - jsonPath: .spec.registry.ownerID
      name: Owner
      priority: 1
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    deprecated: true
    deprecationWarning: externaldns.olm.openshift.io/v1alpha1 is deprecated; use v1beta1
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: >-
          ExternalDNS runs one external-dns, which keeps DNS records in step with objects
          in the cluster.
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            description: What to publish, and to which DNS provider.
            properties:
              defaultTTLSeconds:
                description: "The TTL of records whose object gives none. With 0 it is the provider's. Default: 300 for RFC2136, stored on create, and else 0."
                format: int32
                maximum: 604800.0
                minimum: 0.0
                type: integer
              domains:
                description: "Limits the names that are managed. A filter applies to zone names too, so an include must match the zone itself. Records that a change leaves outside the filter stay in DNS. Default: every name."
                items:
                  description: A rule on the names that are managed. An exclusion wins over an inclusion.
                  properties:
                    filterType:
                      description: Whether matching names are managed or left alone.
                      enum:
                      - Include
                      - Exclude
                      type: string
                    matchType:
                      description: Exact uses name. Pattern uses pattern.
                      enum:
                      - Exact
                      - Pattern
                      type: string
                    name:
                      description: A domain such as example.com. It matches that name and every name below it.
                      type: string
                    pattern:
                      description: >-
                        A Go regular expression, searched for in the lower-case name without its final
                        dot.
                      type: string
                  required:
                  - filterType
                  - matchType
                  type: object
                type: array
              dryRun:
                description: >-
                  Logs changes without making them. PowerDNS, Webhook and some Builtin providers
                  need the gate for it.
                type: boolean
              extraArgs:
                description: >-
                  More external-dns flags, each as --name or --name=value. Flags that the
                  operator manages are refused.
                items:
                  type: string
                type: array
              intervalSeconds:
                description: "Seconds between syncs. Default: 60."
                format: int32
                maximum: 3600.0
                minimum: 10.0
                type: integer
              logLevel:
                description: "How much external-dns logs. Default: Info."
                enum:
                - Debug
                - Info
                - Warning
                - Error
                type: string
              policy:
                description: "Sync creates, updates and deletes records. UpsertOnly never deletes. CreateOnly never updates or deletes. Default: Sync, stored on create."
                enum:
                - Sync
                - UpsertOnly
                - CreateOnly
                type: string
              provider:
                description: Where the records are kept.
                properties:
                  authentication:
                    description: "Secret reads credentials from a Secret in the operator's namespace. WorkloadIdentity, for AWS, GCP and Azure, uses the pod's ServiceAccount; Azure still needs its configFile. Default: Secret."
                    enum:
                    - Secret
                    - WorkloadIdentity
                    type: string
                  aws:
                    description: Amazon Route 53.
                    properties:
                      assumeRole:
                        description: A role to assume, such as one in the account that holds the zones.
                        properties:
                          arn:
                            description: The role's ARN, such as arn:aws:iam::111122223333:role/dns.
                            type: string
                        required:
                        - arn
                        type: object
                      credentials:
                        default:
                          name: ""
                        description: >-
                          A Secret with the keys aws_access_key_id and aws_secret_access_key, or with a
                          shared credentials file in the key credentials. Leave it out with
                          WorkloadIdentity, or on OpenShift to have credentials minted.
                        properties:
                          keys:
                            additionalProperties:
                              type: string
                            description: "Other names for its keys, as {ours: theirs}. Where keys become variables, only those listed here then do."
                            type: object
                          name:
                            description: The name of a Secret in the operator's namespace.
                            type: string
                        required:
                        - name
                        type: object
                      region:
                        description: "The region for API calls, which also picks the partition. Default: the cluster's on OpenShift, else us-east-1 or the first region of assumeRole's partition."
                        type: string
                      zoneType:
                        description: "Manages only public or only private hosted zones. Default: both."
                        enum:
                        - Public
                        - Private
                        type: string
                    type: object
                  azure:
                    description: Azure DNS and Azure Private DNS.
                    properties:
                      configFile:
                        description: >-
                          A Secret with the key azure.json. Only zones in that file's resourceGroup are
                          found. On OpenShift, leave it out to have credentials minted.
                        properties:
                          keys:
                            additionalProperties:
                              type: string
                            description: "Other names for its keys, as {ours: theirs}. Where keys become variables, only those listed here then do."
                            type: object
                          name:
                            description: The name of a Secret in the operator's namespace.
                            type: string
                        required:
                        - name
                        type: object
                      zoneType:
                        description: "Manages only public or only private zones. Default: both, or for an entry of spec.zones, what its id says."
                        enum:
                        - Public
                        - Private
                        type: string
                    type: object
                  blueCat:
                    description: BlueCat Gateway. It runs on the v0.14 operand.
                    properties:
                      configFile:
                        description: >-
                          A Secret with the key bluecat.json, which holds gatewayHost, gatewayUsername,
                          gatewayPassword, dnsConfiguration, dnsView, rootZone, and dnsDeployType (no-deploy
                          or full-deploy).
                        properties:
                          keys:
                            additionalProperties:
                              type: string
                            description: "Other names for its keys, as {ours: theirs}. Where keys become variables, only those listed here then do."
                            type: object
                          name:
                            description: The name of a Secret in the operator's namespace.
                            type: string
                        required:
                        - name
                        type: object
                    required:
                    - configFile
                    type: object
                  builtin:
                    description: Any other provider in the operand's image.
                    properties:
                      args:
                        description: >-
                          That provider's flags, each as --name or --name=value. Those that hold a secret
                          are refused.
                        items:
                          type: string
                        type: array
                      credentials:
                        description: >-
                          A Secret whose keys all become variables of external-dns, such as
                          EXTERNAL_DNS_PIHOLE_PASSWORD.
                        properties:
                          keys:
                            additionalProperties:
                              type: string
                            description: "Other names for its keys, as {ours: theirs}. Where keys become variables, only those listed here then do."
                            type: object
                          name:
                            description: The name of a Secret in the operator's namespace.
                            type: string
                        required:
                        - name
                        type: object
                      name:
                        description: The value of external-dns's --provider, such as pihole.
                        type: string
                    required:
                    - name
                    type: object
                  cloudflare:
                    description: Cloudflare DNS.
                    properties:
                      credentials:
                        description: >-
                          A Secret with the key apiToken, whose token needs Zone Read and DNS Edit. Or
                          one with an account's global key, in the keys apiKey and apiEmail.
                        properties:
                          keys:
                            additionalProperties:
                              type: string
                            description: "Other names for its keys, as {ours: theirs}. Where keys become variables, only those listed here then do."
                            type: object
                          name:
                            description: The name of a Secret in the operator's namespace.
                            type: string
                        required:
                        - name
                        type: object
                      proxied:
                        description: >-
                          Sends traffic through Cloudflare's proxy, unless an object's annotation says
                          otherwise.
                        type: boolean
                    required:
                    - credentials
                    type: object
                  gcp:
                    description: Google Cloud DNS.
                    properties:
                      credentials:
                        description: >-
                          A Secret with a service account key in gcp-credentials.json. Leave it out with
                          WorkloadIdentity, or on OpenShift to have credentials minted.
                        properties:
                          keys:
                            additionalProperties:
                              type: string
                            description: "Other names for its keys, as {ours: theirs}. Where keys become variables, only those listed here then do."
                            type: object
                          name:
                            description: The name of a Secret in the operator's namespace.
                            type: string
                        required:
                        - name
                        type: object
                      project:
                        description: "The project that holds the zones. Default: the cluster's, on OpenShift or with WorkloadIdentity."
                        type: string
                    type: object
                  infoblox:
                    description: Infoblox. It runs on the v0.14 operand.
                    properties:
                      credentials:
                        description: >-
                          A Secret with the keys EXTERNAL_DNS_INFOBLOX_WAPI_USERNAME and
                          EXTERNAL_DNS_INFOBLOX_WAPI_PASSWORD.
                        properties:
                          keys:
                            additionalProperties:
                              type: string
                            description: "Other names for its keys, as {ours: theirs}. Where keys become variables, only those listed here then do."
                            type: object
                          name:
                            description: The name of a Secret in the operator's namespace.
                            type: string
                        required:
                        - name
                        type: object
                      gridHost:
                        description: The Grid Manager's host name or IP address.
                        type: string
                      maxResults:
                        description: "The most records that one request may return. Default, or 0: the server's limit."
                        format: int64
                        maximum: 10000.0
                        minimum: 0.0
                        type: integer
                      wapiPort:
                        description: The port of its API, usually 443.
                        format: int64
                        type: integer
                      wapiVersion:
                        description: The version of its API, such as 2.12.2.
                        type: string
                    required:
                    - credentials
                    - gridHost
                    - wapiPort
                    - wapiVersion
                    type: object
                  powerDNS:
                    description: PowerDNS Authoritative Server, through its HTTP API.
                    properties:
                      credentials:
                        description: A Secret with the key apiKey.
                        properties:
                          keys:
                            additionalProperties:
                              type: string
                            description: "Other names for its keys, as {ours: theirs}. Where keys become variables, only those listed here then do."
                            type: object
                          name:
                            description: The name of a Secret in the operator's namespace.
                            type: string
                        required:
                        - name
                        type: object
                      server:
                        description: The URL of the API without /api/v1, such as https://pdns.example.com:8081.
                        type: string
                    required:
                    - credentials
                    - server
                    type: object
                  rfc2136:
                    description: Any server with dynamic updates and zone transfer, such as BIND.
                    properties:
                      host:
                        description: The primary server's host name or IP address.
                        type: string
                      port:
                        description: "Its TCP port. Default: 53."
                        format: int64
                        type: integer
                      tsig:
                        description: "The key that signs updates and transfers. Default: they are not signed."
                        properties:
                          algorithm:
                            description: "One of hmac-sha1, hmac-sha224, hmac-sha256, hmac-sha384 and hmac-sha512. Default: hmac-sha256."
                            type: string
                          keyName:
                            description: The key's name on the server.
                            type: string
                          secret:
                            description: >-
                              A Secret with the key tsigSecret, which holds the base64 text from the server's
                              configuration.
                            properties:
                              keys:
                                additionalProperties:
                                  type: string
                                description: "Other names for its keys, as {ours: theirs}. Where keys become variables, only those listed here then do."
                                type: object
                              name:
                                description: The name of a Secret in the operator's namespace.
                                type: string
                            required:
                            - name
                            type: object
                        required:
                        - keyName
                        - secret
                        type: object
                      zones:
                        description: >-
                          The zones to update, by name. The server must allow their transfer. Without an
                          inclusion in spec.domains, only names inside them are published.
                        items:
                          type: string
                        type: array
                    required:
                    - host
                    - zones
                    type: object
                  type:
                    description: The provider. The block of the same name configures it.
                    enum:
                    - AWS
                    - GCP
                    - Azure
                    - BlueCat
                    - Infoblox
                    - Cloudflare
                    - RFC2136
                    - PowerDNS
                    - Webhook
                    - Builtin
                    type: string
                  webhook:
                    description: An out-of-tree provider, run as a sidecar.
                    properties:
                      args:
                        description: Its arguments.
                        items:
                          type: string
                        type: array
                      credentials:
                        description: A Secret whose keys all become variables of the provider.
                        properties:
                          keys:
                            additionalProperties:
                              type: string
                            description: "Other names for its keys, as {ours: theirs}. Where keys become variables, only those listed here then do."
                            type: object
                          name:
                            description: The name of a Secret in the operator's namespace.
                            type: string
                        required:
                        - name
                        type: object
                      env:
                        description: >-
                          Its environment. spec.domains is not passed on, so give the provider its own
                          filter here.
                        items:
                          description: An environment variable.
                          properties:
                            name:
                              description: Its name.
                              type: string
                            value:
                              description: "Its value, taken literally: $(NAME) is not expanded."
                              type: string
                            valueFrom:
                              description: Where else its value comes from. A change there does not restart the pod.
                              properties:
                                configMapKeyRef:
                                  description: A key of a ConfigMap in the operator's namespace.
                                  properties:
                                    key:
                                      description: The key in it.
                                      type: string
                                    name:
                                      description: The object's name.
                                      type: string
                                    optional:
                                      description: Lets the pod start without it.
                                      type: boolean
                                  required:
                                  - key
                                  - name
                                  type: object
                                fieldRef:
                                  description: A field of the pod.
                                  properties:
                                    fieldPath:
                                      description: A path such as metadata.name or status.podIP.
                                      type: string
                                  required:
                                  - fieldPath
                                  type: object
                                secretKeyRef:
                                  description: A key of a Secret in the operator's namespace.
                                  properties:
                                    key:
                                      description: The key in it.
                                      type: string
                                    name:
                                      description: The object's name.
                                      type: string
                                    optional:
                                      description: Lets the pod start without it.
                                      type: boolean
                                  required:
                                  - key
                                  - name
                                  type: object
                              type: object
                          required:
                          - name
                          type: object
                        type: array
                      image:
                        description: >-
                          The provider's image. It must serve the webhook API on localhost, and run as
                          any user with a read-only root file system; /tmp is writable.
                        type: string
                      livenessProbe:
                        description: Restarts it when it fails, once it has started.
                        properties:
                          exec:
                            description: A command that must succeed in the container.
                            properties:
                              command:
                                description: The program and its arguments.
                                items:
                                  type: string
                                type: array
                            required:
                            - command
                            type: object
                          failureThreshold:
                            description: The failures in a row that count.
                            format: int32
                            maximum: 3600.0
                            minimum: 1.0
                            type: integer
                          httpGet:
                            description: A request that must succeed.
                            properties:
                              path:
                                description: Its path, such as /healthz.
                                type: string
                              port:
                                description: The number of a port that is open on the pod's address, usually 8080.
                                format: int32
                                maximum: 65535.0
                                minimum: 1.0
                                type: integer
                              scheme:
                                description: "Default: HTTP."
                                enum:
                                - HTTP
                                - HTTPS
                                type: string
                            required:
                            - port
                            type: object
                          initialDelaySeconds:
                            description: Seconds before the first probe.
                            format: int32
                            maximum: 3600.0
                            minimum: 0.0
                            type: integer
                          periodSeconds:
                            description: Seconds between probes.
                            format: int32
                            maximum: 3600.0
                            minimum: 1.0
                            type: integer
                          successThreshold:
                            description: The successes in a row that count.
                            format: int32
                            maximum: 3600.0
                            minimum: 1.0
                            type: integer
                          tcpSocket:
                            description: A port that must be open.
                            properties:
                              port:
                                description: The number of a port that is open on the pod's address.
                                format: int32
                                maximum: 65535.0
                                minimum: 1.0
                                type: integer
                            required:
                            - port
                            type: object
                          timeoutSeconds:
                            description: Seconds that one may take.
                            format: int32
                            maximum: 3600.0
                            minimum: 1.0
                            type: integer
                        type: object
                      port:
                        description: "The port of its webhook API. With this or a probe, external-dns starts only once that port is open. Default: 8888, stored on create."
                        format: int32
                        maximum: 65535.0
                        minimum: 1.0
                        type: integer
                      readinessProbe:
                        description: Tells when the pod is ready.
                        properties:
                          exec:
                            description: A command that must succeed in the container.
                            properties:
                              command:
                                description: The program and its arguments.
                                items:
                                  type: string
                                type: array
                            required:
                            - command
                            type: object
                          failureThreshold:
                            description: The failures in a row that count.
                            format: int32
                            maximum: 3600.0
                            minimum: 1.0
                            type: integer
                          httpGet:
                            description: A request that must succeed.
                            properties:
                              path:
                                description: Its path, such as /healthz.
                                type: string
                              port:
                                description: The number of a port that is open on the pod's address, usually 8080.
                                format: int32
                                maximum: 65535.0
                                minimum: 1.0
                                type: integer
                              scheme:
                                description: "Default: HTTP."
                                enum:
                                - HTTP
                                - HTTPS
                                type: string
                            required:
                            - port
                            type: object
                          initialDelaySeconds:
                            description: Seconds before the first probe.
                            format: int32
                            maximum: 3600.0
                            minimum: 0.0
                            type: integer
                          periodSeconds:
                            description: Seconds between probes.
                            format: int32
                            maximum: 3600.0
                            minimum: 1.0
                            type: integer
                          successThreshold:
                            description: The successes in a row that count.
                            format: int32
                            maximum: 3600.0
                            minimum: 1.0
                            type: integer
                          tcpSocket:
                            description: A port that must be open.
                            properties:
                              port:
                                description: The number of a port that is open on the pod's address.
                                format: int32
                                maximum: 65535.0
                                minimum: 1.0
                                type: integer
                            required:
                            - port
                            type: object
                          timeoutSeconds:
                            description: Seconds that one may take.
                            format: int32
                            maximum: 3600.0
                            minimum: 1.0
                            type: integer
                        type: object
                      resources:
                        description: "Its requests and limits. Default: spec.workload.resources."
                        properties:
                          limits:
                            additionalProperties:
                              description: "Quantity is a fixed-point representation of a number. It provides convenient marshaling/unmarshaling in JSON and YAML, in addition to String() and AsInt64() accessors. The serialization format is: ``` <quantity> ::= <signedNumber><suffix> (Note that <suffix> may be empty, from the \"\" case in <decimalSI>.) <digit> ::= 0 | 1 | ... | 9 <digits> ::= <digit> | <digit><digits> <number> ::= <digits> | <digits>.<digits> | <digits>. | .<digits> <sign> ::= \"+\" | \"-\" <signedNumber> ::= <number> | <sign><number> <suffix> ::= <binarySI> | <decimalExponent> | <decimalSI> <binarySI> ::= Ki | Mi | Gi | Ti | Pi | Ei (International System of units; See: http://physics.nist.gov/cuu/Units/binary.html) <decimalSI> ::= m | \"\" | k | M | G | T | P | E (Note that 1024 = 1Ki but 1000 = 1k; I didn't choose the capitalization.) <decimalExponent> ::= \"e\" <signedNumber> | \"E\" <signedNumber> ``` No matter which of the three exponent forms is used, no quantity may represent a number greater than 2^63-1 in magnitude, nor may it have more than 3 decimal places. Numbers larger or more precise will be capped or rounded up. (E.g.: 0.1m will rounded up to 1m.) This may be extended in the future if we require larger or smaller quantities. When a Quantity is parsed from a string, it will remember the type of suffix it had, and will use the same type again when it is serialized. Before serializing, Quantity will be put in \"canonical form\". This means that Exponent/suffix will be adjusted up or down (with a corresponding increase or decrease in Mantissa) such that: - No precision is lost - No fractional digits will be emitted - The exponent (or suffix) is as large as possible. The sign will be omitted unless the number is negative. Examples: - 1.5 will be serialized as \"1500m\" - 1.5Gi will be serialized as \"1536Mi\" Note that the quantity will NEVER be internally represented by a floating point number. That is the whole point of this exercise. Non-canonical values will still parse as long as they are well formed, but will be re-emitted in their canonical form. (So always use canonical form, or don't diff.) This format is intended to make it difficult to use these numbers without writing some sort of special handling code in the hopes that that will cause implementors to also use a fixed point implementation."
                              x-kubernetes-int-or-string: true
                            description: The most that may be used.
                            type: object
                          requests:
                            additionalProperties:
                              description: "Quantity is a fixed-point representation of a number. It provides convenient marshaling/unmarshaling in JSON and YAML, in addition to String() and AsInt64() accessors. The serialization format is: ``` <quantity> ::= <signedNumber><suffix> (Note that <suffix> may be empty, from the \"\" case in <decimalSI>.) <digit> ::= 0 | 1 | ... | 9 <digits> ::= <digit> | <digit><digits> <number> ::= <digits> | <digits>.<digits> | <digits>. | .<digits> <sign> ::= \"+\" | \"-\" <signedNumber> ::= <number> | <sign><number> <suffix> ::= <binarySI> | <decimalExponent> | <decimalSI> <binarySI> ::= Ki | Mi | Gi | Ti | Pi | Ei (International System of units; See: http://physics.nist.gov/cuu/Units/binary.html) <decimalSI> ::= m | \"\" | k | M | G | T | P | E (Note that 1024 = 1Ki but 1000 = 1k; I didn't choose the capitalization.) <decimalExponent> ::= \"e\" <signedNumber> | \"E\" <signedNumber> ``` No matter which of the three exponent forms is used, no quantity may represent a number greater than 2^63-1 in magnitude, nor may it have more than 3 decimal places. Numbers larger or more precise will be capped or rounded up. (E.g.: 0.1m will rounded up to 1m.) This may be extended in the future if we require larger or smaller quantities. When a Quantity is parsed from a string, it will remember the type of suffix it had, and will use the same type again when it is serialized. Before serializing, Quantity will be put in \"canonical form\". This means that Exponent/suffix will be adjusted up or down (with a corresponding increase or decrease in Mantissa) such that: - No precision is lost - No fractional digits will be emitted - The exponent (or suffix) is as large as possible. The sign will be omitted unless the number is negative. Examples: - 1.5 will be serialized as \"1500m\" - 1.5Gi will be serialized as \"1536Mi\" Note that the quantity will NEVER be internally represented by a floating point number. That is the whole point of this exercise. Non-canonical values will still parse as long as they are well formed, but will be re-emitted in their canonical form. (So always use canonical form, or don't diff.) This format is intended to make it difficult to use these numbers without writing some sort of special handling code in the hopes that that will cause implementors to also use a fixed point implementation."
                              x-kubernetes-int-or-string: true
                            description: "What is reserved: cpu, memory or ephemeral-storage."
                            type: object
                        type: object
                      volumeMounts:
                        description: Where it finds the volumes of spec.workload.volumes.
                        items:
                          properties:
                            mountPath:
                              description: Where it appears in the container.
                              type: string
                            name:
                              description: The name of an entry of spec.workload.volumes.
                              type: string
                            readOnly:
                              description: Forbids writing, which only an emptyDir allows anyway.
                              type: boolean
                            subPath:
                              description: "The part of the volume to mount. Default: all."
                              type: string
                          required:
                          - mountPath
                          - name
                          type: object
                        type: array
                    required:
                    - image
                    type: object
                required:
                - type
                type: object
              recordTypes:
                description: "The types of record to manage, of A, AAAA, CNAME, TXT, SRV, NS, PTR, MX, NAPTR and DNAME. Records of a type that is taken out stay in DNS. Default: A, AAAA and CNAME."
                items:
                  type: string
                type: array
              registry:
                description: >-
                  How records are marked as this resource's own. A change rewrites or orphans
                  their ownership, so it must be confirmed with the annotation
                  externaldns.olm.openshift.io/confirm.
                properties:
                  encryption:
                    description: >-
                      Encrypts ownership records, which otherwise show the owner id and the name of
                      each source object.
                    properties:
                      secret:
                        description: >-
                          A Secret with the key aesKey, which holds 32 bytes, or for the v0.22 operand
                          their base64 text.
                        properties:
                          keys:
                            additionalProperties:
                              type: string
                            description: "Other names for its keys, as {ours: theirs}. Where keys become variables, only those listed here then do."
                            type: object
                          name:
                            description: The name of a Secret in the operator's namespace.
                            type: string
                        required:
                        - name
                        type: object
                    required:
                    - secret
                    type: object
                  ownerID:
                    description: "The id written into ownership records. Two instances with one id over one zone delete each other's records. Default: external-dns-NAME, or external-dns-NAME_CLUSTER when the operator has a cluster name; stored on create."
                    type: string
                  txtPrefix:
                    description: "What is put before a record's name to name its ownership record. Default: external-dns-, or none with txtSuffix; stored on create."
                    type: string
                  txtSuffix:
                    description: >-
                      What is put after the first label of a record's name to name its ownership
                      record, in place of txtPrefix.
                    type: string
                  type:
                    description: "Where ownership is kept: in TXT records, in a DynamoDB table, or in AWS Cloud Map (AWSSD, for the Builtin provider aws-sd). With None, every record counts as this resource's own. Default: TXT."
                    enum:
                    - TXT
                    - DynamoDB
                    - AWSSD
                    - None
                    type: string
                  wildcardReplacement:
                    description: "What stands for the * of a wildcard in the name of its ownership record. Default: any for Azure, else none."
                    type: string
                type: object
              safety:
                description: >-
                  Tunes the gate, which delays deletions, holds suspicious changes for approval,
                  and keeps a journal to undo from. Every resource has the gate, except under the
                  registries DynamoDB and AWSSD.
                properties:
                  deletionDelaySeconds:
                    description: "Seconds that a deletion waits, in case its object comes back. Default: 120."
                    format: int32
                    maximum: 86400.0
                    minimum: 0.0
                    type: integer
                  enabled:
                    description: "With false, external-dns writes to DNS by itself, with no delay, hold or journal. A change to false must be confirmed with the annotation externaldns.olm.openshift.io/confirm. Default: true."
                    type: boolean
                  maxDeletions:
                    description: "The most deletions in an hour without approval: a count, or a share of the records owned, which always allows 3. With 0, every deletion needs approval. Default: 30%."
                    x-kubernetes-int-or-string: true
                  maxUpdates:
                    description: "The same for changed records. Default: no limit."
                    x-kubernetes-int-or-string: true
                  protect:
                    description: >-
                      Names that are never deleted or changed without approval. "*.example.com"
                      stands for every name below example.com.
                    items:
                      type: string
                    maxItems: 200
                    type: array
                  purge:
                    description: >-
                      Deletes every record that this resource owns, except protected ones. It must be
                      confirmed with the annotation externaldns.olm.openshift.io/confirm. The
                      condition Purged tells when it is done.
                    type: boolean
                  transient:
                    description: >-
                      Names that come and go, such as those of previews, written as in protect. Their
                      deletions count toward no limit.
                    items:
                      type: string
                    maxItems: 200
                    type: array
                type: object
              sharing:
                description: >-
                  Names that this resource answers together with others, such as those of other
                  clusters. It needs the gate.
                properties:
                  drain:
                    description: Withdraws this resource's addresses from those names, unless they are the last.
                    type: boolean
                  names:
                    description: >-
                      Names that answer with the addresses of every resource that lists them, written
                      as in safety.protect.
                    items:
                      type: string
                    maxItems: 200
                    type: array
                type: object
              source:
                description: The objects that records are made from.
                properties:
                  additionalTypes:
                    description: >-
                      More kinds for the same external-dns to read. They share its namespaces,
                      filters and templates.
                    items:
                      enum:
                      - OpenShiftRoute
                      - Service
                      - CRD
                      - Ingress
                      - GatewayHTTPRoute
                      - GatewayGRPCRoute
                      - GatewayTLSRoute
                      - GatewayTCPRoute
                      - GatewayUDPRoute
                      - IstioGateway
                      - IstioVirtualService
                      - TraefikProxy
                      - ContourHTTPProxy
                      - KongTCPIngress
                      - AmbassadorHost
                      - GlooProxy
                      - SkipperRouteGroup
                      - F5VirtualServer
                      - F5TransportServer
                      - Node
                      - Pod
                      type: string
                    type: array
                  annotationFilter:
                    description: Reads only objects with these annotations.
                    properties:
                      matchExpressions:
                        description: >-
                          matchExpressions is a list of label selector requirements. The requirements are
                          ANDed.
                        items:
                          description: >-
                            A label selector requirement is a selector that contains values, a key, and an
                            operator that relates the key and values.
                          properties:
                            key:
                              description: key is the label key that the selector applies to.
                              type: string
                            operator:
                              description: >-
                                operator represents a key's relationship to a set of values. Valid operators
                                are In, NotIn, Exists and DoesNotExist.
                              type: string
                            values:
                              description: >-
                                values is an array of string values. If the operator is In or NotIn, the values
                                array must be non-empty. If the operator is Exists or DoesNotExist, the values
                                array must be empty. This array is replaced during a strategic merge patch.
                              items:
                                type: string
                              type: array
                          required:
                          - key
                          - operator
                          type: object
                        type: array
                      matchLabels:
                        additionalProperties:
                          type: string
                        description: >-
                          matchLabels is a map of {key,value} pairs. A single {key,value} in the
                          matchLabels map is equivalent to an element of matchExpressions, whose key field is
                          "key", the operator is "In", and the values array contains only "value". The
                          requirements are ANDed.
                        type: object
                    type: object
                  annotationPrefix:
                    description: "How external-dns's annotations begin. A change must be confirmed, and needs the v0.22 operand. Default: external-dns.alpha.kubernetes.io/, stored on create."
                    type: string
                  annotationPrefixAliases:
                    description: >-
                      Other prefixes that are read as annotationPrefix, which wins where an object
                      has an annotation under both. Among these, an earlier one wins.
                    items:
                      type: string
                    maxItems: 10
                    type: array
                  fqdnTemplate:
                    description: >-
                      Go templates that name an object which has no host name of its own, such as
                      {{.Name}}.example.com. Required for Services unless hostnameAnnotation is Allow.
                    items:
                      type: string
                    type: array
                  gateway:
                    description: Options for Gateway API routes, Istio and Ambassador.
                    properties:
                      namespaces:
                        description: "The namespaces where Gateways are read, within the operator's list. For Istio and Ambassador, so are the Services and Ingresses that give the addresses. A route whose Gateway is elsewhere is not published. Default: the namespaces where routes are read."
                        items:
                          type: string
                        type: array
                    type: object
                  hostnameAnnotation:
                    default: Ignore
                    description: >-
                      Whether an object may choose its own name with the hostname annotation. The
                      target and ttl annotations are read either way.
                    enum:
                    - Ignore
                    - Allow
                    type: string
                  ingress:
                    description: Options for Ingresses.
                    properties:
                      classes:
                        description: "Publishes only Ingresses of these classes. Default: every class."
                        items:
                          type: string
                        type: array
                    type: object
                  labelFilter:
                    description: Reads only objects with these labels.
                    properties:
                      matchExpressions:
                        description: >-
                          matchExpressions is a list of label selector requirements. The requirements are
                          ANDed.
                        items:
                          description: >-
                            A label selector requirement is a selector that contains values, a key, and an
                            operator that relates the key and values.
                          properties:
                            key:
                              description: key is the label key that the selector applies to.
                              type: string
                            operator:
                              description: >-
                                operator represents a key's relationship to a set of values. Valid operators
                                are In, NotIn, Exists and DoesNotExist.
                              type: string
                            values:
                              description: >-
                                values is an array of string values. If the operator is In or NotIn, the values
                                array must be non-empty. If the operator is Exists or DoesNotExist, the values
                                array must be empty. This array is replaced during a strategic merge patch.
                              items:
                                type: string
                              type: array
                          required:
                          - key
                          - operator
                          type: object
                        type: array
                      matchLabels:
                        additionalProperties:
                          type: string
                        description: >-
                          matchLabels is a map of {key,value} pairs. A single {key,value} in the
                          matchLabels map is equivalent to an element of matchExpressions, whose key field is
                          "key", the operator is "In", and the values array contains only "value". The
                          requirements are ANDed.
                        type: object
                    type: object
                    x-kubernetes-map-type: atomic
                  namespaceSelector:
                    description: >-
                      Chooses namespaces by label, within the operator's list and within namespaces.
                      The empty selector {} chooses every namespace that the operator manages.
                    properties:
                      matchExpressions:
                        description: >-
                          matchExpressions is a list of label selector requirements. The requirements are
                          ANDed.
                        items:
                          description: >-
                            A label selector requirement is a selector that contains values, a key, and an
                            operator that relates the key and values.
                          properties:
                            key:
                              description: key is the label key that the selector applies to.
                              type: string
                            operator:
                              description: >-
                                operator represents a key's relationship to a set of values. Valid operators
                                are In, NotIn, Exists and DoesNotExist.
                              type: string
                            values:
                              description: >-
                                values is an array of string values. If the operator is In or NotIn, the values
                                array must be non-empty. If the operator is Exists or DoesNotExist, the values
                                array must be empty. This array is replaced during a strategic merge patch.
                              items:
                                type: string
                              type: array
                          required:
                          - key
                          - operator
                          type: object
                        type: array
                      matchLabels:
                        additionalProperties:
                          type: string
                        description: >-
                          matchLabels is a map of {key,value} pairs. A single {key,value} in the
                          matchLabels map is equivalent to an element of matchExpressions, whose key field is
                          "key", the operator is "In", and the values array contains only "value". The
                          requirements are ANDed.
                        type: object
                    type: object
                  namespaces:
                    description: "The namespaces to read, at most 500. Under the policy Sync, one that is removed loses its records. Default: all, or the operator's own list if it has one, stored on create."
                    items:
                      type: string
                    type: array
                  openshiftRouteOptions:
                    description: Options for OpenShift Routes.
                    properties:
                      routerName:
                        description: >-
                          The IngressController whose Routes are published, such as default. A name that
                          admits no Route deletes every record. Without it, each Route's first admitting
                          router is used.
                        type: string
                    required:
                    - routerName
                    type: object
                  service:
                    description: >-
                      Options for Services. Without it, headless, NodePort and ExternalName Services
                      are published too.
                    properties:
                      headlessOnly:
                        description: Of ClusterIP Services, publishes only the headless ones.
                        type: boolean
                      serviceType:
                        default:
                        - LoadBalancer
                        description: "The types to publish: LoadBalancer, ClusterIP, NodePort or ExternalName."
                        items:
                          type: string
                        minItems: 1
                        type: array
                    type: object
                  traefik:
                    description: Options for Traefik's routes.
                    properties:
                      apiGroups:
                        description: The API groups to read. Without these options, it is traefik.io alone.
                        items:
                          enum:
                          - traefik.io
                          - traefik.containo.us
                          type: string
                        minItems: 1
                        type: array
                    required:
                    - apiGroups
                    type: object
                  type:
                    description: The kind of object. CRD means DNSEndpoint.
                    enum:
                    - OpenShiftRoute
                    - Service
                    - CRD
                    - Ingress
                    - GatewayHTTPRoute
                    - GatewayGRPCRoute
                    - GatewayTLSRoute
                    - GatewayTCPRoute
                    - GatewayUDPRoute
                    - IstioGateway
                    - IstioVirtualService
                    - TraefikProxy
                    - ContourHTTPProxy
                    - KongTCPIngress
                    - AmbassadorHost
                    - GlooProxy
                    - SkipperRouteGroup
                    - F5VirtualServer
                    - F5TransportServer
                    - Node
                    - Pod
                    type: string
                required:
                - type
                type: object
              suspend:
                description: Stops external-dns. Its records stay.
                type: boolean
              tenants:
                description: "Which namespaces may publish which names. The longest matching domain decides whose a name is, and a namespace in no entry publishes nothing. It needs the gate. Default: every namespace may publish every name."
                items:
                  description: Some namespaces, and the domains that they may publish in.
                  properties:
                    domains:
                      description: >-
                        Each covers its own name and every name below it. {namespace} stands for the
                        namespace's name.
                      items:
                        type: string
                      maxItems: 100
                      type: array
                    maxDeletions:
                      description: "The most deletions of this entry's names in an hour without approval. Default: that of safety."
                      x-kubernetes-int-or-string: true
                    namespaceSelector:
                      description: The namespaces, by label. With namespaces too, it chooses among those.
                      properties:
                        matchExpressions:
                          description: >-
                            matchExpressions is a list of label selector requirements. The requirements are
                            ANDed.
                          items:
                            description: >-
                              A label selector requirement is a selector that contains values, a key, and an
                              operator that relates the key and values.
                            properties:
                              key:
                                description: key is the label key that the selector applies to.
                                type: string
                              operator:
                                description: >-
                                  operator represents a key's relationship to a set of values. Valid operators
                                  are In, NotIn, Exists and DoesNotExist.
                                type: string
                              values:
                                description: >-
                                  values is an array of string values. If the operator is In or NotIn, the values
                                  array must be non-empty. If the operator is Exists or DoesNotExist, the values
                                  array must be empty. This array is replaced during a strategic merge patch.
                                items:
                                  type: string
                                type: array
                            required:
                            - key
                            - operator
                            type: object
                          type: array
                        matchLabels:
                          additionalProperties:
                            type: string
                          description: >-
                            matchLabels is a map of {key,value} pairs. A single {key,value} in the
                            matchLabels map is equivalent to an element of matchExpressions, whose key field is
                            "key", the operator is "In", and the values array contains only "value". The
                            requirements are ANDed.
                          type: object
                      type: object
                    namespaces:
                      description: The namespaces, by name.
                      items:
                        type: string
                      type: array
                  required:
                  - domains
                  type: object
                maxItems: 500
                type: array
              workload:
                description: Settings of the pod that runs external-dns.
                properties:
                  affinity:
                    description: The pod's affinity.
                    properties:
                      nodeAffinity:
                        description: Describes node affinity scheduling rules for the pod.
                        properties:
                          preferredDuringSchedulingIgnoredDuringExecution:
                            description: >-
                              The scheduler will prefer to schedule pods to nodes that satisfy the affinity
                              expressions specified by this field, but it may choose a node that violates one or
                              more of the expressions.
                            items:
                              description: >-
                                An empty preferred scheduling term matches all objects with implicit weight 0
                                (i.e.
                              properties:
                                preference:
                                  description: A node selector term, associated with the corresponding weight.
                                  properties:
                                    matchExpressions:
                                      description: A list of node selector requirements by node's labels.
                                      items:
                                        description: >-
                                          A node selector requirement is a selector that contains values, a key, and an
                                          operator that relates the key and values.
                                        properties:
                                          key:
                                            description: The label key that the selector applies to.
                                            type: string
                                          operator:
                                            description: Represents a key's relationship to a set of values.
                                            type: string
                                          values:
                                            description: An array of string values.
                                            items:
                                              type: string
                                            type: array
                                        required:
                                        - key
                                        - operator
                                        type: object
                                      type: array
                                    matchFields:
                                      description: A list of node selector requirements by node's fields.
                                      items:
                                        description: >-
                                          A node selector requirement is a selector that contains values, a key, and an
                                          operator that relates the key and values.
                                        properties:
                                          key:
                                            description: The label key that the selector applies to.
                                            type: string
                                          operator:
                                            description: Represents a key's relationship to a set of values.
                                            type: string
                                          values:
                                            description: An array of string values.
                                            items:
                                              type: string
                                            type: array
                                        required:
                                        - key
                                        - operator
                                        type: object
                                      type: array
                                  type: object
                                weight:
                                  description: >-
                                    Weight associated with matching the corresponding nodeSelectorTerm, in the
                                    range 1-100.
                                  format: int32
                                  type: integer
                              required:
                              - preference
                              - weight
                              type: object
                            type: array
                          requiredDuringSchedulingIgnoredDuringExecution:
                            description: >-
                              If the affinity requirements specified by this field are not met at scheduling
                              time, the pod will not be scheduled onto the node.
                            properties:
                              nodeSelectorTerms:
                                description: Required.
                                items:
                                  description: A null or empty node selector term matches no objects.
                                  properties:
                                    matchExpressions:
                                      description: A list of node selector requirements by node's labels.
                                      items:
                                        description: >-
                                          A node selector requirement is a selector that contains values, a key, and an
                                          operator that relates the key and values.
                                        properties:
                                          key:
                                            description: The label key that the selector applies to.
                                            type: string
                                          operator:
                                            description: Represents a key's relationship to a set of values.
                                            type: string
                                          values:
                                            description: An array of string values.
                                            items:
                                              type: string
                                            type: array
                                        required:
                                        - key
                                        - operator
                                        type: object
                                      type: array
                                    matchFields:
                                      description: A list of node selector requirements by node's fields.
                                      items:
                                        description: >-
                                          A node selector requirement is a selector that contains values, a key, and an
                                          operator that relates the key and values.
                                        properties:
                                          key:
                                            description: The label key that the selector applies to.
                                            type: string
                                          operator:
                                            description: Represents a key's relationship to a set of values.
                                            type: string
                                          values:
                                            description: An array of string values.
                                            items:
                                              type: string
                                            type: array
                                        required:
                                        - key
                                        - operator
                                        type: object
                                      type: array
                                  type: object
                                type: array
                            required:
                            - nodeSelectorTerms
                            type: object
                        type: object
                      podAffinity:
                        description: Describes pod affinity scheduling rules (e.g.
                        properties:
                          preferredDuringSchedulingIgnoredDuringExecution:
                            description: >-
                              The scheduler will prefer to schedule pods to nodes that satisfy the affinity
                              expressions specified by this field, but it may choose a node that violates one or
                              more of the expressions.
                            items:
                              description: >-
                                The weights of all of the matched WeightedPodAffinityTerm fields are added
                                per-node to find the most preferred node(s)
                              properties:
                                podAffinityTerm:
                                  description: Required.
                                  properties:
                                    labelSelector:
                                      description: A label query over a set of resources, in this case pods.
                                      properties:
                                        matchExpressions:
                                          description: matchExpressions is a list of label selector requirements.
                                          items:
                                            description: >-
                                              A label selector requirement is a selector that contains values, a key, and an
                                              operator that relates the key and values.
                                            properties:
                                              key:
                                                description: key is the label key that the selector applies to.
                                                type: string
                                              operator:
                                                description: operator represents a key's relationship to a set of values.
                                                type: string
                                              values:
                                                description: values is an array of string values.
                                                items:
                                                  type: string
                                                type: array
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                        matchLabels:
                                          additionalProperties:
                                            type: string
                                          description: matchLabels is a map of {key,value} pairs.
                                          type: object
                                      type: object
                                    matchLabelKeys:
                                      description: >-
                                        MatchLabelKeys is a set of pod label keys to select which pods will be taken
                                        into consideration.
                                      items:
                                        type: string
                                      type: array
                                    mismatchLabelKeys:
                                      description: >-
                                        MismatchLabelKeys is a set of pod label keys to select which pods will be taken
                                        into consideration.
                                      items:
                                        type: string
                                      type: array
                                    namespaceSelector:
                                      description: A label query over the set of namespaces that the term applies to.
                                      properties:
                                        matchExpressions:
                                          description: matchExpressions is a list of label selector requirements.
                                          items:
                                            description: >-
                                              A label selector requirement is a selector that contains values, a key, and an
                                              operator that relates the key and values.
                                            properties:
                                              key:
                                                description: key is the label key that the selector applies to.
                                                type: string
                                              operator:
                                                description: operator represents a key's relationship to a set of values.
                                                type: string
                                              values:
                                                description: values is an array of string values.
                                                items:
                                                  type: string
                                                type: array
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                        matchLabels:
                                          additionalProperties:
                                            type: string
                                          description: matchLabels is a map of {key,value} pairs.
                                          type: object
                                      type: object
                                    namespaces:
                                      description: namespaces specifies a static list of namespace names that the term applies to.
                                      items:
                                        type: string
                                      type: array
                                    topologyKey:
                                      description: >-
                                        This pod should be co-located (affinity) or not co-located (anti-affinity) with
                                        the pods matching the labelSelector in the specified namespaces, where
                                        co-located is defined as running on a node whose value of the label with key topologyKey
                                        matches that of any node on which any of the selected pods is running.
                                      type: string
                                  required:
                                  - topologyKey
                                  type: object
                                weight:
                                  description: >-
                                    weight associated with matching the corresponding podAffinityTerm, in the range
                                    1-100.
                                  format: int32
                                  type: integer
                              required:
                              - podAffinityTerm
                              - weight
                              type: object
                            type: array
                          requiredDuringSchedulingIgnoredDuringExecution:
                            description: >-
                              If the affinity requirements specified by this field are not met at scheduling
                              time, the pod will not be scheduled onto the node.
                            items:
                              description: >-
                                Defines a set of pods (namely those matching the labelSelector relative to the
                                given namespace(s)) that this pod should be co-located (affinity) or not
                                co-located (anti-affinity) with, where co-located is defined as running on a node whose
                                value of the label with key <topologyKey> matches that of any node on which a pod
                                of the set of pods is running
                              properties:
                                labelSelector:
                                  description: A label query over a set of resources, in this case pods.
                                  properties:
                                    matchExpressions:
                                      description: matchExpressions is a list of label selector requirements.
                                      items:
                                        description: >-
                                          A label selector requirement is a selector that contains values, a key, and an
                                          operator that relates the key and values.
                                        properties:
                                          key:
                                            description: key is the label key that the selector applies to.
                                            type: string
                                          operator:
                                            description: operator represents a key's relationship to a set of values.
                                            type: string
                                          values:
                                            description: values is an array of string values.
                                            items:
                                              type: string
                                            type: array
                                        required:
                                        - key
                                        - operator
                                        type: object
                                      type: array
                                    matchLabels:
                                      additionalProperties:
                                        type: string
                                      description: matchLabels is a map of {key,value} pairs.
                                      type: object
                                  type: object
                                matchLabelKeys:
                                  description: >-
                                    MatchLabelKeys is a set of pod label keys to select which pods will be taken
                                    into consideration.
                                  items:
                                    type: string
                                  type: array
                                mismatchLabelKeys:
                                  description: >-
                                    MismatchLabelKeys is a set of pod label keys to select which pods will be taken
                                    into consideration.
                                  items:
                                    type: string
                                  type: array
                                namespaceSelector:
                                  description: A label query over the set of namespaces that the term applies to.
                                  properties:
                                    matchExpressions:
                                      description: matchExpressions is a list of label selector requirements.
                                      items:
                                        description: >-
                                          A label selector requirement is a selector that contains values, a key, and an
                                          operator that relates the key and values.
                                        properties:
                                          key:
                                            description: key is the label key that the selector applies to.
                                            type: string
                                          operator:
                                            description: operator represents a key's relationship to a set of values.
                                            type: string
                                          values:
                                            description: values is an array of string values.
                                            items:
                                              type: string
                                            type: array
                                        required:
                                        - key
                                        - operator
                                        type: object
                                      type: array
                                    matchLabels:
                                      additionalProperties:
                                        type: string
                                      description: matchLabels is a map of {key,value} pairs.
                                      type: object
                                  type: object
                                namespaces:
                                  description: namespaces specifies a static list of namespace names that the term applies to.
                                  items:
                                    type: string
                                  type: array
                                topologyKey:
                                  description: >-
                                    This pod should be co-located (affinity) or not co-located (anti-affinity) with
                                    the pods matching the labelSelector in the specified namespaces, where
                                    co-located is defined as running on a node whose value of the label with key topologyKey
                                    matches that of any node on which any of the selected pods is running.
                                  type: string
                              required:
                              - topologyKey
                              type: object
                            type: array
                        type: object
                      podAntiAffinity:
                        description: Describes pod anti-affinity scheduling rules (e.g.
                        properties:
                          preferredDuringSchedulingIgnoredDuringExecution:
                            description: >-
                              The scheduler will prefer to schedule pods to nodes that satisfy the
                              anti-affinity expressions specified by this field, but it may choose a node that violates
                              one or more of the expressions.
                            items:
                              description: >-
                                The weights of all of the matched WeightedPodAffinityTerm fields are added
                                per-node to find the most preferred node(s)
                              properties:
                                podAffinityTerm:
                                  description: Required.
                                  properties:
                                    labelSelector:
                                      description: A label query over a set of resources, in this case pods.
                                      properties:
                                        matchExpressions:
                                          description: matchExpressions is a list of label selector requirements.
                                          items:
                                            description: >-
                                              A label selector requirement is a selector that contains values, a key, and an
                                              operator that relates the key and values.
                                            properties:
                                              key:
                                                description: key is the label key that the selector applies to.
                                                type: string
                                              operator:
                                                description: operator represents a key's relationship to a set of values.
                                                type: string
                                              values:
                                                description: values is an array of string values.
                                                items:
                                                  type: string
                                                type: array
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                        matchLabels:
                                          additionalProperties:
                                            type: string
                                          description: matchLabels is a map of {key,value} pairs.
                                          type: object
                                      type: object
                                    matchLabelKeys:
                                      description: >-
                                        MatchLabelKeys is a set of pod label keys to select which pods will be taken
                                        into consideration.
                                      items:
                                        type: string
                                      type: array
                                    mismatchLabelKeys:
                                      description: >-
                                        MismatchLabelKeys is a set of pod label keys to select which pods will be taken
                                        into consideration.
                                      items:
                                        type: string
                                      type: array
                                    namespaceSelector:
                                      description: A label query over the set of namespaces that the term applies to.
                                      properties:
                                        matchExpressions:
                                          description: matchExpressions is a list of label selector requirements.
                                          items:
                                            description: >-
                                              A label selector requirement is a selector that contains values, a key, and an
                                              operator that relates the key and values.
                                            properties:
                                              key:
                                                description: key is the label key that the selector applies to.
                                                type: string
                                              operator:
                                                description: operator represents a key's relationship to a set of values.
                                                type: string
                                              values:
                                                description: values is an array of string values.
                                                items:
                                                  type: string
                                                type: array
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                        matchLabels:
                                          additionalProperties:
                                            type: string
                                          description: matchLabels is a map of {key,value} pairs.
                                          type: object
                                      type: object
                                    namespaces:
                                      description: namespaces specifies a static list of namespace names that the term applies to.
                                      items:
                                        type: string
                                      type: array
                                    topologyKey:
                                      description: >-
                                        This pod should be co-located (affinity) or not co-located (anti-affinity) with
                                        the pods matching the labelSelector in the specified namespaces, where
                                        co-located is defined as running on a node whose value of the label with key topologyKey
                                        matches that of any node on which any of the selected pods is running.
                                      type: string
                                  required:
                                  - topologyKey
                                  type: object
                                weight:
                                  description: >-
                                    weight associated with matching the corresponding podAffinityTerm, in the range
                                    1-100.
                                  format: int32
                                  type: integer
                              required:
                              - podAffinityTerm
                              - weight
                              type: object
                            type: array
                          requiredDuringSchedulingIgnoredDuringExecution:
                            description: >-
                              If the anti-affinity requirements specified by this field are not met at
                              scheduling time, the pod will not be scheduled onto the node.
                            items:
                              description: >-
                                Defines a set of pods (namely those matching the labelSelector relative to the
                                given namespace(s)) that this pod should be co-located (affinity) or not
                                co-located (anti-affinity) with, where co-located is defined as running on a node whose
                                value of the label with key <topologyKey> matches that of any node on which a pod
                                of the set of pods is running
                              properties:
                                labelSelector:
                                  description: A label query over a set of resources, in this case pods.
                                  properties:
                                    matchExpressions:
                                      description: matchExpressions is a list of label selector requirements.
                                      items:
                                        description: >-
                                          A label selector requirement is a selector that contains values, a key, and an
                                          operator that relates the key and values.
                                        properties:
                                          key:
                                            description: key is the label key that the selector applies to.
                                            type: string
                                          operator:
                                            description: operator represents a key's relationship to a set of values.
                                            type: string
                                          values:
                                            description: values is an array of string values.
                                            items:
                                              type: string
                                            type: array
                                        required:
                                        - key
                                        - operator
                                        type: object
                                      type: array
                                    matchLabels:
                                      additionalProperties:
                                        type: string
                                      description: matchLabels is a map of {key,value} pairs.
                                      type: object
                                  type: object
                                matchLabelKeys:
                                  description: >-
                                    MatchLabelKeys is a set of pod label keys to select which pods will be taken
                                    into consideration.
                                  items:
                                    type: string
                                  type: array
                                mismatchLabelKeys:
                                  description: >-
                                    MismatchLabelKeys is a set of pod label keys to select which pods will be taken
                                    into consideration.
                                  items:
                                    type: string
                                  type: array
                                namespaceSelector:
                                  description: A label query over the set of namespaces that the term applies to.
                                  properties:
                                    matchExpressions:
                                      description: matchExpressions is a list of label selector requirements.
                                      items:
                                        description: >-
                                          A label selector requirement is a selector that contains values, a key, and an
                                          operator that relates the key and values.
                                        properties:
                                          key:
                                            description: key is the label key that the selector applies to.
                                            type: string
                                          operator:
                                            description: operator represents a key's relationship to a set of values.
                                            type: string
                                          values:
                                            description: values is an array of string values.
                                            items:
                                              type: string
                                            type: array
                                        required:
                                        - key
                                        - operator
                                        type: object
                                      type: array
                                    matchLabels:
                                      additionalProperties:
                                        type: string
                                      description: matchLabels is a map of {key,value} pairs.
                                      type: object
                                  type: object
                                namespaces:
                                  description: namespaces specifies a static list of namespace names that the term applies to.
                                  items:
                                    type: string
                                  type: array
                                topologyKey:
                                  description: >-
                                    This pod should be co-located (affinity) or not co-located (anti-affinity) with
                                    the pods matching the labelSelector in the specified namespaces, where
                                    co-located is defined as running on a node whose value of the label with key topologyKey
                                    matches that of any node on which any of the selected pods is running.
                                  type: string
                              required:
                              - topologyKey
                              type: object
                            type: array
                        type: object
                    type: object
                  env:
                    description: >-
                      More variables for external-dns. Those that set its flags, or that the operator
                      sets, are refused.
                    items:
                      description: An environment variable.
                      properties:
                        name:
                          description: Its name.
                          type: string
                        value:
                          description: "Its value, taken literally: $(NAME) is not expanded."
                          type: string
                        valueFrom:
                          description: Where else its value comes from. A change there does not restart the pod.
                          properties:
                            configMapKeyRef:
                              description: A key of a ConfigMap in the operator's namespace.
                              properties:
                                key:
                                  description: The key in it.
                                  type: string
                                name:
                                  description: The object's name.
                                  type: string
                                optional:
                                  description: Lets the pod start without it.
                                  type: boolean
                              required:
                              - key
                              - name
                              type: object
                            fieldRef:
                              description: A field of the pod.
                              properties:
                                fieldPath:
                                  description: A path such as metadata.name or status.podIP.
                                  type: string
                              required:
                              - fieldPath
                              type: object
                            secretKeyRef:
                              description: A key of a Secret in the operator's namespace.
                              properties:
                                key:
                                  description: The key in it.
                                  type: string
                                name:
                                  description: The object's name.
                                  type: string
                                optional:
                                  description: Lets the pod start without it.
                                  type: boolean
                              required:
                              - key
                              - name
                              type: object
                          type: object
                      required:
                      - name
                      type: object
                    type: array
                  imagePullSecrets:
                    description: Secrets for pulling the pod's images.
                    items:
                      properties:
                        name:
                          description: The name of a Secret in the operator's namespace.
                          type: string
                      required:
                      - name
                      type: object
                    type: array
                  nodeSelector:
                    additionalProperties:
                      type: string
                    description: Node labels that the pod requires, besides kubernetes.io/os=linux.
                    type: object
                  podAnnotations:
                    additionalProperties:
                      type: string
                    description: More annotations for the pod.
                    type: object
                  podLabels:
                    additionalProperties:
                      type: string
                    description: More labels for the pod.
                    type: object
                  priorityClassName:
                    description: The pod's PriorityClass.
                    type: string
                  resources:
                    description: "Requests and limits of each container: external-dns, a webhook provider and the view."
                    properties:
                      limits:
                        additionalProperties:
                          description: "Quantity is a fixed-point representation of a number. It provides convenient marshaling/unmarshaling in JSON and YAML, in addition to String() and AsInt64() accessors. The serialization format is: ``` <quantity> ::= <signedNumber><suffix> (Note that <suffix> may be empty, from the \"\" case in <decimalSI>.) <digit> ::= 0 | 1 | ... | 9 <digits> ::= <digit> | <digit><digits> <number> ::= <digits> | <digits>.<digits> | <digits>. | .<digits> <sign> ::= \"+\" | \"-\" <signedNumber> ::= <number> | <sign><number> <suffix> ::= <binarySI> | <decimalExponent> | <decimalSI> <binarySI> ::= Ki | Mi | Gi | Ti | Pi | Ei (International System of units; See: http://physics.nist.gov/cuu/Units/binary.html) <decimalSI> ::= m | \"\" | k | M | G | T | P | E (Note that 1024 = 1Ki but 1000 = 1k; I didn't choose the capitalization.) <decimalExponent> ::= \"e\" <signedNumber> | \"E\" <signedNumber> ``` No matter which of the three exponent forms is used, no quantity may represent a number greater than 2^63-1 in magnitude, nor may it have more than 3 decimal places. Numbers larger or more precise will be capped or rounded up. (E.g.: 0.1m will rounded up to 1m.) This may be extended in the future if we require larger or smaller quantities. When a Quantity is parsed from a string, it will remember the type of suffix it had, and will use the same type again when it is serialized. Before serializing, Quantity will be put in \"canonical form\". This means that Exponent/suffix will be adjusted up or down (with a corresponding increase or decrease in Mantissa) such that: - No precision is lost - No fractional digits will be emitted - The exponent (or suffix) is as large as possible. The sign will be omitted unless the number is negative. Examples: - 1.5 will be serialized as \"1500m\" - 1.5Gi will be serialized as \"1536Mi\" Note that the quantity will NEVER be internally represented by a floating point number. That is the whole point of this exercise. Non-canonical values will still parse as long as they are well formed, but will be re-emitted in their canonical form. (So always use canonical form, or don't diff.) This format is intended to make it difficult to use these numbers without writing some sort of special handling code in the hopes that that will cause implementors to also use a fixed point implementation."
                          x-kubernetes-int-or-string: true
                        description: The most that may be used.
                        type: object
                      requests:
                        additionalProperties:
                          description: "Quantity is a fixed-point representation of a number. It provides convenient marshaling/unmarshaling in JSON and YAML, in addition to String() and AsInt64() accessors. The serialization format is: ``` <quantity> ::= <signedNumber><suffix> (Note that <suffix> may be empty, from the \"\" case in <decimalSI>.) <digit> ::= 0 | 1 | ... | 9 <digits> ::= <digit> | <digit><digits> <number> ::= <digits> | <digits>.<digits> | <digits>. | .<digits> <sign> ::= \"+\" | \"-\" <signedNumber> ::= <number> | <sign><number> <suffix> ::= <binarySI> | <decimalExponent> | <decimalSI> <binarySI> ::= Ki | Mi | Gi | Ti | Pi | Ei (International System of units; See: http://physics.nist.gov/cuu/Units/binary.html) <decimalSI> ::= m | \"\" | k | M | G | T | P | E (Note that 1024 = 1Ki but 1000 = 1k; I didn't choose the capitalization.) <decimalExponent> ::= \"e\" <signedNumber> | \"E\" <signedNumber> ``` No matter which of the three exponent forms is used, no quantity may represent a number greater than 2^63-1 in magnitude, nor may it have more than 3 decimal places. Numbers larger or more precise will be capped or rounded up. (E.g.: 0.1m will rounded up to 1m.) This may be extended in the future if we require larger or smaller quantities. When a Quantity is parsed from a string, it will remember the type of suffix it had, and will use the same type again when it is serialized. Before serializing, Quantity will be put in \"canonical form\". This means that Exponent/suffix will be adjusted up or down (with a corresponding increase or decrease in Mantissa) such that: - No precision is lost - No fractional digits will be emitted - The exponent (or suffix) is as large as possible. The sign will be omitted unless the number is negative. Examples: - 1.5 will be serialized as \"1500m\" - 1.5Gi will be serialized as \"1536Mi\" Note that the quantity will NEVER be internally represented by a floating point number. That is the whole point of this exercise. Non-canonical values will still parse as long as they are well formed, but will be re-emitted in their canonical form. (So always use canonical form, or don't diff.) This format is intended to make it difficult to use these numbers without writing some sort of special handling code in the hopes that that will cause implementors to also use a fixed point implementation."
                          x-kubernetes-int-or-string: true
                        description: "What is reserved: cpu, memory or ephemeral-storage."
                        type: object
                    type: object
                  serviceAccountAnnotations:
                    additionalProperties:
                      type: string
                    description: >-
                      Annotations for the ServiceAccount external-dns-NAME, such as
                      eks.amazonaws.com/role-arn. A change restarts the pod.
                    type: object
                  serviceAccountName:
                    description: "An existing ServiceAccount in the operator's namespace to run as. The operator binds it to the roles that the sources need, and does not alter it. Default: external-dns-NAME, which the operator makes."
                    type: string
                  tolerations:
                    description: "The pod's tolerations. Default: one for node-role.kubernetes.io/master."
                    items:
                      description: >-
                        The pod this Toleration is attached to tolerates any taint that matches the
                        triple <key,value,effect> using the matching operator <operator>.
                      properties:
                        effect:
                          description: >-
                            Effect indicates the taint effect to match. Empty means match all taint
                            effects. When specified, allowed values are NoSchedule, PreferNoSchedule and NoExecute.
                          type: string
                        key:
                          description: >-
                            Key is the taint key that the toleration applies to. Empty means match all
                            taint keys. If the key is empty, operator must be Exists; this combination means to
                            match all values and all keys.
                          type: string
                        operator:
                          description: >-
                            Operator represents a key's relationship to the value. Valid operators are
                            Exists and Equal. Defaults to Equal. Exists is equivalent to wildcard for value, so
                            that a pod can tolerate all taints of a particular category.
                          type: string
                        tolerationSeconds:
                          description: >-
                            TolerationSeconds represents the period of time the toleration (which must be
                            of effect NoExecute, otherwise this field is ignored) tolerates the taint. By
                            default, it is not set, which means tolerate the taint forever (do not evict). Zero
                            and negative values will be treated as 0 (evict immediately) by the system.
                          format: int64
                          type: integer
                        value:
                          description: >-
                            Value is the taint value the toleration matches to. If the operator is Exists,
                            the value should be empty, otherwise just a regular string.
                          type: string
                      type: object
                    type: array
                  volumeMounts:
                    description: >-
                      Where external-dns finds them. Behind the gate, only the process that reaches
                      the provider has them.
                    items:
                      properties:
                        mountPath:
                          description: Where it appears in the container.
                          type: string
                        name:
                          description: The name of an entry of spec.workload.volumes.
                          type: string
                        readOnly:
                          description: Forbids writing, which only an emptyDir allows anyway.
                          type: boolean
                        subPath:
                          description: "The part of the volume to mount. Default: all."
                          type: string
                      required:
                      - mountPath
                      - name
                      type: object
                    type: array
                  volumes:
                    description: >-
                      More volumes for the pod, each a secret, a configMap, an emptyDir or projected
                      tokens.
                    items:
                      properties:
                        configMap:
                          description: >-
                            A ConfigMap in the operator's namespace. A change there does not restart the
                            pod.
                          properties:
                            defaultMode:
                              description: "The files' permissions. Default: 420, which is 0644."
                              format: int32
                              maximum: 511.0
                              minimum: 0.0
                              type: integer
                            items:
                              description: "The keys to present. Default: all, each under its own name."
                              items:
                                properties:
                                  key:
                                    description: The key.
                                    type: string
                                  path:
                                    description: Its file's path within the volume.
                                    type: string
                                required:
                                - key
                                - path
                                type: object
                              type: array
                            name:
                              description: The ConfigMap's name.
                              type: string
                            optional:
                              description: Lets the pod start without it.
                              type: boolean
                          required:
                          - name
                          type: object
                        emptyDir:
                          description: An empty folder that lasts as long as the pod.
                          properties:
                            medium:
                              description: Memory, or empty for the node's disk.
                              type: string
                            sizeLimit:
                              description: The most that it may hold.
                              x-kubernetes-int-or-string: true
                          type: object
                        name:
                          description: The name that mounts refer to.
                          type: string
                        projected:
                          description: >-
                            Tokens of the pod's ServiceAccount, for a service that takes them in place of a
                            key.
                          properties:
                            sources:
                              description: One entry for each token.
                              items:
                                properties:
                                  serviceAccountToken:
                                    description: The token.
                                    properties:
                                      audience:
                                        description: Whom it is for, such as sts.amazonaws.com.
                                        type: string
                                      expirationSeconds:
                                        description: "Its lifetime. Default: 3600."
                                        format: int64
                                        maximum: 31536000.0
                                        minimum: 600.0
                                        type: integer
                                      path:
                                        description: Its file's path within the volume.
                                        type: string
                                    required:
                                    - audience
                                    - path
                                    type: object
                                required:
                                - serviceAccountToken
                                type: object
                              type: array
                          required:
                          - sources
                          type: object
                        secret:
                          description: A Secret in the operator's namespace. A change there does not restart the pod.
                          properties:
                            defaultMode:
                              description: "The files' permissions. Default: 420, which is 0644."
                              format: int32
                              maximum: 511.0
                              minimum: 0.0
                              type: integer
                            items:
                              description: "The keys to present. Default: all, each under its own name."
                              items:
                                properties:
                                  key:
                                    description: The key.
                                    type: string
                                  path:
                                    description: Its file's path within the volume.
                                    type: string
                                required:
                                - key
                                - path
                                type: object
                              type: array
                            optional:
                              description: Lets the pod start without it.
                              type: boolean
                            secretName:
                              description: The Secret's name.
                              type: string
                          required:
                          - secretName
                          type: object
                      required:
                      - name
                      type: object
                    type: array
                type: object
              zones:
                description: "The provider's ids of the zones to manage, each served by its own container. An id matches by suffix. Default: every zone that the credentials can see."
                items:
                  type: string
                maxItems: 10
                type: array
            required:
            - provider
            - source
            type: object
          status:
            default:
              observedGeneration: -1
            description: What the operator last saw.
            properties:
              conditions:
                description: >-
                  Ready sums up the others. Reconciling and Stalled appear only while true.
                  Synced tells whether external-dns reaches its provider.
                items:
                  description: One aspect of the resource's state.
                  properties:
                    lastTransitionTime:
                      description: When the status last changed.
                      format: date-time
                      type: string
                    message:
                      description: The cause, for people.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: The generation of the spec that this condition describes.
                      format: int64
                      type: integer
                    reason:
                      description: The cause, as one CamelCase word.
                      type: string
                    status:
                      description: Whether it holds.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: The aspect, such as Ready.
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              leftoverAccess:
                description: >-
                  Namespaces outside the operator's list where external-dns still has a
                  RoleBinding, which the operator has no right to delete.
                items:
                  type: string
                type: array
              namespaces:
                description: The namespaces that external-dns reads now. Absent when it reads all.
                items:
                  type: string
                type: array
              observedGeneration:
                description: The generation of the spec that this status describes.
                format: int64
                type: integer
              operandNamespace:
                description: The namespace where external-dns runs.
                type: string
              pins:
                description: The names that an undo keeps at an earlier value.
                properties:
                  count:
                    description: How many names are pinned.
                    format: uint32
                    minimum: 0.0
                    type: integer
                  examples:
                    description: At most 20 of them.
                    items:
                      type: string
                    type: array
                required:
                - count
                - examples
                type: object
              plan:
                description: The changes that the gate holds.
                properties:
                  create:
                    description: Records to create.
                    format: uint32
                    minimum: 0.0
                    type: integer
                  delete:
                    description: Records to delete.
                    format: uint32
                    minimum: 0.0
                    type: integer
                  examples:
                    default: []
                    description: At most 20 of the changes. The command plan shows all.
                    items:
                      type: string
                    type: array
                  id:
                    description: "The annotation externaldns.olm.openshift.io/confirm: plan=ID releases what this plan lists, and nothing else. Protected names are left out, unless it lists only such names."
                    type: string
                  reason:
                    description: The weightiest reason why they are held.
                    enum:
                    - DryRun
                    - RecordsLost
                    - FirstContact
                    - ResourceEdited
                    - AddressLost
                    - TooManyDeletions
                    - TooManyUpdates
                    - Contested
                    - Protected
                    type: string
                  since:
                    description: When the oldest was first held.
                    format: date-time
                    type: string
                  unlisted:
                    description: Further held changes, which a later plan lists.
                    format: uint32
                    minimum: 0.0
                    type: integer
                  update:
                    description: Records to change.
                    format: uint32
                    minimum: 0.0
                    type: integer
                required:
                - create
                - delete
                - id
                - reason
                - since
                - update
                type: object
              records:
                description: How many of the wanted records are published. Only a gate knows.
                properties:
                  examples:
                    default: []
                    description: At most 20 of the problems. The command records shows all.
                    items:
                      description: A name that is not published as asked.
                      properties:
                        message:
                          description: The cause and the fix.
                          type: string
                        name:
                          description: The DNS name.
                          type: string
                        reason:
                          description: The cause, as one word.
                          enum:
                          - Rejected
                          - NotApplied
                          - InvalidName
                          - InvalidTarget
                          - NotAllowed
                          - NameTaken
                          - OwnedByOther
                          - Unowned
                          - Contested
                          - Evicted
                          - NoZone
                          - Occluded
                          - Policy
                          - Held
                          - Pinned
                          - OutsideDomains
                          - NoTarget
                          - Filtered
                          - OutsideScope
                          - Leftover
                          - Deleted
                          - Pending
                          - Drained
                          - Unverified
                          - Published
                          type: string
                        source:
                          description: The object that asks for it.
                          type: string
                        type:
                          description: The type of the record.
                          type: string
                      required:
                      - message
                      - name
                      - reason
                      - type
                      type: object
                    type: array
                  problems:
                    description: Those that are not published, for a known reason.
                    format: uint32
                    minimum: 0.0
                    type: integer
                  published:
                    description: Those that were read back from the provider.
                    format: uint32
                    minimum: 0.0
                    type: integer
                  summary:
                    description: Published and wanted, such as 39/41.
                    type: string
                  wanted:
                    description: The records that objects ask for. One that two objects ask for counts twice.
                    format: uint32
                    minimum: 0.0
                    type: integer
                required:
                - problems
                - published
                - summary
                - wanted
                type: object
              sources:
                description: The kinds of source in the spec, separated by commas.
                type: string
              spentConfirmations:
                description: >-
                  The entries of the annotation externaldns.olm.openshift.io/confirm that have
                  been used, and confirm no more.
                items:
                  type: string
                type: array
              zones:
                description: The zone ids that external-dns was last given.
                items:
                  type: string
                type: array
            type: object
        required:
        - spec
        type: object
    served: true
    storage: false
    subresources:
      status: {}
  - additionalPrinterColumns:
    - jsonPath: .spec.provider.type
      name: Provider
      type: string
    - jsonPath: .status.sources
      name: Source
      type: string
    - jsonPath: .status.namespaces
      name: Namespaces
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Synced")].status
      name: Synced
      type: string
    - jsonPath: .status.records.summary
      name: Records
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.plan.reason
      name: Held
      priority: 1
      type: string
    - jsonPath: .spec.registry.ownerID
      name: Owner
      priority: 1
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: >-
          ExternalDNS runs one external-dns, which keeps DNS records in step with objects
          in the cluster.
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            description: What to publish, and to which DNS provider.
            properties:
              defaultTTLSeconds:
                description: "The TTL of records whose object gives none. With 0 it is the provider's. Default: 300 for RFC2136, stored on create, and else 0."
                format: int32
                maximum: 604800.0
                minimum: 0.0
                type: integer
              domains:
                description: "Limits the names that are managed. A filter applies to zone names too, so an include must match the zone itself. Records that a change leaves outside the filter stay in DNS. Default: every name."
                items:
                  description: A rule on the names that are managed. An exclusion wins over an inclusion.
                  properties:
                    filterType:
                      description: Whether matching names are managed or left alone.
                      enum:
                      - Include
                      - Exclude
                      type: string
                    matchType:
                      description: Exact uses name. Pattern uses pattern.
                      enum:
                      - Exact
                      - Pattern
                      type: string
                    name:
                      description: A domain such as example.com. It matches that name and every name below it.
                      type: string
                    pattern:
                      description: >-
                        A Go regular expression, searched for in the lower-case name without its final
                        dot.
                      type: string
                  required:
                  - filterType
                  - matchType
                  type: object
                type: array
              dryRun:
                description: >-
                  Logs changes without making them. PowerDNS, Webhook and some Builtin providers
                  need the gate for it.
                type: boolean
              extraArgs:
                description: >-
                  More external-dns flags, each as --name or --name=value. Flags that the
                  operator manages are refused.
                items:
                  type: string
                type: array
              intervalSeconds:
                description: "Seconds between syncs. Default: 60."
                format: int32
                maximum: 3600.0
                minimum: 10.0
                type: integer
              logLevel:
                description: "How much external-dns logs. Default: Info."
                enum:
                - Debug
                - Info
                - Warning
                - Error
                type: string
              policy:
                description: "Sync creates, updates and deletes records. UpsertOnly never deletes. CreateOnly never updates or deletes. Default: Sync, stored on create."
                enum:
                - Sync
                - UpsertOnly
                - CreateOnly
                type: string
              provider:
                description: Where the records are kept.
                properties:
                  authentication:
                    description: "Secret reads credentials from a Secret in the operator's namespace. WorkloadIdentity, for AWS, GCP and Azure, uses the pod's ServiceAccount; Azure still needs its configFile. Default: Secret."
                    enum:
                    - Secret
                    - WorkloadIdentity
                    type: string
                  aws:
                    description: Amazon Route 53.
                    properties:
                      assumeRole:
                        description: A role to assume, such as one in the account that holds the zones.
                        properties:
                          arn:
                            description: The role's ARN, such as arn:aws:iam::111122223333:role/dns.
                            type: string
                        required:
                        - arn
                        type: object
                      credentials:
                        default:
                          name: ""
                        description: >-
                          A Secret with the keys aws_access_key_id and aws_secret_access_key, or with a
                          shared credentials file in the key credentials. Leave it out with
                          WorkloadIdentity, or on OpenShift to have credentials minted.
                        properties:
                          keys:
                            additionalProperties:
                              type: string
                            description: "Other names for its keys, as {ours: theirs}. Where keys become variables, only those listed here then do."
                            type: object
                          name:
                            description: The name of a Secret in the operator's namespace.
                            type: string
                        required:
                        - name
                        type: object
                      region:
                        description: "The region for API calls, which also picks the partition. Default: the cluster's on OpenShift, else us-east-1 or the first region of assumeRole's partition."
                        type: string
                      zoneType:
                        description: "Manages only public or only private hosted zones. Default: both."
                        enum:
                        - Public
                        - Private
                        type: string
                    type: object
                  azure:
                    description: Azure DNS and Azure Private DNS.
                    properties:
                      configFile:
                        description: >-
                          A Secret with the key azure.json. Only zones in that file's resourceGroup are
                          found. On OpenShift, leave it out to have credentials minted.
                        properties:
                          keys:
                            additionalProperties:
                              type: string
                            description: "Other names for its keys, as {ours: theirs}. Where keys become variables, only those listed here then do."
                            type: object
                          name:
                            description: The name of a Secret in the operator's namespace.
                            type: string
                        required:
                        - name
                        type: object
                      zoneType:
                        description: "Manages only public or only private zones. Default: both, or for an entry of spec.zones, what its id says."
                        enum:
                        - Public
                        - Private
                        type: string
                    type: object
                  blueCat:
                    description: BlueCat Gateway. It runs on the v0.14 operand.
                    properties:
                      configFile:
                        description: >-
                          A Secret with the key bluecat.json, which holds gatewayHost, gatewayUsername,
                          gatewayPassword, dnsConfiguration, dnsView, rootZone, and dnsDeployType (no-deploy
                          or full-deploy).
                        properties:
                          keys:
                            additionalProperties:
                              type: string
                            description: "Other names for its keys, as {ours: theirs}. Where keys become variables, only those listed here then do."
                            type: object
                          name:
                            description: The name of a Secret in the operator's namespace.
                            type: string
                        required:
                        - name
                        type: object
                    required:
                    - configFile
                    type: object
                  builtin:
                    description: Any other provider in the operand's image.
                    properties:
                      args:
                        description: >-
                          That provider's flags, each as --name or --name=value. Those that hold a secret
                          are refused.
                        items:
                          type: string
                        type: array
                      credentials:
                        description: >-
                          A Secret whose keys all become variables of external-dns, such as
                          EXTERNAL_DNS_PIHOLE_PASSWORD.
                        properties:
                          keys:
                            additionalProperties:
                              type: string
                            description: "Other names for its keys, as {ours: theirs}. Where keys become variables, only those listed here then do."
                            type: object
                          name:
                            description: The name of a Secret in the operator's namespace.
                            type: string
                        required:
                        - name
                        type: object
                      name:
                        description: The value of external-dns's --provider, such as pihole.
                        type: string
                    required:
                    - name
                    type: object
                  cloudflare:
                    description: Cloudflare DNS.
                    properties:
                      credentials:
                        description: >-
                          A Secret with the key apiToken, whose token needs Zone Read and DNS Edit. Or
                          one with an account's global key, in the keys apiKey and apiEmail.
                        properties:
                          keys:
                            additionalProperties:
                              type: string
                            description: "Other names for its keys, as {ours: theirs}. Where keys become variables, only those listed here then do."
                            type: object
                          name:
                            description: The name of a Secret in the operator's namespace.
                            type: string
                        required:
                        - name
                        type: object
                      proxied:
                        description: >-
                          Sends traffic through Cloudflare's proxy, unless an object's annotation says
                          otherwise.
                        type: boolean
                    required:
                    - credentials
                    type: object
                  gcp:
                    description: Google Cloud DNS.
                    properties:
                      credentials:
                        description: >-
                          A Secret with a service account key in gcp-credentials.json. Leave it out with
                          WorkloadIdentity, or on OpenShift to have credentials minted.
                        properties:
                          keys:
                            additionalProperties:
                              type: string
                            description: "Other names for its keys, as {ours: theirs}. Where keys become variables, only those listed here then do."
                            type: object
                          name:
                            description: The name of a Secret in the operator's namespace.
                            type: string
                        required:
                        - name
                        type: object
                      project:
                        description: "The project that holds the zones. Default: the cluster's, on OpenShift or with WorkloadIdentity."
                        type: string
                    type: object
                  infoblox:
                    description: Infoblox. It runs on the v0.14 operand.
                    properties:
                      credentials:
                        description: >-
                          A Secret with the keys EXTERNAL_DNS_INFOBLOX_WAPI_USERNAME and
                          EXTERNAL_DNS_INFOBLOX_WAPI_PASSWORD.
                        properties:
                          keys:
                            additionalProperties:
                              type: string
                            description: "Other names for its keys, as {ours: theirs}. Where keys become variables, only those listed here then do."
                            type: object
                          name:
                            description: The name of a Secret in the operator's namespace.
                            type: string
                        required:
                        - name
                        type: object
                      gridHost:
                        description: The Grid Manager's host name or IP address.
                        type: string
                      maxResults:
                        description: "The most records that one request may return. Default, or 0: the server's limit."
                        format: int64
                        maximum: 10000.0
                        minimum: 0.0
                        type: integer
                      wapiPort:
                        description: The port of its API, usually 443.
                        format: int64
                        type: integer
                      wapiVersion:
                        description: The version of its API, such as 2.12.2.
                        type: string
                    required:
                    - credentials
                    - gridHost
                    - wapiPort
                    - wapiVersion
                    type: object
                  powerDNS:
                    description: PowerDNS Authoritative Server, through its HTTP API.
                    properties:
                      credentials:
                        description: A Secret with the key apiKey.
                        properties:
                          keys:
                            additionalProperties:
                              type: string
                            description: "Other names for its keys, as {ours: theirs}. Where keys become variables, only those listed here then do."
                            type: object
                          name:
                            description: The name of a Secret in the operator's namespace.
                            type: string
                        required:
                        - name
                        type: object
                      server:
                        description: The URL of the API without /api/v1, such as https://pdns.example.com:8081.
                        type: string
                    required:
                    - credentials
                    - server
                    type: object
                  rfc2136:
                    description: Any server with dynamic updates and zone transfer, such as BIND.
                    properties:
                      host:
                        description: The primary server's host name or IP address.
                        type: string
                      port:
                        description: "Its TCP port. Default: 53."
                        format: int64
                        type: integer
                      tsig:
                        description: "The key that signs updates and transfers. Default: they are not signed."
                        properties:
                          algorithm:
                            description: "One of hmac-sha1, hmac-sha224, hmac-sha256, hmac-sha384 and hmac-sha512. Default: hmac-sha256."
                            type: string
                          keyName:
                            description: The key's name on the server.
                            type: string
                          secret:
                            description: >-
                              A Secret with the key tsigSecret, which holds the base64 text from the server's
                              configuration.
                            properties:
                              keys:
                                additionalProperties:
                                  type: string
                                description: "Other names for its keys, as {ours: theirs}. Where keys become variables, only those listed here then do."
                                type: object
                              name:
                                description: The name of a Secret in the operator's namespace.
                                type: string
                            required:
                            - name
                            type: object
                        required:
                        - keyName
                        - secret
                        type: object
                      zones:
                        description: >-
                          The zones to update, by name. The server must allow their transfer. Without an
                          inclusion in spec.domains, only names inside them are published.
                        items:
                          type: string
                        type: array
                    required:
                    - host
                    - zones
                    type: object
                  type:
                    description: The provider. The block of the same name configures it.
                    enum:
                    - AWS
                    - GCP
                    - Azure
                    - BlueCat
                    - Infoblox
                    - Cloudflare
                    - RFC2136
                    - PowerDNS
                    - Webhook
                    - Builtin
                    type: string
                  webhook:
                    description: An out-of-tree provider, run as a sidecar.
                    properties:
                      args:
                        description: Its arguments.
                        items:
                          type: string
                        type: array
                      credentials:
                        description: A Secret whose keys all become variables of the provider.
                        properties:
                          keys:
                            additionalProperties:
                              type: string
                            description: "Other names for its keys, as {ours: theirs}. Where keys become variables, only those listed here then do."
                            type: object
                          name:
                            description: The name of a Secret in the operator's namespace.
                            type: string
                        required:
                        - name
                        type: object
                      env:
                        description: >-
                          Its environment. spec.domains is not passed on, so give the provider its own
                          filter here.
                        items:
                          description: An environment variable.
                          properties:
                            name:
                              description: Its name.
                              type: string
                            value:
                              description: "Its value, taken literally: $(NAME) is not expanded."
                              type: string
                            valueFrom:
                              description: Where else its value comes from. A change there does not restart the pod.
                              properties:
                                configMapKeyRef:
                                  description: A key of a ConfigMap in the operator's namespace.
                                  properties:
                                    key:
                                      description: The key in it.
                                      type: string
                                    name:
                                      description: The object's name.
                                      type: string
                                    optional:
                                      description: Lets the pod start without it.
                                      type: boolean
                                  required:
                                  - key
                                  - name
                                  type: object
                                fieldRef:
                                  description: A field of the pod.
                                  properties:
                                    fieldPath:
                                      description: A path such as metadata.name or status.podIP.
                                      type: string
                                  required:
                                  - fieldPath
                                  type: object
                                secretKeyRef:
                                  description: A key of a Secret in the operator's namespace.
                                  properties:
                                    key:
                                      description: The key in it.
                                      type: string
                                    name:
                                      description: The object's name.
                                      type: string
                                    optional:
                                      description: Lets the pod start without it.
                                      type: boolean
                                  required:
                                  - key
                                  - name
                                  type: object
                              type: object
                          required:
                          - name
                          type: object
                        type: array
                      image:
                        description: >-
                          The provider's image. It must serve the webhook API on localhost, and run as
                          any user with a read-only root file system; /tmp is writable.
                        type: string
                      livenessProbe:
                        description: Restarts it when it fails, once it has started.
                        properties:
                          exec:
                            description: A command that must succeed in the container.
                            properties:
                              command:
                                description: The program and its arguments.
                                items:
                                  type: string
                                type: array
                            required:
                            - command
                            type: object
                          failureThreshold:
                            description: The failures in a row that count.
                            format: int32
                            maximum: 3600.0
                            minimum: 1.0
                            type: integer
                          httpGet:
                            description: A request that must succeed.
                            properties:
                              path:
                                description: Its path, such as /healthz.
                                type: string
                              port:
                                description: The number of a port that is open on the pod's address, usually 8080.
                                format: int32
                                maximum: 65535.0
                                minimum: 1.0
                                type: integer
                              scheme:
                                description: "Default: HTTP."
                                enum:
                                - HTTP
                                - HTTPS
                                type: string
                            required:
                            - port
                            type: object
                          initialDelaySeconds:
                            description: Seconds before the first probe.
                            format: int32
                            maximum: 3600.0
                            minimum: 0.0
                            type: integer
                          periodSeconds:
                            description: Seconds between probes.
                            format: int32
                            maximum: 3600.0
                            minimum: 1.0
                            type: integer
                          successThreshold:
                            description: The successes in a row that count.
                            format: int32
                            maximum: 3600.0
                            minimum: 1.0
                            type: integer
                          tcpSocket:
                            description: A port that must be open.
                            properties:
                              port:
                                description: The number of a port that is open on the pod's address.
                                format: int32
                                maximum: 65535.0
                                minimum: 1.0
                                type: integer
                            required:
                            - port
                            type: object
                          timeoutSeconds:
                            description: Seconds that one may take.
                            format: int32
                            maximum: 3600.0
                            minimum: 1.0
                            type: integer
                        type: object
                      port:
                        description: "The port of its webhook API. With this or a probe, external-dns starts only once that port is open. Default: 8888, stored on create."
                        format: int32
                        maximum: 65535.0
                        minimum: 1.0
                        type: integer
                      readinessProbe:
                        description: Tells when the pod is ready.
                        properties:
                          exec:
                            description: A command that must succeed in the container.
                            properties:
                              command:
                                description: The program and its arguments.
                                items:
                                  type: string
                                type: array
                            required:
                            - command
                            type: object
                          failureThreshold:
                            description: The failures in a row that count.
                            format: int32
                            maximum: 3600.0
                            minimum: 1.0
                            type: integer
                          httpGet:
                            description: A request that must succeed.
                            properties:
                              path:
                                description: Its path, such as /healthz.
                                type: string
                              port:
                                description: The number of a port that is open on the pod's address, usually 8080.
                                format: int32
                                maximum: 65535.0
                                minimum: 1.0
                                type: integer
                              scheme:
                                description: "Default: HTTP."
                                enum:
                                - HTTP
                                - HTTPS
                                type: string
                            required:
                            - port
                            type: object
                          initialDelaySeconds:
                            description: Seconds before the first probe.
                            format: int32
                            maximum: 3600.0
                            minimum: 0.0
                            type: integer
                          periodSeconds:
                            description: Seconds between probes.
                            format: int32
                            maximum: 3600.0
                            minimum: 1.0
                            type: integer
                          successThreshold:
                            description: The successes in a row that count.
                            format: int32
                            maximum: 3600.0
                            minimum: 1.0
                            type: integer
                          tcpSocket:
                            description: A port that must be open.
                            properties:
                              port:
                                description: The number of a port that is open on the pod's address.
                                format: int32
                                maximum: 65535.0
                                minimum: 1.0
                                type: integer
                            required:
                            - port
                            type: object
                          timeoutSeconds:
                            description: Seconds that one may take.
                            format: int32
                            maximum: 3600.0
                            minimum: 1.0
                            type: integer
                        type: object
                      resources:
                        description: "Its requests and limits. Default: spec.workload.resources."
                        properties:
                          limits:
                            additionalProperties:
                              description: "Quantity is a fixed-point representation of a number. It provides convenient marshaling/unmarshaling in JSON and YAML, in addition to String() and AsInt64() accessors. The serialization format is: ``` <quantity> ::= <signedNumber><suffix> (Note that <suffix> may be empty, from the \"\" case in <decimalSI>.) <digit> ::= 0 | 1 | ... | 9 <digits> ::= <digit> | <digit><digits> <number> ::= <digits> | <digits>.<digits> | <digits>. | .<digits> <sign> ::= \"+\" | \"-\" <signedNumber> ::= <number> | <sign><number> <suffix> ::= <binarySI> | <decimalExponent> | <decimalSI> <binarySI> ::= Ki | Mi | Gi | Ti | Pi | Ei (International System of units; See: http://physics.nist.gov/cuu/Units/binary.html) <decimalSI> ::= m | \"\" | k | M | G | T | P | E (Note that 1024 = 1Ki but 1000 = 1k; I didn't choose the capitalization.) <decimalExponent> ::= \"e\" <signedNumber> | \"E\" <signedNumber> ``` No matter which of the three exponent forms is used, no quantity may represent a number greater than 2^63-1 in magnitude, nor may it have more than 3 decimal places. Numbers larger or more precise will be capped or rounded up. (E.g.: 0.1m will rounded up to 1m.) This may be extended in the future if we require larger or smaller quantities. When a Quantity is parsed from a string, it will remember the type of suffix it had, and will use the same type again when it is serialized. Before serializing, Quantity will be put in \"canonical form\". This means that Exponent/suffix will be adjusted up or down (with a corresponding increase or decrease in Mantissa) such that: - No precision is lost - No fractional digits will be emitted - The exponent (or suffix) is as large as possible. The sign will be omitted unless the number is negative. Examples: - 1.5 will be serialized as \"1500m\" - 1.5Gi will be serialized as \"1536Mi\" Note that the quantity will NEVER be internally represented by a floating point number. That is the whole point of this exercise. Non-canonical values will still parse as long as they are well formed, but will be re-emitted in their canonical form. (So always use canonical form, or don't diff.) This format is intended to make it difficult to use these numbers without writing some sort of special handling code in the hopes that that will cause implementors to also use a fixed point implementation."
                              x-kubernetes-int-or-string: true
                            description: The most that may be used.
                            type: object
                          requests:
                            additionalProperties:
                              description: "Quantity is a fixed-point representation of a number. It provides convenient marshaling/unmarshaling in JSON and YAML, in addition to String() and AsInt64() accessors. The serialization format is: ``` <quantity> ::= <signedNumber><suffix> (Note that <suffix> may be empty, from the \"\" case in <decimalSI>.) <digit> ::= 0 | 1 | ... | 9 <digits> ::= <digit> | <digit><digits> <number> ::= <digits> | <digits>.<digits> | <digits>. | .<digits> <sign> ::= \"+\" | \"-\" <signedNumber> ::= <number> | <sign><number> <suffix> ::= <binarySI> | <decimalExponent> | <decimalSI> <binarySI> ::= Ki | Mi | Gi | Ti | Pi | Ei (International System of units; See: http://physics.nist.gov/cuu/Units/binary.html) <decimalSI> ::= m | \"\" | k | M | G | T | P | E (Note that 1024 = 1Ki but 1000 = 1k; I didn't choose the capitalization.) <decimalExponent> ::= \"e\" <signedNumber> | \"E\" <signedNumber> ``` No matter which of the three exponent forms is used, no quantity may represent a number greater than 2^63-1 in magnitude, nor may it have more than 3 decimal places. Numbers larger or more precise will be capped or rounded up. (E.g.: 0.1m will rounded up to 1m.) This may be extended in the future if we require larger or smaller quantities. When a Quantity is parsed from a string, it will remember the type of suffix it had, and will use the same type again when it is serialized. Before serializing, Quantity will be put in \"canonical form\". This means that Exponent/suffix will be adjusted up or down (with a corresponding increase or decrease in Mantissa) such that: - No precision is lost - No fractional digits will be emitted - The exponent (or suffix) is as large as possible. The sign will be omitted unless the number is negative. Examples: - 1.5 will be serialized as \"1500m\" - 1.5Gi will be serialized as \"1536Mi\" Note that the quantity will NEVER be internally represented by a floating point number. That is the whole point of this exercise. Non-canonical values will still parse as long as they are well formed, but will be re-emitted in their canonical form. (So always use canonical form, or don't diff.) This format is intended to make it difficult to use these numbers without writing some sort of special handling code in the hopes that that will cause implementors to also use a fixed point implementation."
                              x-kubernetes-int-or-string: true
                            description: "What is reserved: cpu, memory or ephemeral-storage."
                            type: object
                        type: object
                      volumeMounts:
                        description: Where it finds the volumes of spec.workload.volumes.
                        items:
                          properties:
                            mountPath:
                              description: Where it appears in the container.
                              type: string
                            name:
                              description: The name of an entry of spec.workload.volumes.
                              type: string
                            readOnly:
                              description: Forbids writing, which only an emptyDir allows anyway.
                              type: boolean
                            subPath:
                              description: "The part of the volume to mount. Default: all."
                              type: string
                          required:
                          - mountPath
                          - name
                          type: object
                        type: array
                    required:
                    - image
                    type: object
                required:
                - type
                type: object
              recordTypes:
                description: "The types of record to manage, of A, AAAA, CNAME, TXT, SRV, NS, PTR, MX, NAPTR and DNAME. Records of a type that is taken out stay in DNS. Default: A, AAAA and CNAME."
                items:
                  type: string
                type: array
              registry:
                description: >-
                  How records are marked as this resource's own. A change rewrites or orphans
                  their ownership, so it must be confirmed with the annotation
                  externaldns.olm.openshift.io/confirm.
                properties:
                  encryption:
                    description: >-
                      Encrypts ownership records, which otherwise show the owner id and the name of
                      each source object.
                    properties:
                      secret:
                        description: >-
                          A Secret with the key aesKey, which holds 32 bytes, or for the v0.22 operand
                          their base64 text.
                        properties:
                          keys:
                            additionalProperties:
                              type: string
                            description: "Other names for its keys, as {ours: theirs}. Where keys become variables, only those listed here then do."
                            type: object
                          name:
                            description: The name of a Secret in the operator's namespace.
                            type: string
                        required:
                        - name
                        type: object
                    required:
                    - secret
                    type: object
                  ownerID:
                    description: "The id written into ownership records. Two instances with one id over one zone delete each other's records. Default: external-dns-NAME, or external-dns-NAME_CLUSTER when the operator has a cluster name; stored on create."
                    type: string
                  txtPrefix:
                    description: "What is put before a record's name to name its ownership record. Default: external-dns-, or none with txtSuffix; stored on create."
                    type: string
                  txtSuffix:
                    description: >-
                      What is put after the first label of a record's name to name its ownership
                      record, in place of txtPrefix.
                    type: string
                  type:
                    description: "Where ownership is kept: in TXT records, in a DynamoDB table, or in AWS Cloud Map (AWSSD, for the Builtin provider aws-sd). With None, every record counts as this resource's own. Default: TXT."
                    enum:
                    - TXT
                    - DynamoDB
                    - AWSSD
                    - None
                    type: string
                  wildcardReplacement:
                    description: "What stands for the * of a wildcard in the name of its ownership record. Default: any for Azure, else none."
                    type: string
                type: object
              safety:
                description: >-
                  Tunes the gate, which delays deletions, holds suspicious changes for approval,
                  and keeps a journal to undo from. Every resource has the gate, except under the
                  registries DynamoDB and AWSSD.
                properties:
                  deletionDelaySeconds:
                    description: "Seconds that a deletion waits, in case its object comes back. Default: 120."
                    format: int32
                    maximum: 86400.0
                    minimum: 0.0
                    type: integer
                  enabled:
                    description: "With false, external-dns writes to DNS by itself, with no delay, hold or journal. A change to false must be confirmed with the annotation externaldns.olm.openshift.io/confirm. Default: true."
                    type: boolean
                  maxDeletions:
                    description: "The most deletions in an hour without approval: a count, or a share of the records owned, which always allows 3. With 0, every deletion needs approval. Default: 30%."
                    x-kubernetes-int-or-string: true
                  maxUpdates:
                    description: "The same for changed records. Default: no limit."
                    x-kubernetes-int-or-string: true
                  protect:
                    description: >-
                      Names that are never deleted or changed without approval. "*.example.com"
                      stands for every name below example.com.
                    items:
                      type: string
                    maxItems: 200
                    type: array
                  purge:
                    description: >-
                      Deletes every record that this resource owns, except protected ones. It must be
                      confirmed with the annotation externaldns.olm.openshift.io/confirm. The
                      condition Purged tells when it is done.
                    type: boolean
                  transient:
                    description: >-
                      Names that come and go, such as those of previews, written as in protect. Their
                      deletions count toward no limit.
                    items:
                      type: string
                    maxItems: 200
                    type: array
                type: object
              sharing:
                description: >-
                  Names that this resource answers together with others, such as those of other
                  clusters. It needs the gate.
                properties:
                  drain:
                    description: Withdraws this resource's addresses from those names, unless they are the last.
                    type: boolean
                  names:
                    description: >-
                      Names that answer with the addresses of every resource that lists them, written
                      as in safety.protect.
                    items:
                      type: string
                    maxItems: 200
                    type: array
                type: object
              source:
                description: The objects that records are made from.
                properties:
                  additionalTypes:
                    description: >-
                      More kinds for the same external-dns to read. They share its namespaces,
                      filters and templates.
                    items:
                      enum:
                      - OpenShiftRoute
                      - Service
                      - CRD
                      - Ingress
                      - GatewayHTTPRoute
                      - GatewayGRPCRoute
                      - GatewayTLSRoute
                      - GatewayTCPRoute
                      - GatewayUDPRoute
                      - IstioGateway
                      - IstioVirtualService
                      - TraefikProxy
                      - ContourHTTPProxy
                      - KongTCPIngress
                      - AmbassadorHost
                      - GlooProxy
                      - SkipperRouteGroup
                      - F5VirtualServer
                      - F5TransportServer
                      - Node
                      - Pod
                      type: string
                    type: array
                  annotationFilter:
                    description: Reads only objects with these annotations.
                    properties:
                      matchExpressions:
                        description: >-
                          matchExpressions is a list of label selector requirements. The requirements are
                          ANDed.
                        items:
                          description: >-
                            A label selector requirement is a selector that contains values, a key, and an
                            operator that relates the key and values.
                          properties:
                            key:
                              description: key is the label key that the selector applies to.
                              type: string
                            operator:
                              description: >-
                                operator represents a key's relationship to a set of values. Valid operators
                                are In, NotIn, Exists and DoesNotExist.
                              type: string
                            values:
                              description: >-
                                values is an array of string values. If the operator is In or NotIn, the values
                                array must be non-empty. If the operator is Exists or DoesNotExist, the values
                                array must be empty. This array is replaced during a strategic merge patch.
                              items:
                                type: string
                              type: array
                          required:
                          - key
                          - operator
                          type: object
                        type: array
                      matchLabels:
                        additionalProperties:
                          type: string
                        description: >-
                          matchLabels is a map of {key,value} pairs. A single {key,value} in the
                          matchLabels map is equivalent to an element of matchExpressions, whose key field is
                          "key", the operator is "In", and the values array contains only "value". The
                          requirements are ANDed.
                        type: object
                    type: object
                  annotationPrefix:
                    description: "How external-dns's annotations begin. A change must be confirmed, and needs the v0.22 operand. Default: external-dns.alpha.kubernetes.io/, stored on create."
                    type: string
                  annotationPrefixAliases:
                    description: >-
                      Other prefixes that are read as annotationPrefix, which wins where an object
                      has an annotation under both. Among these, an earlier one wins.
                    items:
                      type: string
                    maxItems: 10
                    type: array
                  fqdnTemplate:
                    description: >-
                      Go templates that name an object which has no host name of its own, such as
                      {{.Name}}.example.com. Required for Services unless hostnameAnnotation is Allow.
                    items:
                      type: string
                    type: array
                  gateway:
                    description: Options for Gateway API routes, Istio and Ambassador.
                    properties:
                      namespaces:
                        description: "The namespaces where Gateways are read, within the operator's list. For Istio and Ambassador, so are the Services and Ingresses that give the addresses. A route whose Gateway is elsewhere is not published. Default: the namespaces where routes are read."
                        items:
                          type: string
                        type: array
                    type: object
                  hostnameAnnotation:
                    default: Ignore
                    description: >-
                      Whether an object may choose its own name with the hostname annotation. The
                      target and ttl annotations are read either way.
                    enum:
                    - Ignore
                    - Allow
                    type: string
                  ingress:
                    description: Options for Ingresses.
                    properties:
                      classes:
                        description: "Publishes only Ingresses of these classes. Default: every class."
                        items:
                          type: string
                        type: array
                    type: object
                  labelFilter:
                    description: Reads only objects with these labels.
                    properties:
                      matchExpressions:
                        description: >-
                          matchExpressions is a list of label selector requirements. The requirements are
                          ANDed.
                        items:
                          description: >-
                            A label selector requirement is a selector that contains values, a key, and an
                            operator that relates the key and values.
                          properties:
                            key:
                              description: key is the label key that the selector applies to.
                              type: string
                            operator:
                              description: >-
                                operator represents a key's relationship to a set of values. Valid operators
                                are In, NotIn, Exists and DoesNotExist.
                              type: string
                            values:
                              description: >-
                                values is an array of string values. If the operator is In or NotIn, the values
                                array must be non-empty. If the operator is Exists or DoesNotExist, the values
                                array must be empty. This array is replaced during a strategic merge patch.
                              items:
                                type: string
                              type: array
                          required:
                          - key
                          - operator
                          type: object
                        type: array
                      matchLabels:
                        additionalProperties:
                          type: string
                        description: >-
                          matchLabels is a map of {key,value} pairs. A single {key,value} in the
                          matchLabels map is equivalent to an element of matchExpressions, whose key field is
                          "key", the operator is "In", and the values array contains only "value". The
                          requirements are ANDed.
                        type: object
                    type: object
                    x-kubernetes-map-type: atomic
                  namespaceSelector:
                    description: >-
                      Chooses namespaces by label, within the operator's list and within namespaces.
                      The empty selector {} chooses every namespace that the operator manages.
                    properties:
                      matchExpressions:
                        description: >-
                          matchExpressions is a list of label selector requirements. The requirements are
                          ANDed.
                        items:
                          description: >-
                            A label selector requirement is a selector that contains values, a key, and an
                            operator that relates the key and values.
                          properties:
                            key:
                              description: key is the label key that the selector applies to.
                              type: string
                            operator:
                              description: >-
                                operator represents a key's relationship to a set of values. Valid operators
                                are In, NotIn, Exists and DoesNotExist.
                              type: string
                            values:
                              description: >-
                                values is an array of string values. If the operator is In or NotIn, the values
                                array must be non-empty. If the operator is Exists or DoesNotExist, the values
                                array must be empty. This array is replaced during a strategic merge patch.
                              items:
                                type: string
                              type: array
                          required:
                          - key
                          - operator
                          type: object
                        type: array
                      matchLabels:
                        additionalProperties:
                          type: string
                        description: >-
                          matchLabels is a map of {key,value} pairs. A single {key,value} in the
                          matchLabels map is equivalent to an element of matchExpressions, whose key field is
                          "key", the operator is "In", and the values array contains only "value". The
                          requirements are ANDed.
                        type: object
                    type: object
                  namespaces:
                    description: "The namespaces to read, at most 500. Under the policy Sync, one that is removed loses its records. Default: all, or the operator's own list if it has one, stored on create."
                    items:
                      type: string
                    type: array
                  openshiftRouteOptions:
                    description: Options for OpenShift Routes.
                    properties:
                      routerName:
                        description: >-
                          The IngressController whose Routes are published, such as default. A name that
                          admits no Route deletes every record. Without it, each Route's first admitting
                          router is used.
                        type: string
                    required:
                    - routerName
                    type: object
                  service:
                    description: >-
                      Options for Services. Without it, headless, NodePort and ExternalName Services
                      are published too.
                    properties:
                      headlessOnly:
                        description: Of ClusterIP Services, publishes only the headless ones.
                        type: boolean
                      serviceType:
                        default:
                        - LoadBalancer
                        description: "The types to publish: LoadBalancer, ClusterIP, NodePort or ExternalName."
                        items:
                          type: string
                        minItems: 1
                        type: array
                    type: object
                  traefik:
                    description: Options for Traefik's routes.
                    properties:
                      apiGroups:
                        description: The API groups to read. Without these options, it is traefik.io alone.
                        items:
                          enum:
                          - traefik.io
                          - traefik.containo.us
                          type: string
                        minItems: 1
                        type: array
                    required:
                    - apiGroups
                    type: object
                  type:
                    description: The kind of object. CRD means DNSEndpoint.
                    enum:
                    - OpenShiftRoute
                    - Service
                    - CRD
                    - Ingress
                    - GatewayHTTPRoute
                    - GatewayGRPCRoute
                    - GatewayTLSRoute
                    - GatewayTCPRoute
                    - GatewayUDPRoute
                    - IstioGateway
                    - IstioVirtualService
                    - TraefikProxy
                    - ContourHTTPProxy
                    - KongTCPIngress
                    - AmbassadorHost
                    - GlooProxy
                    - SkipperRouteGroup
                    - F5VirtualServer
                    - F5TransportServer
                    - Node
                    - Pod
                    type: string
                required:
                - type
                type: object
              suspend:
                description: Stops external-dns. Its records stay.
                type: boolean
              tenants:
                description: "Which namespaces may publish which names. The longest matching domain decides whose a name is, and a namespace in no entry publishes nothing. It needs the gate. Default: every namespace may publish every name."
                items:
                  description: Some namespaces, and the domains that they may publish in.
                  properties:
                    domains:
                      description: >-
                        Each covers its own name and every name below it. {namespace} stands for the
                        namespace's name.
                      items:
                        type: string
                      maxItems: 100
                      type: array
                    maxDeletions:
                      description: "The most deletions of this entry's names in an hour without approval. Default: that of safety."
                      x-kubernetes-int-or-string: true
                    namespaceSelector:
                      description: The namespaces, by label. With namespaces too, it chooses among those.
                      properties:
                        matchExpressions:
                          description: >-
                            matchExpressions is a list of label selector requirements. The requirements are
                            ANDed.
                          items:
                            description: >-
                              A label selector requirement is a selector that contains values, a key, and an
                              operator that relates the key and values.
                            properties:
                              key:
                                description: key is the label key that the selector applies to.
                                type: string
                              operator:
                                description: >-
                                  operator represents a key's relationship to a set of values. Valid operators
                                  are In, NotIn, Exists and DoesNotExist.
                                type: string
                              values:
                                description: >-
                                  values is an array of string values. If the operator is In or NotIn, the values
                                  array must be non-empty. If the operator is Exists or DoesNotExist, the values
                                  array must be empty. This array is replaced during a strategic merge patch.
                                items:
                                  type: string
                                type: array
                            required:
                            - key
                            - operator
                            type: object
                          type: array
                        matchLabels:
                          additionalProperties:
                            type: string
                          description: >-
                            matchLabels is a map of {key,value} pairs. A single {key,value} in the
                            matchLabels map is equivalent to an element of matchExpressions, whose key field is
                            "key", the operator is "In", and the values array contains only "value". The
                            requirements are ANDed.
                          type: object
                      type: object
                    namespaces:
                      description: The namespaces, by name.
                      items:
                        type: string
                      type: array
                  required:
                  - domains
                  type: object
                maxItems: 500
                type: array
              workload:
                description: Settings of the pod that runs external-dns.
                properties:
                  affinity:
                    description: The pod's affinity.
                    properties:
                      nodeAffinity:
                        description: Describes node affinity scheduling rules for the pod.
                        properties:
                          preferredDuringSchedulingIgnoredDuringExecution:
                            description: >-
                              The scheduler will prefer to schedule pods to nodes that satisfy the affinity
                              expressions specified by this field, but it may choose a node that violates one or
                              more of the expressions.
                            items:
                              description: >-
                                An empty preferred scheduling term matches all objects with implicit weight 0
                                (i.e.
                              properties:
                                preference:
                                  description: A node selector term, associated with the corresponding weight.
                                  properties:
                                    matchExpressions:
                                      description: A list of node selector requirements by node's labels.
                                      items:
                                        description: >-
                                          A node selector requirement is a selector that contains values, a key, and an
                                          operator that relates the key and values.
                                        properties:
                                          key:
                                            description: The label key that the selector applies to.
                                            type: string
                                          operator:
                                            description: Represents a key's relationship to a set of values.
                                            type: string
                                          values:
                                            description: An array of string values.
                                            items:
                                              type: string
                                            type: array
                                        required:
                                        - key
                                        - operator
                                        type: object
                                      type: array
                                    matchFields:
                                      description: A list of node selector requirements by node's fields.
                                      items:
                                        description: >-
                                          A node selector requirement is a selector that contains values, a key, and an
                                          operator that relates the key and values.
                                        properties:
                                          key:
                                            description: The label key that the selector applies to.
                                            type: string
                                          operator:
                                            description: Represents a key's relationship to a set of values.
                                            type: string
                                          values:
                                            description: An array of string values.
                                            items:
                                              type: string
                                            type: array
                                        required:
                                        - key
                                        - operator
                                        type: object
                                      type: array
                                  type: object
                                weight:
                                  description: >-
                                    Weight associated with matching the corresponding nodeSelectorTerm, in the
                                    range 1-100.
                                  format: int32
                                  type: integer
                              required:
                              - preference
                              - weight
                              type: object
                            type: array
                          requiredDuringSchedulingIgnoredDuringExecution:
                            description: >-
                              If the affinity requirements specified by this field are not met at scheduling
                              time, the pod will not be scheduled onto the node.
                            properties:
                              nodeSelectorTerms:
                                description: Required.
                                items:
                                  description: A null or empty node selector term matches no objects.
                                  properties:
                                    matchExpressions:
                                      description: A list of node selector requirements by node's labels.
                                      items:
                                        description: >-
                                          A node selector requirement is a selector that contains values, a key, and an
                                          operator that relates the key and values.
                                        properties:
                                          key:
                                            description: The label key that the selector applies to.
                                            type: string
                                          operator:
                                            description: Represents a key's relationship to a set of values.
                                            type: string
                                          values:
                                            description: An array of string values.
                                            items:
                                              type: string
                                            type: array
                                        required:
                                        - key
                                        - operator
                                        type: object
                                      type: array
                                    matchFields:
                                      description: A list of node selector requirements by node's fields.
                                      items:
                                        description: >-
                                          A node selector requirement is a selector that contains values, a key, and an
                                          operator that relates the key and values.
                                        properties:
                                          key:
                                            description: The label key that the selector applies to.
                                            type: string
                                          operator:
                                            description: Represents a key's relationship to a set of values.
                                            type: string
                                          values:
                                            description: An array of string values.
                                            items:
                                              type: string
                                            type: array
                                        required:
                                        - key
                                        - operator
                                        type: object
                                      type: array
                                  type: object
                                type: array
                            required:
                            - nodeSelectorTerms
                            type: object
                        type: object
                      podAffinity:
                        description: Describes pod affinity scheduling rules (e.g.
                        properties:
                          preferredDuringSchedulingIgnoredDuringExecution:
                            description: >-
                              The scheduler will prefer to schedule pods to nodes that satisfy the affinity
                              expressions specified by this field, but it may choose a node that violates one or
                              more of the expressions.
                            items:
                              description: >-
                                The weights of all of the matched WeightedPodAffinityTerm fields are added
                                per-node to find the most preferred node(s)
                              properties:
                                podAffinityTerm:
                                  description: Required.
                                  properties:
                                    labelSelector:
                                      description: A label query over a set of resources, in this case pods.
                                      properties:
                                        matchExpressions:
                                          description: matchExpressions is a list of label selector requirements.
                                          items:
                                            description: >-
                                              A label selector requirement is a selector that contains values, a key, and an
                                              operator that relates the key and values.
                                            properties:
                                              key:
                                                description: key is the label key that the selector applies to.
                                                type: string
                                              operator:
                                                description: operator represents a key's relationship to a set of values.
                                                type: string
                                              values:
                                                description: values is an array of string values.
                                                items:
                                                  type: string
                                                type: array
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                        matchLabels:
                                          additionalProperties:
                                            type: string
                                          description: matchLabels is a map of {key,value} pairs.
                                          type: object
                                      type: object
                                    matchLabelKeys:
                                      description: >-
                                        MatchLabelKeys is a set of pod label keys to select which pods will be taken
                                        into consideration.
                                      items:
                                        type: string
                                      type: array
                                    mismatchLabelKeys:
                                      description: >-
                                        MismatchLabelKeys is a set of pod label keys to select which pods will be taken
                                        into consideration.
                                      items:
                                        type: string
                                      type: array
                                    namespaceSelector:
                                      description: A label query over the set of namespaces that the term applies to.
                                      properties:
                                        matchExpressions:
                                          description: matchExpressions is a list of label selector requirements.
                                          items:
                                            description: >-
                                              A label selector requirement is a selector that contains values, a key, and an
                                              operator that relates the key and values.
                                            properties:
                                              key:
                                                description: key is the label key that the selector applies to.
                                                type: string
                                              operator:
                                                description: operator represents a key's relationship to a set of values.
                                                type: string
                                              values:
                                                description: values is an array of string values.
                                                items:
                                                  type: string
                                                type: array
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                        matchLabels:
                                          additionalProperties:
                                            type: string
                                          description: matchLabels is a map of {key,value} pairs.
                                          type: object
                                      type: object
                                    namespaces:
                                      description: namespaces specifies a static list of namespace names that the term applies to.
                                      items:
                                        type: string
                                      type: array
                                    topologyKey:
                                      description: >-
                                        This pod should be co-located (affinity) or not co-located (anti-affinity) with
                                        the pods matching the labelSelector in the specified namespaces, where
                                        co-located is defined as running on a node whose value of the label with key topologyKey
                                        matches that of any node on which any of the selected pods is running.
                                      type: string
                                  required:
                                  - topologyKey
                                  type: object
                                weight:
                                  description: >-
                                    weight associated with matching the corresponding podAffinityTerm, in the range
                                    1-100.
                                  format: int32
                                  type: integer
                              required:
                              - podAffinityTerm
                              - weight
                              type: object
                            type: array
                          requiredDuringSchedulingIgnoredDuringExecution:
                            description: >-
                              If the affinity requirements specified by this field are not met at scheduling
                              time, the pod will not be scheduled onto the node.
                            items:
                              description: >-
                                Defines a set of pods (namely those matching the labelSelector relative to the
                                given namespace(s)) that this pod should be co-located (affinity) or not
                                co-located (anti-affinity) with, where co-located is defined as running on a node whose
                                value of the label with key <topologyKey> matches that of any node on which a pod
                                of the set of pods is running
                              properties:
                                labelSelector:
                                  description: A label query over a set of resources, in this case pods.
                                  properties:
                                    matchExpressions:
                                      description: matchExpressions is a list of label selector requirements.
                                      items:
                                        description: >-
                                          A label selector requirement is a selector that contains values, a key, and an
                                          operator that relates the key and values.
                                        properties:
                                          key:
                                            description: key is the label key that the selector applies to.
                                            type: string
                                          operator:
                                            description: operator represents a key's relationship to a set of values.
                                            type: string
                                          values:
                                            description: values is an array of string values.
                                            items:
                                              type: string
                                            type: array
                                        required:
                                        - key
                                        - operator
                                        type: object
                                      type: array
                                    matchLabels:
                                      additionalProperties:
                                        type: string
                                      description: matchLabels is a map of {key,value} pairs.
                                      type: object
                                  type: object
                                matchLabelKeys:
                                  description: >-
                                    MatchLabelKeys is a set of pod label keys to select which pods will be taken
                                    into consideration.
                                  items:
                                    type: string
                                  type: array
                                mismatchLabelKeys:
                                  description: >-
                                    MismatchLabelKeys is a set of pod label keys to select which pods will be taken
                                    into consideration.
                                  items:
                                    type: string
                                  type: array
                                namespaceSelector:
                                  description: A label query over the set of namespaces that the term applies to.
                                  properties:
                                    matchExpressions:
                                      description: matchExpressions is a list of label selector requirements.
                                      items:
                                        description: >-
                                          A label selector requirement is a selector that contains values, a key, and an
                                          operator that relates the key and values.
                                        properties:
                                          key:
                                            description: key is the label key that the selector applies to.
                                            type: string
                                          operator:
                                            description: operator represents a key's relationship to a set of values.
                                            type: string
                                          values:
                                            description: values is an array of string values.
                                            items:
                                              type: string
                                            type: array
                                        required:
                                        - key
                                        - operator
                                        type: object
                                      type: array
                                    matchLabels:
                                      additionalProperties:
                                        type: string
                                      description: matchLabels is a map of {key,value} pairs.
                                      type: object
                                  type: object
                                namespaces:
                                  description: namespaces specifies a static list of namespace names that the term applies to.
                                  items:
                                    type: string
                                  type: array
                                topologyKey:
                                  description: >-
                                    This pod should be co-located (affinity) or not co-located (anti-affinity) with
                                    the pods matching the labelSelector in the specified namespaces, where
                                    co-located is defined as running on a node whose value of the label with key topologyKey
                                    matches that of any node on which any of the selected pods is running.
                                  type: string
                              required:
                              - topologyKey
                              type: object
                            type: array
                        type: object
                      podAntiAffinity:
                        description: Describes pod anti-affinity scheduling rules (e.g.
                        properties:
                          preferredDuringSchedulingIgnoredDuringExecution:
                            description: >-
                              The scheduler will prefer to schedule pods to nodes that satisfy the
                              anti-affinity expressions specified by this field, but it may choose a node that violates
                              one or more of the expressions.
                            items:
                              description: >-
                                The weights of all of the matched WeightedPodAffinityTerm fields are added
                                per-node to find the most preferred node(s)
                              properties:
                                podAffinityTerm:
                                  description: Required.
                                  properties:
                                    labelSelector:
                                      description: A label query over a set of resources, in this case pods.
                                      properties:
                                        matchExpressions:
                                          description: matchExpressions is a list of label selector requirements.
                                          items:
                                            description: >-
                                              A label selector requirement is a selector that contains values, a key, and an
                                              operator that relates the key and values.
                                            properties:
                                              key:
                                                description: key is the label key that the selector applies to.
                                                type: string
                                              operator:
                                                description: operator represents a key's relationship to a set of values.
                                                type: string
                                              values:
                                                description: values is an array of string values.
                                                items:
                                                  type: string
                                                type: array
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                        matchLabels:
                                          additionalProperties:
                                            type: string
                                          description: matchLabels is a map of {key,value} pairs.
                                          type: object
                                      type: object
                                    matchLabelKeys:
                                      description: >-
                                        MatchLabelKeys is a set of pod label keys to select which pods will be taken
                                        into consideration.
                                      items:
                                        type: string
                                      type: array
                                    mismatchLabelKeys:
                                      description: >-
                                        MismatchLabelKeys is a set of pod label keys to select which pods will be taken
                                        into consideration.
                                      items:
                                        type: string
                                      type: array
                                    namespaceSelector:
                                      description: A label query over the set of namespaces that the term applies to.
                                      properties:
                                        matchExpressions:
                                          description: matchExpressions is a list of label selector requirements.
                                          items:
                                            description: >-
                                              A label selector requirement is a selector that contains values, a key, and an
                                              operator that relates the key and values.
                                            properties:
                                              key:
                                                description: key is the label key that the selector applies to.
                                                type: string
                                              operator:
                                                description: operator represents a key's relationship to a set of values.
                                                type: string
                                              values:
                                                description: values is an array of string values.
                                                items:
                                                  type: string
                                                type: array
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                        matchLabels:
                                          additionalProperties:
                                            type: string
                                          description: matchLabels is a map of {key,value} pairs.
                                          type: object
                                      type: object
                                    namespaces:
                                      description: namespaces specifies a static list of namespace names that the term applies to.
                                      items:
                                        type: string
                                      type: array
                                    topologyKey:
                                      description: >-
                                        This pod should be co-located (affinity) or not co-located (anti-affinity) with
                                        the pods matching the labelSelector in the specified namespaces, where
                                        co-located is defined as running on a node whose value of the label with key topologyKey
                                        matches that of any node on which any of the selected pods is running.
                                      type: string
                                  required:
                                  - topologyKey
                                  type: object
                                weight:
                                  description: >-
                                    weight associated with matching the corresponding podAffinityTerm, in the range
                                    1-100.
                                  format: int32
                                  type: integer
                              required:
                              - podAffinityTerm
                              - weight
                              type: object
                            type: array
                          requiredDuringSchedulingIgnoredDuringExecution:
                            description: >-
                              If the anti-affinity requirements specified by this field are not met at
                              scheduling time, the pod will not be scheduled onto the node.
                            items:
                              description: >-
                                Defines a set of pods (namely those matching the labelSelector relative to the
                                given namespace(s)) that this pod should be co-located (affinity) or not
                                co-located (anti-affinity) with, where co-located is defined as running on a node whose
                                value of the label with key <topologyKey> matches that of any node on which a pod
                                of the set of pods is running
                              properties:
                                labelSelector:
                                  description: A label query over a set of resources, in this case pods.
                                  properties:
                                    matchExpressions:
                                      description: matchExpressions is a list of label selector requirements.
                                      items:
                                        description: >-
                                          A label selector requirement is a selector that contains values, a key, and an
                                          operator that relates the key and values.
                                        properties:
                                          key:
                                            description: key is the label key that the selector applies to.
                                            type: string
                                          operator:
                                            description: operator represents a key's relationship to a set of values.
                                            type: string
                                          values:
                                            description: values is an array of string values.
                                            items:
                                              type: string
                                            type: array
                                        required:
                                        - key
                                        - operator
                                        type: object
                                      type: array
                                    matchLabels:
                                      additionalProperties:
                                        type: string
                                      description: matchLabels is a map of {key,value} pairs.
                                      type: object
                                  type: object
                                matchLabelKeys:
                                  description: >-
                                    MatchLabelKeys is a set of pod label keys to select which pods will be taken
                                    into consideration.
                                  items:
                                    type: string
                                  type: array
                                mismatchLabelKeys:
                                  description: >-
                                    MismatchLabelKeys is a set of pod label keys to select which pods will be taken
                                    into consideration.
                                  items:
                                    type: string
                                  type: array
                                namespaceSelector:
                                  description: A label query over the set of namespaces that the term applies to.
                                  properties:
                                    matchExpressions:
                                      description: matchExpressions is a list of label selector requirements.
                                      items:
                                        description: >-
                                          A label selector requirement is a selector that contains values, a key, and an
                                          operator that relates the key and values.
                                        properties:
                                          key:
                                            description: key is the label key that the selector applies to.
                                            type: string
                                          operator:
                                            description: operator represents a key's relationship to a set of values.
                                            type: string
                                          values:
                                            description: values is an array of string values.
                                            items:
                                              type: string
                                            type: array
                                        required:
                                        - key
                                        - operator
                                        type: object
                                      type: array
                                    matchLabels:
                                      additionalProperties:
                                        type: string
                                      description: matchLabels is a map of {key,value} pairs.
                                      type: object
                                  type: object
                                namespaces:
                                  description: namespaces specifies a static list of namespace names that the term applies to.
                                  items:
                                    type: string
                                  type: array
                                topologyKey:
                                  description: >-
                                    This pod should be co-located (affinity) or not co-located (anti-affinity) with
                                    the pods matching the labelSelector in the specified namespaces, where
                                    co-located is defined as running on a node whose value of the label with key topologyKey
                                    matches that of any node on which any of the selected pods is running.
                                  type: string
                              required:
                              - topologyKey
                              type: object
                            type: array
                        type: object
                    type: object
                  env:
                    description: >-
                      More variables for external-dns. Those that set its flags, or that the operator
                      sets, are refused.
                    items:
                      description: An environment variable.
                      properties:
                        name:
                          description: Its name.
                          type: string
                        value:
                          description: "Its value, taken literally: $(NAME) is not expanded."
                          type: string
                        valueFrom:
                          description: Where else its value comes from. A change there does not restart the pod.
                          properties:
                            configMapKeyRef:
                              description: A key of a ConfigMap in the operator's namespace.
                              properties:
                                key:
                                  description: The key in it.
                                  type: string
                                name:
                                  description: The object's name.
                                  type: string
                                optional:
                                  description: Lets the pod start without it.
                                  type: boolean
                              required:
                              - key
                              - name
                              type: object
                            fieldRef:
                              description: A field of the pod.
                              properties:
                                fieldPath:
                                  description: A path such as metadata.name or status.podIP.
                                  type: string
                              required:
                              - fieldPath
                              type: object
                            secretKeyRef:
                              description: A key of a Secret in the operator's namespace.
                              properties:
                                key:
                                  description: The key in it.
                                  type: string
                                name:
                                  description: The object's name.
                                  type: string
                                optional:
                                  description: Lets the pod start without it.
                                  type: boolean
                              required:
                              - key
                              - name
                              type: object
                          type: object
                      required:
                      - name
                      type: object
                    type: array
                  imagePullSecrets:
                    description: Secrets for pulling the pod's images.
                    items:
                      properties:
                        name:
                          description: The name of a Secret in the operator's namespace.
                          type: string
                      required:
                      - name
                      type: object
                    type: array
                  nodeSelector:
                    additionalProperties:
                      type: string
                    description: Node labels that the pod requires, besides kubernetes.io/os=linux.
                    type: object
                  podAnnotations:
                    additionalProperties:
                      type: string
                    description: More annotations for the pod.
                    type: object
                  podLabels:
                    additionalProperties:
                      type: string
                    description: More labels for the pod.
                    type: object
                  priorityClassName:
                    description: The pod's PriorityClass.
                    type: string
                  resources:
                    description: "Requests and limits of each container: external-dns, a webhook provider and the view."
                    properties:
                      limits:
                        additionalProperties:
                          description: "Quantity is a fixed-point representation of a number. It provides convenient marshaling/unmarshaling in JSON and YAML, in addition to String() and AsInt64() accessors. The serialization format is: ``` <quantity> ::= <signedNumber><suffix> (Note that <suffix> may be empty, from the \"\" case in <decimalSI>.) <digit> ::= 0 | 1 | ... | 9 <digits> ::= <digit> | <digit><digits> <number> ::= <digits> | <digits>.<digits> | <digits>. | .<digits> <sign> ::= \"+\" | \"-\" <signedNumber> ::= <number> | <sign><number> <suffix> ::= <binarySI> | <decimalExponent> | <decimalSI> <binarySI> ::= Ki | Mi | Gi | Ti | Pi | Ei (International System of units; See: http://physics.nist.gov/cuu/Units/binary.html) <decimalSI> ::= m | \"\" | k | M | G | T | P | E (Note that 1024 = 1Ki but 1000 = 1k; I didn't choose the capitalization.) <decimalExponent> ::= \"e\" <signedNumber> | \"E\" <signedNumber> ``` No matter which of the three exponent forms is used, no quantity may represent a number greater than 2^63-1 in magnitude, nor may it have more than 3 decimal places. Numbers larger or more precise will be capped or rounded up. (E.g.: 0.1m will rounded up to 1m.) This may be extended in the future if we require larger or smaller quantities. When a Quantity is parsed from a string, it will remember the type of suffix it had, and will use the same type again when it is serialized. Before serializing, Quantity will be put in \"canonical form\". This means that Exponent/suffix will be adjusted up or down (with a corresponding increase or decrease in Mantissa) such that: - No precision is lost - No fractional digits will be emitted - The exponent (or suffix) is as large as possible. The sign will be omitted unless the number is negative. Examples: - 1.5 will be serialized as \"1500m\" - 1.5Gi will be serialized as \"1536Mi\" Note that the quantity will NEVER be internally represented by a floating point number. That is the whole point of this exercise. Non-canonical values will still parse as long as they are well formed, but will be re-emitted in their canonical form. (So always use canonical form, or don't diff.) This format is intended to make it difficult to use these numbers without writing some sort of special handling code in the hopes that that will cause implementors to also use a fixed point implementation."
                          x-kubernetes-int-or-string: true
                        description: The most that may be used.
                        type: object
                      requests:
                        additionalProperties:
                          description: "Quantity is a fixed-point representation of a number. It provides convenient marshaling/unmarshaling in JSON and YAML, in addition to String() and AsInt64() accessors. The serialization format is: ``` <quantity> ::= <signedNumber><suffix> (Note that <suffix> may be empty, from the \"\" case in <decimalSI>.) <digit> ::= 0 | 1 | ... | 9 <digits> ::= <digit> | <digit><digits> <number> ::= <digits> | <digits>.<digits> | <digits>. | .<digits> <sign> ::= \"+\" | \"-\" <signedNumber> ::= <number> | <sign><number> <suffix> ::= <binarySI> | <decimalExponent> | <decimalSI> <binarySI> ::= Ki | Mi | Gi | Ti | Pi | Ei (International System of units; See: http://physics.nist.gov/cuu/Units/binary.html) <decimalSI> ::= m | \"\" | k | M | G | T | P | E (Note that 1024 = 1Ki but 1000 = 1k; I didn't choose the capitalization.) <decimalExponent> ::= \"e\" <signedNumber> | \"E\" <signedNumber> ``` No matter which of the three exponent forms is used, no quantity may represent a number greater than 2^63-1 in magnitude, nor may it have more than 3 decimal places. Numbers larger or more precise will be capped or rounded up. (E.g.: 0.1m will rounded up to 1m.) This may be extended in the future if we require larger or smaller quantities. When a Quantity is parsed from a string, it will remember the type of suffix it had, and will use the same type again when it is serialized. Before serializing, Quantity will be put in \"canonical form\". This means that Exponent/suffix will be adjusted up or down (with a corresponding increase or decrease in Mantissa) such that: - No precision is lost - No fractional digits will be emitted - The exponent (or suffix) is as large as possible. The sign will be omitted unless the number is negative. Examples: - 1.5 will be serialized as \"1500m\" - 1.5Gi will be serialized as \"1536Mi\" Note that the quantity will NEVER be internally represented by a floating point number. That is the whole point of this exercise. Non-canonical values will still parse as long as they are well formed, but will be re-emitted in their canonical form. (So always use canonical form, or don't diff.) This format is intended to make it difficult to use these numbers without writing some sort of special handling code in the hopes that that will cause implementors to also use a fixed point implementation."
                          x-kubernetes-int-or-string: true
                        description: "What is reserved: cpu, memory or ephemeral-storage."
                        type: object
                    type: object
                  serviceAccountAnnotations:
                    additionalProperties:
                      type: string
                    description: >-
                      Annotations for the ServiceAccount external-dns-NAME, such as
                      eks.amazonaws.com/role-arn. A change restarts the pod.
                    type: object
                  serviceAccountName:
                    description: "An existing ServiceAccount in the operator's namespace to run as. The operator binds it to the roles that the sources need, and does not alter it. Default: external-dns-NAME, which the operator makes."
                    type: string
                  tolerations:
                    description: "The pod's tolerations. Default: one for node-role.kubernetes.io/master."
                    items:
                      description: >-
                        The pod this Toleration is attached to tolerates any taint that matches the
                        triple <key,value,effect> using the matching operator <operator>.
                      properties:
                        effect:
                          description: >-
                            Effect indicates the taint effect to match. Empty means match all taint
                            effects. When specified, allowed values are NoSchedule, PreferNoSchedule and NoExecute.
                          type: string
                        key:
                          description: >-
                            Key is the taint key that the toleration applies to. Empty means match all
                            taint keys. If the key is empty, operator must be Exists; this combination means to
                            match all values and all keys.
                          type: string
                        operator:
                          description: >-
                            Operator represents a key's relationship to the value. Valid operators are
                            Exists and Equal. Defaults to Equal. Exists is equivalent to wildcard for value, so
                            that a pod can tolerate all taints of a particular category.
                          type: string
                        tolerationSeconds:
                          description: >-
                            TolerationSeconds represents the period of time the toleration (which must be
                            of effect NoExecute, otherwise this field is ignored) tolerates the taint. By
                            default, it is not set, which means tolerate the taint forever (do not evict). Zero
                            and negative values will be treated as 0 (evict immediately) by the system.
                          format: int64
                          type: integer
                        value:
                          description: >-
                            Value is the taint value the toleration matches to. If the operator is Exists,
                            the value should be empty, otherwise just a regular string.
                          type: string
                      type: object
                    type: array
                  volumeMounts:
                    description: >-
                      Where external-dns finds them. Behind the gate, only the process that reaches
                      the provider has them.
                    items:
                      properties:
                        mountPath:
                          description: Where it appears in the container.
                          type: string
                        name:
                          description: The name of an entry of spec.workload.volumes.
                          type: string
                        readOnly:
                          description: Forbids writing, which only an emptyDir allows anyway.
                          type: boolean
                        subPath:
                          description: "The part of the volume to mount. Default: all."
                          type: string
                      required:
                      - mountPath
                      - name
                      type: object
                    type: array
                  volumes:
                    description: >-
                      More volumes for the pod, each a secret, a configMap, an emptyDir or projected
                      tokens.
                    items:
                      properties:
                        configMap:
                          description: >-
                            A ConfigMap in the operator's namespace. A change there does not restart the
                            pod.
                          properties:
                            defaultMode:
                              description: "The files' permissions. Default: 420, which is 0644."
                              format: int32
                              maximum: 511.0
                              minimum: 0.0
                              type: integer
                            items:
                              description: "The keys to present. Default: all, each under its own name."
                              items:
                                properties:
                                  key:
                                    description: The key.
                                    type: string
                                  path:
                                    description: Its file's path within the volume.
                                    type: string
                                required:
                                - key
                                - path
                                type: object
                              type: array
                            name:
                              description: The ConfigMap's name.
                              type: string
                            optional:
                              description: Lets the pod start without it.
                              type: boolean
                          required:
                          - name
                          type: object
                        emptyDir:
                          description: An empty folder that lasts as long as the pod.
                          properties:
                            medium:
                              description: Memory, or empty for the node's disk.
                              type: string
                            sizeLimit:
                              description: The most that it may hold.
                              x-kubernetes-int-or-string: true
                          type: object
                        name:
                          description: The name that mounts refer to.
                          type: string
                        projected:
                          description: >-
                            Tokens of the pod's ServiceAccount, for a service that takes them in place of a
                            key.
                          properties:
                            sources:
                              description: One entry for each token.
                              items:
                                properties:
                                  serviceAccountToken:
                                    description: The token.
                                    properties:
                                      audience:
                                        description: Whom it is for, such as sts.amazonaws.com.
                                        type: string
                                      expirationSeconds:
                                        description: "Its lifetime. Default: 3600."
                                        format: int64
                                        maximum: 31536000.0
                                        minimum: 600.0
                                        type: integer
                                      path:
                                        description: Its file's path within the volume.
                                        type: string
                                    required:
                                    - audience
                                    - path
                                    type: object
                                required:
                                - serviceAccountToken
                                type: object
                              type: array
                          required:
                          - sources
                          type: object
                        secret:
                          description: A Secret in the operator's namespace. A change there does not restart the pod.
                          properties:
                            defaultMode:
                              description: "The files' permissions. Default: 420, which is 0644."
                              format: int32
                              maximum: 511.0
                              minimum: 0.0
                              type: integer
                            items:
                              description: "The keys to present. Default: all, each under its own name."
                              items:
                                properties:
                                  key:
                                    description: The key.
                                    type: string
                                  path:
                                    description: Its file's path within the volume.
                                    type: string
                                required:
                                - key
                                - path
                                type: object
                              type: array
                            optional:
                              description: Lets the pod start without it.
                              type: boolean
                            secretName:
                              description: The Secret's name.
                              type: string
                          required:
                          - secretName
                          type: object
                      required:
                      - name
                      type: object
                    type: array
                type: object
              zones:
                description: "The provider's ids of the zones to manage, each served by its own container. An id matches by suffix. Default: every zone that the credentials can see."
                items:
                  type: string
                maxItems: 10
                type: array
            required:
            - provider
            - source
            type: object
          status:
            default:
              observedGeneration: -1
            description: What the operator last saw.
            properties:
              conditions:
                description: >-
                  Ready sums up the others. Reconciling and Stalled appear only while true.
                  Synced tells whether external-dns reaches its provider.
                items:
                  description: One aspect of the resource's state.
                  properties:
                    lastTransitionTime:
                      description: When the status last changed.
                      format: date-time
                      type: string
                    message:
                      description: The cause, for people.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: The generation of the spec that this condition describes.
                      format: int64
                      type: integer
                    reason:
                      description: The cause, as one CamelCase word.
                      type: string
                    status:
                      description: Whether it holds.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: The aspect, such as Ready.
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              leftoverAccess:
                description: >-
                  Namespaces outside the operator's list where external-dns still has a
                  RoleBinding, which the operator has no right to delete.
                items:
                  type: string
                type: array
              namespaces:
                description: The namespaces that external-dns reads now. Absent when it reads all.
                items:
                  type: string
                type: array
              observedGeneration:
                description: The generation of the spec that this status describes.
                format: int64
                type: integer
              operandNamespace:
                description: The namespace where external-dns runs.
                type: string
              pins:
                description: The names that an undo keeps at an earlier value.
                properties:
                  count:
                    description: How many names are pinned.
                    format: uint32
                    minimum: 0.0
                    type: integer
                  examples:
                    description: At most 20 of them.
                    items:
                      type: string
                    type: array
                required:
                - count
                - examples
                type: object
              plan:
                description: The changes that the gate holds.
                properties:
                  create:
                    description: Records to create.
                    format: uint32
                    minimum: 0.0
                    type: integer
                  delete:
                    description: Records to delete.
                    format: uint32
                    minimum: 0.0
                    type: integer
                  examples:
                    default: []
                    description: At most 20 of the changes. The command plan shows all.
                    items:
                      type: string
                    type: array
                  id:
                    description: "The annotation externaldns.olm.openshift.io/confirm: plan=ID releases what this plan lists, and nothing else. Protected names are left out, unless it lists only such names."
                    type: string
                  reason:
                    description: The weightiest reason why they are held.
                    enum:
                    - DryRun
                    - RecordsLost
                    - FirstContact
                    - ResourceEdited
                    - AddressLost
                    - TooManyDeletions
                    - TooManyUpdates
                    - Contested
                    - Protected
                    type: string
                  since:
                    description: When the oldest was first held.
                    format: date-time
                    type: string
                  unlisted:
                    description: Further held changes, which a later plan lists.
                    format: uint32
                    minimum: 0.0
                    type: integer
                  update:
                    description: Records to change.
                    format: uint32
                    minimum: 0.0
                    type: integer
                required:
                - create
                - delete
                - id
                - reason
                - since
                - update
                type: object
              records:
                description: How many of the wanted records are published. Only a gate knows.
                properties:
                  examples:
                    default: []
                    description: At most 20 of the problems. The command records shows all.
                    items:
                      description: A name that is not published as asked.
                      properties:
                        message:
                          description: The cause and the fix.
                          type: string
                        name:
                          description: The DNS name.
                          type: string
                        reason:
                          description: The cause, as one word.
                          enum:
                          - Rejected
                          - NotApplied
                          - InvalidName
                          - InvalidTarget
                          - NotAllowed
                          - NameTaken
                          - OwnedByOther
                          - Unowned
                          - Contested
                          - Evicted
                          - NoZone
                          - Occluded
                          - Policy
                          - Held
                          - Pinned
                          - OutsideDomains
                          - NoTarget
                          - Filtered
                          - OutsideScope
                          - Leftover
                          - Deleted
                          - Pending
                          - Drained
                          - Unverified
                          - Published
                          type: string
                        source:
                          description: The object that asks for it.
                          type: string
                        type:
                          description: The type of the record.
                          type: string
                      required:
                      - message
                      - name
                      - reason
                      - type
                      type: object
                    type: array
                  problems:
                    description: Those that are not published, for a known reason.
                    format: uint32
                    minimum: 0.0
                    type: integer
                  published:
                    description: Those that were read back from the provider.
                    format: uint32
                    minimum: 0.0
                    type: integer
                  summary:
                    description: Published and wanted, such as 39/41.
                    type: string
                  wanted:
                    description: The records that objects ask for. One that two objects ask for counts twice.
                    format: uint32
                    minimum: 0.0
                    type: integer
                required:
                - problems
                - published
                - summary
                - wanted
                type: object
              sources:
                description: The kinds of source in the spec, separated by commas.
                type: string
              spentConfirmations:
                description: >-
                  The entries of the annotation externaldns.olm.openshift.io/confirm that have
                  been used, and confirm no more.
                items:
                  type: string
                type: array
              zones:
                description: The zone ids that external-dns was last given.
                items:
                  type: string
                type: array
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
