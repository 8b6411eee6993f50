rule_files: [../../charts/external-dns-operator/files/alerts.yaml]
tests:
  - name: a healthy operator, and a fault that passes
    interval: 1m
    input_series:
      - {series: 'external_dns_operator_leader{pod="a"}', values: 1x30}
      - {series: 'external_dns_operator_leader{pod="b"}', values: 0x30}
      - {series: external_dns_operator_caches_synced, values: 1x30}
      - {series: external_dns_operator_crd_outdated, values: 0x30}
      - {series: external_dns_operator_certificate_expiry_timestamp_seconds, values: 604800x30}
      - {series: 'external_dns_operator_namespace_healthy{managed_namespace="a"}', values: 1x30}
      - {series: 'external_dns_operator_reconciles_total{result="error"}', values: 0x10 3x20}
      - {series: 'external_dns_operator_resource_condition{name="a",type="Synced",status="False"}', values: _x24 1x6}
      - {series: 'external_dns_operator_changes_held{name="a"}', values: 0x26 20x3}
      - {series: 'external_dns_operator_changes_held{name="b"}', values: 20x20 0x9}
      - {series: 'external_dns_operator_changes_waiting{name="a"}', values: 2x30}
      - {series: 'external_dns_operator_record_problems{name="a",reason="OutsideDomains"}', values: 2x30}
      - {series: 'external_dns_operator_record_problems{name="a",reason="Rejected"}', values: 1x10 0x20}
      - {series: 'external_dns_operator_record_problems{name="a",reason="Pinned"}', values: 1x30}
      - {series: 'external_dns_operator_pins{name="a"}', values: 1x30}
      - {series: 'external_dns_operator_shared_claims_not_taken_up{name="a"}', values: 0x27 1x2}
    promql_expr_test:
      - {expr: 'ALERTS{alertstate="firing"}', eval_time: 30m, exp_samples: []}
  - name: everything at once
    interval: 1m
    input_series:
      - {series: external_dns_operator_leader, values: 0x30}
      - {series: external_dns_operator_crd_outdated, values: 1x30}
      - {series: external_dns_operator_certificate_expiry_timestamp_seconds, values: 86400x30}
      - {series: 'external_dns_operator_namespace_healthy{managed_namespace="a"}', values: 0x30}
      - {series: 'external_dns_operator_reconciles_total{result="error"}', values: 0+2x30}
      - {series: 'external_dns_operator_resource_condition{name="a",type="Synced",status="False"}', values: 1x30}
      - {series: 'external_dns_operator_resource_condition{name="a",type="Ready",status="False"}', values: 1x30}
      - {series: 'external_dns_operator_resource_condition{name="b",type="Ready",status="False",reason="X"}', values: 1x20 stale}
      - {series: 'external_dns_operator_resource_condition{name="b",type="Ready",status="False",reason="Y"}', values: _x21 1x9}
      - {series: 'external_dns_operator_changes_held{name="c",pod="a"}', values: 20x27 stale}
      - {series: 'external_dns_operator_changes_held{name="c",pod="b"}', values: _x28 25x2}
      - {series: 'external_dns_operator_record_problems{name="c",reason="NameTaken"}', values: 1x30}
    promql_expr_test:
      - expr: count by (alertname, name, managed_namespace) (ALERTS{alertstate="firing"})
        eval_time: 30m
        exp_samples:
          - {labels: '{alertname="ExternalDNSNotSynced",name="a"}', value: 1}
          - {labels: '{alertname="ExternalDNSNotReady",name="b"}', value: 1}
          - {labels: '{alertname="ExternalDNSChangesHeld",name="c"}', value: 1}
          - {labels: '{alertname="ExternalDNSRecordsNotPublished",name="c"}', value: 1}
          - {labels: '{alertname="ExternalDNSNamespaceUnavailable",managed_namespace="a"}', value: 1}
          - {labels: '{alertname="ExternalDNSOperatorNoLeader"}', value: 1}
          - {labels: '{alertname="ExternalDNSOperatorFailing"}', value: 1}
          - {labels: '{alertname="ExternalDNSOperatorCRDOutdated"}', value: 1}
          - {labels: '{alertname="ExternalDNSOperatorCertificateExpiring"}', value: 1}
  - name: a pin that is forgotten, a holder that is down and a damaged claim
    interval: 1m
    input_series:
      - {series: 'external_dns_operator_pins{name="a"}', values: 1x70}
      - {series: 'external_dns_operator_shared_claims_not_taken_up{name="a"}', values: 1x70}
      - {series: 'external_dns_operator_shared_claims_not_taken_up{name="b"}', values: 0x70}
      - {series: 'external_dns_operator_shared_claims_unreadable{name="b"}', values: 1x70}
    promql_expr_test:
      - expr: count by (alertname, name) (ALERTS{alertstate="firing",name!=""})
        eval_time: 65m
        exp_samples:
          - {labels: '{alertname="ExternalDNSNamesPinned",name="a"}', value: 1}
          - {labels: '{alertname="ExternalDNSClaimNotTakenUp",name="a"}', value: 1}
          - {labels: '{alertname="ExternalDNSClaimNotTakenUp",name="b"}', value: 1}
