groups:
  - name: external-dns-operator
    rules:
      - alert: ExternalDNSNotSynced
        expr: max by (name) (external_dns_operator_resource_condition{type="Synced", status="False"}) == 1
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "external-dns for {{ $labels.name }} is not updating DNS."
          runbook: docs/monitoring.md#externaldnsnotsynced
      - alert: ExternalDNSNotReady
        expr: >-
          max by (name) (external_dns_operator_resource_condition{type="Ready", status="False"}) == 1
          unless on (name) external_dns_operator_resource_condition{type="Synced", status="False"}
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The ExternalDNS {{ $labels.name }} is not ready."
          runbook: docs/monitoring.md#externaldnsnotready
      - alert: ExternalDNSChangesHeld
        expr: max by (name) (external_dns_operator_changes_held) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "DNS changes of {{ $labels.name }} wait for approval."
          runbook: docs/monitoring.md#externaldnschangesheld
      - alert: ExternalDNSRecordsNotPublished
        # Holds have their own alert, and a name outside the domains is often another resource's.
        expr: max by (name, reason) (external_dns_operator_record_problems{reason!~"Held|OutsideDomains"}) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Records of {{ $labels.name }} are not published: {{ $labels.reason }}."
          runbook: docs/monitoring.md#externaldnsrecordsnotpublished
      - alert: ExternalDNSNamespaceUnavailable
        expr: max by (managed_namespace) (external_dns_operator_namespace_healthy) == 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The namespace {{ $labels.managed_namespace }} is missing or forbidden."
          runbook: docs/monitoring.md#externaldnsnamespaceunavailable
      - alert: ExternalDNSOperatorNoLeader
        expr: absent(external_dns_operator_leader == 1)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No replica of the operator is reconciling.
          runbook: docs/monitoring.md#externaldnsoperatornoleader
      - alert: ExternalDNSOperatorFailing
        expr: >-
          sum(rate(external_dns_operator_reconciles_total{result="error"}[5m])) > 0
          or min(external_dns_operator_caches_synced) == 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The operator cannot read from or write to the API server.
          runbook: docs/monitoring.md#externaldnsoperatorfailing
      - alert: ExternalDNSOperatorCRDOutdated
        expr: max(external_dns_operator_crd_outdated) == 1
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: An older CRD hides fields of ExternalDNS resources.
          runbook: docs/monitoring.md#externaldnsoperatorcrdoutdated
      - alert: ExternalDNSOperatorCertificateExpiring
        expr: min(external_dns_operator_certificate_expiry_timestamp_seconds) - time() < 2 * 86400
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The webhook's certificate expires within two days.
          runbook: docs/monitoring.md#externaldnsoperatorcertificateexpiring
