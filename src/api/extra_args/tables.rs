//! The flags that `extraArgs` treats specially.

/// Flags that the operator sets, with the field that does it. A `*` stands for any text.
pub(super) const MANAGED: &[(&str, &[&str])] = &[
    (
        "spec.provider",
        &[
            "provider",
            "aws-assume-role",
            "aws-zone-type",
            "aws-profile",
            "google-project",
            "azure-config-file",
            "bluecat-*",
            "cloudflare-proxied",
            "infoblox-grid-host",
            "infoblox-wapi-port",
            "infoblox-wapi-version",
            "infoblox-max-results",
            "pdns-server",
            "rfc2136-host",
            "rfc2136-port",
            "rfc2136-zone",
            "rfc2136-insecure",
            "rfc2136-axfr",
            "rfc2136-tsig-*",
            "rfc2136-gss-tsig",
            "rfc2136-kerberos-*",
            "webhook-provider-url",
        ],
    ),
    ("the provider's Secret", &["infoblox-wapi-username", "infoblox-wapi-password", "pdns-api-key"]),
    ("spec.workload.env with EXTERNAL_DNS_AWS_ASSUME_ROLE_EXTERNAL_ID", &["aws-assume-role-external-id"]),
    (
        "spec.source",
        &[
            "source",
            "label-filter",
            "annotation-filter",
            "annotation-prefix",
            "fqdn-template",
            "ignore-hostname-annotation",
            "service-type-filter",
            "publish-internal-services",
            "ingress-class",
            "openshift-router-name",
            "crd-source-*",
        ],
    ),
    ("spec.source.namespaces", &["namespace", "gateway-namespace", "kubeconfig", "server"]),
    ("spec.domains", &["domain-filter", "exclude-domains", "regex-domain-*"]),
    ("spec.zones", &["zone-id-filter", "zone-name-filter"]),
    ("spec.registry", &["registry", "txt-owner-id", "txt-prefix", "txt-suffix", "txt-wildcard-replacement"]),
    ("spec.policy", &["policy"]),
    ("spec.intervalSeconds", &["interval"]),
    ("spec.dryRun", &["dry-run"]),
    ("spec.logLevel", &["log-level"]),
];

pub(super) const FORBIDDEN: &[(&str, &[&str])] = &[
    (
        "makes external-dns exit, or run no sync",
        &["once", "help", "help-*", "version", "completion-*", "webhook-server"],
    ),
    ("changes which records external-dns takes for its own", &["migrate-from-txt-owner", "txt-encrypt-*"]),
    ("is how the operator reads the sync status", &["metrics-address"]),
    ("needs permissions that the operand is not given", &["events-emit", "gateway-listener-sets"]),
    ("names a file that the operand does not have", &["tls-client-cert", "tls-client-cert-key"]),
];

/// Flags that only a provider or source reads which the operator does not offer.
pub(super) const UNUSED: &[&str] = &[
    "akamai-*",
    "alibaba-*",
    "aws-sd-*",
    "cf-*",
    "connector-*",
    "coredns-*",
    "crd-registry-*",
    "digitalocean-*",
    "dyn-*",
    "dynamodb-*",
    "exoscale-*",
    "gloo-*",
    "godaddy-*",
    "ibmcloud-*",
    "inmemory-*",
    "ns1-*",
    "oci-*",
    "ovh-*",
    "pihole-*",
    "plural-*",
    "pod-source-*",
    "rcodezero-*",
    "skipper-*",
    "tencent-*",
    "traefik-*",
    "transip-*",
    "unstructured-*",
    "ignore-non-host-network-pods",
];

pub(super) const POSITIVE: &[&str] =
    &["*batch-change-size*", "kube-api-qps", "kube-api-burst", "cloudflare-dns-records-per-page"];

/// Flags that decide which records are wanted or seen.
pub(super) const FILTERS: &[&str] = &[
    "*-record-types",
    "*target-net*",
    "ignore-ingress-*",
    "gateway-name",
    "gateway-label-filter",
    "compatibility",
    "combine-fqdn-annotation",
    "*target-template",
    "*default-targets",
    "aws-zone-tags",
    "aws-zone-match-parent",
    "google-zone-visibility",
    "azure-resource-group",
    "azure-subscription-id",
    "infoblox-view",
    "infoblox-*-regex",
    "pdns-server-id",
    "*prefer-cname",
    "prefer-alias",
];

pub(super) fn matches(patterns: &[&str], flag: &str) -> bool {
    patterns.iter().any(|pattern| match pattern.split('*').collect::<Vec<_>>()[..] {
        [start, end] => flag.starts_with(start) && flag.ends_with(end),
        ["", middle, ""] => flag.contains(middle),
        _ => *pattern == flag,
    })
}
