//! The flags that `extraArgs` treats specially.

use crate::resource::{providers::ProviderType, sources::SourceType};

type Row = (&'static str, &'static [&'static str]);

/// Flags that the operator sets, with the field that does it. A `*` stands for any text.
pub(super) fn managed() -> impl Iterator<Item = Row> {
    let providers = ProviderType::ALL.iter().flat_map(|kind| kind.traits().managed_flags);
    let sources = SourceType::ALL.iter().map(|kind| ("spec.source", kind.traits().managed_flags));
    MANAGED.iter().chain(providers).copied().chain(sources)
}

/// Whether it decides which records are wanted or seen.
pub(super) fn is_filter(flag: &str) -> bool {
    let providers = ProviderType::ALL.iter().map(|kind| kind.traits().filter_flags);
    let sources = SourceType::ALL.iter().map(|kind| kind.traits().filter_flags);
    providers.chain(sources).chain([FILTERS]).any(|patterns| matches(patterns, flag))
}

const MANAGED: &[Row] = &[
    ("spec.provider", &["provider"]),
    (
        "spec.source",
        &[
            "source",
            "label-filter",
            "annotation-filter",
            "annotation-prefix",
            "fqdn-template",
            "ignore-hostname-annotation",
        ],
    ),
    ("spec.source.namespaces", &["namespace", "gateway-namespace", "kubeconfig", "server"]),
    ("spec.domains", &["domain-filter", "exclude-domains", "regex-domain-*"]),
    ("spec.zones", &["zone-id-filter", "zone-name-filter"]),
    (
        "spec.registry",
        &["registry", "txt-owner-id", "txt-prefix", "txt-suffix", "txt-wildcard-replacement", "txt-encrypt-*"],
    ),
    ("spec.policy", &["policy"]),
    ("spec.intervalSeconds", &["interval"]),
    ("spec.dryRun", &["dry-run"]),
    ("spec.logLevel", &["log-level"]),
];

pub(super) const FORBIDDEN: &[Row] = &[
    (
        "makes external-dns exit, or run no sync",
        &["once", "help", "help-*", "version", "completion-*", "webhook-server"],
    ),
    ("changes which records external-dns takes for its own", &["migrate-from-txt-owner"]),
    ("is how the operator reads the sync status", &["metrics-address"]),
    ("needs permissions that the operand is not given", &["events-emit", "gateway-listener-sets"]),
];

/// Flags of the operand's other providers and sources. A description that claims one overrules this list.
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

const FILTERS: &[&str] = &[
    "*-record-types",
    "*target-net*",
    "combine-fqdn-annotation",
    "*target-template",
    "*default-targets",
    "prefer-alias",
    "coredns-*",
    "dynamodb-*",
];

pub(super) fn matches(patterns: &[&str], flag: &str) -> bool {
    patterns.iter().any(|pattern| match pattern.split('*').collect::<Vec<_>>()[..] {
        [start, end] => flag.starts_with(start) && flag.ends_with(end),
        ["", middle, ""] => flag.contains(middle),
        _ => *pattern == flag,
    })
}
