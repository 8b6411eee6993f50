apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: dnsreports.externaldns.olm.openshift.io
spec:
  group: externaldns.olm.openshift.io
  names:
    kind: DNSReport
    listKind: DNSReportList
    plural: dnsreports
    singular: dnsreport
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.summary
      name: Records
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    name: v1beta1
    schema:
      openAPIV3Schema:
        properties:
          status:
            description: >-
              What became of the names that this namespace asks one ExternalDNS for. Many
              names are spread over several reports.
            properties:
              conditions:
                default: []
                description: >-
                  Ready is true while every record is published. Names that the ExternalDNS
                  filters out do not count.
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
                  - type
                  - status
                  - reason
                  - message
                  - lastTransitionTime
                  type: object
                type: array
              objects:
                additionalProperties:
                  properties:
                    records:
                      description: How many records it has in all reports of this gate.
                      format: uint32
                      minimum: 0
                      type: integer
                    revision:
                      description: A digest of the object's spec, labels, annotations and addresses.
                      type: string
                  required:
                  - revision
                  - records
                  type: object
                default: {}
                description: >-
                  By source, the version of the object that the records describe. It is absent
                  just after a change.
                type: object
              records:
                default: []
                description: The state of each record.
                items:
                  description: One record, as one object asks for it. A gate's journal stores these.
                  properties:
                    delayed:
                      description: Whether it only waits for time to pass.
                      type: boolean
                    indirect:
                      description: >-
                        Whether DNS may answer with other values than its targets, as for an alias, a
                        proxy or a weighted set.
                      type: boolean
                    members:
                      description: The resources that answer a shared name together.
                      items:
                        description: One resource's part in a shared name.
                        properties:
                          drained:
                            description: Whether it has withdrawn its addresses.
                            type: boolean
                          evicted:
                            description: Whether another member has dropped its addresses.
                            type: boolean
                          holder:
                            description: Whether it writes the name's record.
                            type: boolean
                          owner:
                            description: Its owner id.
                            type: string
                          targets:
                            description: The addresses that it claims.
                            items:
                              type: string
                            type: array
                        required:
                        - owner
                        - targets
                        - holder
                        type: object
                      type: array
                    message:
                      description: >-
                        The cause, then the fix. A team reads it, so it names nothing of another
                        namespace.
                      type: string
                    name:
                      type: string
                    published:
                      description: Whether the provider lists it as it is wanted.
                      type: boolean
                    reason:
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
                    setIdentifier:
                      type: string
                    shared:
                      description: Whether objects of another namespace ask for the name too.
                      type: boolean
                    source:
                      description: Such as `ingress/team-a/shop`.
                      type: string
                    targets:
                      items:
                        type: string
                      type: array
                    ttl:
                      format: int64
                      type: integer
                    type:
                      description: Empty if the name never became a record.
                      type: string
                    wanted:
                      description: False for a record that only the zone has.
                      type: boolean
                    warning:
                      description: >-
                        What the object asks for that has no effect, such as an annotation that cannot
                        be read.
                      type: string
                  required:
                  - name
                  - type
                  - targets
                  - wanted
                  - published
                  - reason
                  - message
                  type: object
                type: array
              resource:
                default: ""
                description: The name of the ExternalDNS.
                type: string
              summary:
                default: ""
                description: Published and wanted records, such as 3/4.
                type: string
            type: object
        type: object
    served: true
    storage: true
