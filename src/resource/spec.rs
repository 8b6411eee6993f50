//! The top level of the resource. Doc comments on its types are the text of `kubectl explain`.

use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Registry, Safety, Sharing, Status, Tenant, domains::Domain, providers::ProviderSpec, sources::Source,
    workload::Workload,
};
use crate::syntax::text::distinct;

/// What to publish, and to which DNS provider.
#[derive(CustomResource, Clone, Debug, Deserialize, Serialize, JsonSchema, PartialEq)]
#[kube(
    group = "externaldns.olm.openshift.io",
    version = "v1beta1",
    kind = "ExternalDNS",
    plural = "externaldnses",
    status = "Status",
    doc = "ExternalDNS runs one external-dns, which keeps DNS records in step with objects in the cluster."
)]
#[serde(rename_all = "camelCase")]
pub struct Spec {
    /// Where the records are kept.
    pub provider: ProviderSpec,
    /// The objects that records are made from.
    pub source: Source,
    /// Limits the names that are managed. A filter applies to zone names too, so an include must match the zone
    /// itself. Records that a change leaves outside the filter stay in DNS. Default: every name.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub domains: Vec<Domain>,
    /// The provider's ids of the zones to manage, each served by its own container. An id matches by suffix.
    /// Default: every zone that the credentials can see.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 10))]
    pub zones: Vec<String>,
    /// The types of record to manage, of A, AAAA, CNAME, TXT, SRV, NS, PTR, MX, NAPTR and DNAME. Records of a type that
    /// is taken out stay in DNS. Default: A, AAAA and CNAME.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub record_types: Vec<String>,
    /// The TTL of records whose object gives none. With 0 it is the provider's. Default: 300 for RFC2136, stored on
    /// create, and else 0.
    #[serde(rename = "defaultTTLSeconds")]
    #[schemars(range(min = 0, max = 604_800))]
    pub default_ttl_seconds: Option<i32>,
    /// Seconds between syncs. Default: 60.
    #[schemars(range(min = 10, max = 3600))]
    pub interval_seconds: Option<i32>,
    /// Sync creates, updates and deletes records. UpsertOnly never deletes. CreateOnly never updates or deletes.
    /// Default: Sync, stored on create.
    pub policy: Option<Policy>,
    /// How records are marked as this resource's own. A change rewrites or orphans their ownership, so it must be
    /// confirmed with the annotation externaldns.olm.openshift.io/confirm.
    pub registry: Option<Registry>,
    /// Tunes the gate, which delays deletions, holds suspicious changes for approval, and keeps a journal to undo from.
    /// Every resource has the gate, except under the registries DynamoDB and AWSSD.
    pub safety: Option<Box<Safety>>,
    /// Which namespaces may publish which names. The longest matching domain decides whose a name is, and a namespace in
    /// no entry publishes nothing. It needs the gate. Default: every namespace may publish every name.
    #[schemars(length(max = 500))]
    pub tenants: Option<Vec<Tenant>>,
    /// Names that this resource answers together with others, such as those of other clusters. It needs the gate.
    pub sharing: Option<Box<Sharing>>,
    /// Stops external-dns. Its records stay.
    pub suspend: Option<bool>,
    /// Logs changes without making them. PowerDNS, Webhook and some Builtin providers need the gate for it.
    pub dry_run: Option<bool>,
    /// How much external-dns logs. Default: Info.
    pub log_level: Option<LogLevel>,
    /// More external-dns flags, each as --name or --name=value. Flags that the operator manages are refused.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub extra_args: Vec<String>,
    /// Settings of the pod that runs external-dns.
    pub workload: Option<Box<Workload>>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize, JsonSchema, PartialEq, Eq)]
pub enum Policy {
    #[default]
    Sync,
    UpsertOnly,
    CreateOnly,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize, JsonSchema, PartialEq, Eq)]
pub enum LogLevel {
    Debug,
    #[default]
    Info,
    Warning,
    Error,
}

impl Spec {
    /// Decodes a spec. The error holds the path of the field at fault, and the cause.
    pub fn decode(json: &str) -> Result<Self, (String, String)> {
        // Tracking the path costs time, so it is done only after a failure.
        serde_json::from_str(json).or_else(|_| {
            serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(json)).map_err(|error| {
                let cause = error.inner().to_string();
                let cause = cause.rsplit_once(" at line ").map_or(cause.as_str(), |(cause, _)| cause);
                (format!("spec.{}", error.path()).trim_end_matches('.').to_owned(), cause.to_owned())
            })
        })
    }

    /// The paths of the fields that this release does not know, as a later one may have stored.
    pub fn unknown_fields(json: &str) -> Vec<String> {
        let mut unknown = Vec::new();
        let note = |path: serde_ignored::Path<'_>| unknown.push(format!("spec.{path}").replace(".?", ""));
        let _: Result<Self, _> = serde_ignored::deserialize(&mut serde_json::Deserializer::from_str(json), note);
        unknown
    }

    /// The zone ids without spaces or repeats.
    pub fn zone_ids(&self) -> Vec<&str> {
        distinct(self.zones.iter().map(|zone| zone.trim()))
    }

    pub fn policy(&self) -> Policy {
        self.policy.unwrap_or_default()
    }

    pub fn interval_seconds(&self) -> i32 {
        self.interval_seconds.unwrap_or(60)
    }

    pub fn is_dry_run(&self) -> bool {
        self.dry_run == Some(true)
    }

    pub fn workload(&self) -> &Workload {
        static NONE: std::sync::LazyLock<Workload> = std::sync::LazyLock::new(Workload::default);
        self.workload.as_deref().unwrap_or(&NONE)
    }
}

impl Spec {
    /// The values of a repeatable flag in `extraArgs`.
    pub fn extra_values<'a>(&'a self, flag: &'a str) -> impl Iterator<Item = &'a str> {
        self.extra_args.iter().filter_map(move |argument| argument.trim().strip_prefix(flag)?.strip_prefix('='))
    }

    pub fn has_extra_switch(&self, flag: &str) -> bool {
        self.extra_args.iter().any(|argument| argument.trim() == flag)
    }
}
