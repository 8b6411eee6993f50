//! The types of the records that a resource manages, and their TTL.

use super::{Context, Spec, launch::Launch, providers::ProviderType, sources::ADDRESS_TYPES};
use crate::{dialect::Dialect, syntax::text::distinct};

/// Those that external-dns knows. v0.14 lacks the last.
pub const RECORD_TYPES: [&str; 10] = ["A", "AAAA", "CNAME", "TXT", "SRV", "NS", "PTR", "MX", "NAPTR", "DNAME"];

impl Spec {
    /// `recordTypes` in capitals, without repeats.
    pub fn listed_record_types(&self) -> Vec<&'static str> {
        let known = |written: &String| RECORD_TYPES.into_iter().find(|kind| kind.eq_ignore_ascii_case(written.trim()));
        distinct(self.record_types.iter().filter_map(known))
    }

    /// `recordTypes` and `--managed-record-types` replace the default list, and do not add to it.
    pub fn record_types(&self) -> Vec<&str> {
        let mut types: Vec<&str> = self.listed_record_types();
        types.extend(self.extra_values("--managed-record-types"));
        if types.is_empty() {
            types.extend(ADDRESS_TYPES);
        }
        types.retain(|kind| self.extra_values("--exclude-record-types").all(|excluded| excluded != *kind));
        types
    }
}

impl Context<'_> {
    /// `None` leaves it to the provider.
    pub fn default_ttl(&self) -> Option<i32> {
        self.spec.default_ttl_seconds.filter(|seconds| *seconds > 0)
    }

    /// The flag that `defaultTTLSeconds` stands for. v0.14 has only a lower bound.
    pub fn ttl_flag(&self) -> Option<&'static str> {
        match self.dialect() {
            Dialect::V022 => Some("min-ttl"),
            Dialect::V014 if self.spec.has_gate() => None,
            Dialect::V014 => (self.spec.provider.kind == ProviderType::RFC2136).then_some("rfc2136-min-ttl"),
        }
    }
}

pub(super) fn configure(cx: &Context<'_>, launch: &mut Launch) {
    launch.controller.flags("managed-record-types", cx.spec.listed_record_types());
    // A gate sets the TTL itself, as it must tell a default from an object's choice.
    if let Some((flag, seconds)) = cx.ttl_flag().zip(cx.default_ttl()).filter(|_| !cx.spec.has_gate()) {
        let is_providers = flag.starts_with(cx.spec.provider.traits().flag_prefix);
        let args = if is_providers { &mut launch.provider.args } else { &mut launch.controller };
        args.flag(flag, format_args!("{seconds}s"));
    }
}
