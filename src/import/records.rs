//! Which records are managed and how they are marked: the policy, the registry, the domains and the pace.

use serde_json::{Value, json};

use super::{draft::Draft, versions::Version};
use crate::{
    resource::{ENCRYPTION_KEY, Policy, RECORD_TYPES, RegistryType, gate, providers::Traits},
    syntax::text::{distinct, quoted},
};

pub(super) fn carry(draft: &mut Draft<'_>, provider: &Traits) {
    policy(draft);
    let registry = registry(draft, provider);
    domains(draft, provider);
    let types = draft.old.flags.iter().filter(|flag| flag.name == "managed-record-types");
    if types.map(|flag| flag.value.as_ref()?.text()).all(|kind| kind.is_some_and(|kind| RECORD_TYPES.contains(&kind))) {
        let types = distinct(draft.texts("managed-record-types"));
        draft.set("recordTypes", types);
    }
    let ttl = draft.seconds("min-ttl", 1..=604_800);
    // A new RFC2136 resource would otherwise get a default, and change the TTL of each record.
    draft.set("defaultTTLSeconds", ttl.or((provider.name == "rfc2136").then_some(0)));
    if let Some(reason) = registry.obstacle_to_gate() {
        draft.remark(format!("the gate is off, as with the registry {registry:?} {reason}"));
        draft.set("safety.enabled", false);
    }
    pace(draft, registry.obstacle_to_gate().is_none());
    let is_dry = draft.is_on("dry-run");
    draft.set("dryRun", is_dry.then_some(true));
    let level = match draft.text("log-level").map(|level| level.to_lowercase()).as_deref() {
        Some("trace" | "debug") => Some("Debug"),
        Some("warn" | "warning") => Some("Warning"),
        Some("error" | "fatal" | "panic") => Some("Error"),
        _ => None,
    };
    draft.set("logLevel", level);
}

fn policy(draft: &mut Draft<'_>) {
    let written = draft.text("policy").or_else(|| (draft.version < Version(22, 0)).then(|| "sync".into()));
    let known = [Policy::Sync, Policy::UpsertOnly, Policy::CreateOnly];
    let policy = known.into_iter().find(|policy| written.as_deref() == Some(policy.argument()));
    if policy.is_none() {
        draft.differs("--policy is missing or unknown; UpsertOnly, which deletes nothing, stands in its place");
    }
    draft.set("policy", json!(policy.unwrap_or(Policy::UpsertOnly)));
}

fn registry(draft: &mut Draft<'_>, provider: &Traits) -> RegistryType {
    let written = draft.text("registry").unwrap_or_else(|| "txt".into());
    let known = [RegistryType::TXT, RegistryType::DynamoDB, RegistryType::AWSSD, RegistryType::None];
    let kind = match known.into_iter().find(|kind| kind.argument() == written) {
        // external-dns makes the same change.
        Some(RegistryType::TXT) if provider.name == "aws-sd" => RegistryType::AWSSD,
        Some(kind) => kind,
        None => {
            draft.differs(format!(
                "--registry {} is not offered, so no present record would be owned",
                quoted(&written)
            ));
            RegistryType::TXT
        }
    };
    draft.set("registry.type", (kind != RegistryType::TXT).then(|| json!(kind)));
    let owner = draft.text("txt-owner-id").unwrap_or_else(|| "default".into());
    draft.set("registry.ownerID", owner);
    let [prefix, suffix, wildcard] =
        ["txt-prefix", "txt-suffix", "txt-wildcard-replacement"].map(|flag| draft.text(flag));
    let suffix = suffix.filter(|_| kind.reads_txt_records());
    draft.set("registry.txtPrefix", prefix.or_else(|| suffix.is_none().then(String::new)));
    draft.set("registry.txtSuffix", suffix);
    let overruled = (!provider.wildcard_replacement.is_empty()).then(String::new);
    draft.set("registry.wildcardReplacement", wildcard.or(overruled));
    if draft.is_on("txt-encrypt-enabled") && kind.reads_txt_records() {
        let key = draft.secret_flag("txt-encrypt-aes-key");
        let secret = draft.secret(vec![(ENCRYPTION_KEY, "--txt-encrypt-aes-key", key)]);
        draft.set("registry.encryption.secret", secret);
    } else if !draft.old.take("txt-encrypt-aes-key").is_empty() {
        draft.differs("--txt-encrypt-aes-key without --txt-encrypt-enabled is left out, so encrypted ownership records are not read");
    }
    kind
}

fn domains(draft: &mut Draft<'_>, provider: &Traits) {
    let mut entries = |flags: [&str; 2], kind: &str, field: &str| -> Vec<Value> {
        let sides = ["Include", "Exclude"].into_iter().zip(flags);
        let texts =
            sides.flat_map(|(side, flag)| distinct(draft.texts(flag)).into_iter().map(move |text| (side, text)));
        texts.map(|(side, text)| json!({"filterType": side, "matchType": kind, field: text})).collect()
    };
    let names = entries(["domain-filter", "exclude-domains"], "Exact", "name");
    let patterns = entries(["regex-domain-filter", "regex-domain-exclusion"], "Pattern", "pattern");
    // Before v0.22, an exclusion alone was not read.
    let has_inclusion = patterns.iter().any(|entry| entry["filterType"] == "Include");
    let uses_patterns = has_inclusion || (!patterns.is_empty() && draft.version >= Version(22, 0));
    let (kept, idle) = if uses_patterns { (patterns, names) } else { (names, patterns) };
    if !idle.is_empty() {
        let flags =
            if uses_patterns { "--domain-filter and --exclude-domains are" } else { "--regex-domain-exclusion is" };
        draft.remark(format!("{flags} left out, as external-dns did not read them beside the other filters"));
    }
    draft.set("domains", kept);
    let zones = distinct(draft.texts("zone-id-filter"));
    if provider.honours_zone_ids {
        draft.set("zones", zones);
    } else if !zones.is_empty() {
        draft.remark(format!("--zone-id-filter is left out, as {} ignores it", provider.name));
    }
}

fn pace(draft: &mut Draft<'_>, is_gated: bool) {
    let interval = draft.seconds("interval", 10..=3600);
    draft.set("intervalSeconds", interval.filter(|seconds| *seconds != 60));
    let is_long = draft.seconds("interval", 3601..=u64::MAX).is_some();
    draft.set("intervalSeconds", is_long.then_some(3600));
    if is_long || !draft.old.take("interval").is_empty() {
        let more = if is_gated { "; a change to an object is published at once" } else { "" };
        draft.remark(format!("--interval is kept between 10s and 1h{more}"));
    }
    let paced = draft.old.flags.extract_if(.., |flag| is_gated && gate::is_pacing(&flag.name));
    let paced: Vec<String> = paced.map(|flag| format!("--{}", flag.name)).collect();
    if !paced.is_empty() {
        draft.remark(format!("left out, as the gate sets the pace: {}", paced.join(", ")));
    }
}
