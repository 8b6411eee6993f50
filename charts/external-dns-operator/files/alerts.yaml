groups:
  - name: external-dns-operator
    rules:
      - alert: ExternalDNSNotSynced
        expr: max by (name) (external_dns_operator_resource_condition{type="Synced", status="False"}) == 1
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "external-dns for {{ $labels.name }} is not updating DNS."
          description: "Records still resolve, and changes are not published. Run: kubectl get externaldns {{ $labels.name }} -o wide"
          runbook_url: "docs/monitoring.md#externaldnsnotsynced"
      - alert: ExternalDNSNotReady
        expr: >-
          max by (name) (external_dns_operator_resource_condition{type="Ready", status="False"}) == 1
          unless on (name) external_dns_operator_resource_condition{type="Synced", status="False"}
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The ExternalDNS {{ $labels.name }} is not ready."
          description: "Its operand may run on an earlier spec. Run: kubectl describe externaldns {{ $labels.name }}"
          runbook_url: "docs/monitoring.md#externaldnsnotready"
      - alert: ExternalDNSChangesHeld
        expr: max by (name) (external_dns_operator_changes_held) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "DNS changes of {{ $labels.name }} wait for approval."
          description: "The records resolve as before until then. Run: kubectl externaldns plan {{ $labels.name }}"
          runbook_url: "docs/monitoring.md#externaldnschangesheld"
      - alert: ExternalDNSRecordsNotPublished
        # Holds and pins have their own alerts, and a name outside the domains is often another resource's.
        expr: max by (name, reason) (external_dns_operator_record_problems{reason!~"Held|Pinned|OutsideDomains"}) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Records of {{ $labels.name }} are not published: {{ $labels.reason }}."
          description: "Other names are not affected. Run: kubectl externaldns records {{ $labels.name }} --problems"
          runbook_url: "docs/monitoring.md#externaldnsrecordsnotpublished"
      - alert: ExternalDNSNamesPinned
        expr: max by (name) (external_dns_operator_pins) > 0
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "Names of {{ $labels.name }} are pinned, and do not follow their objects."
          description: "Correct the objects first. Then run: kubectl externaldns undo {{ $labels.name }} --release"
          runbook_url: "docs/monitoring.md#externaldnsnamespinned"
      - alert: ExternalDNSClaimNotTakenUp
        expr: >-
          max by (name) (external_dns_operator_shared_claims_not_taken_up) > 0
          or max by (name) (external_dns_operator_shared_claims_unreadable) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "A shared name of {{ $labels.name }} does not answer with what its members claim."
          description: "Its holder may be down, or a claim damaged. Run: kubectl externaldns records {{ $labels.name }} --problems"
          runbook_url: "docs/monitoring.md#externaldnsclaimnottakenup"
      - alert: ExternalDNSNamespaceUnavailable
        expr: max by (managed_namespace) (external_dns_operator_namespace_healthy) == 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The namespace {{ $labels.managed_namespace }} is missing or forbidden."
          description: "Create it and upgrade the release, or take it off the list. Run: kubectl get namespace {{ $labels.managed_namespace }}"
          runbook_url: "docs/monitoring.md#externaldnsnamespaceunavailable"
      - alert: ExternalDNSOperatorNoLeader
        expr: absent(external_dns_operator_leader == 1)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No replica of the operator is reconciling.
          description: "Operands keep running. Run: kubectl get pods --all-namespaces --selector app.kubernetes.io/name=external-dns-operator"
          runbook_url: "docs/monitoring.md#externaldnsoperatornoleader"
      - alert: ExternalDNSOperatorFailing
        expr: >-
          sum(rate(external_dns_operator_reconciles_total{result="error"}[5m])) > 0
          or min(external_dns_operator_caches_synced) == 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The operator cannot read from or write to the API server.
          description: "The log has the API server's answer. Run: kubectl logs --namespace OPERATOR_NAMESPACE deployment/external-dns-operator"
          runbook_url: "docs/monitoring.md#externaldnsoperatorfailing"
      - alert: ExternalDNSOperatorCRDOutdated
        expr: max(external_dns_operator_crd_outdated) == 1
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: An older CRD hides fields of ExternalDNS resources.
          description: "No operand is being changed. Run: external-dns-operator crd | kubectl apply --server-side --force-conflicts -f -"
          runbook_url: "docs/monitoring.md#externaldnsoperatorcrdoutdated"
      - alert: ExternalDNSOperatorCertificateExpiring
        expr: min(external_dns_operator_certificate_expiry_timestamp_seconds) - time() < 2 * 86400
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The webhook's certificate expires within two days.
          description: "After that, no resource can be changed. Run: kubectl logs --namespace OPERATOR_NAMESPACE deployment/external-dns-operator"
          runbook_url: "docs/monitoring.md#externaldnsoperatorcertificateexpiring"
