//! What describes a provider: facts that always hold, and the behaviour of its block of the spec.

use serde_json::Value;

use super::{Behaviour, Origin, SecretData, SecretError, SecretReference, Server};
use crate::{
    resource::{Context, Platform, Report, Spec, launch::ProviderLaunch},
    syntax::names,
};

/// What holds for a provider whatever its settings.
#[allow(clippy::struct_excessive_bools, reason = "a row of a table of independent facts")]
pub struct Traits {
    /// The value of `--provider`.
    pub name: &'static str,
    /// How its own flags begin.
    pub flag_prefix: &'static str,
    /// The flags that `extraArgs` may not hold, by where they are set. A `*` stands for any text.
    pub managed_flags: &'static [(&'static str, &'static [&'static str])],
    /// The flags that decide which records it sees or writes.
    pub filter_flags: &'static [&'static str],
    /// The field of its block that names its Secret.
    pub secret_field: &'static str,
    pub secret_required: bool,
    /// Each set of keys that its Secret may hold. With none, every key becomes a variable.
    pub secret_forms: &'static [&'static [&'static str]],
    /// One of the three clouds: it has workload identity, and OpenShift can mint its credentials.
    pub cloud: bool,
    /// Its Secret holds settings too, so workload identity does not replace it.
    pub identity_needs_secret: bool,
    /// A service that no other provider can reach.
    pub hosted: bool,
    /// Only the v0.14 dialect has it.
    pub legacy_only: bool,
    pub honours_zone_ids: bool,
    pub honours_dry_run: bool,
    pub filters_zones_by_domain: bool,
    pub wildcard_replacement: &'static str,
    /// What to check if it lists no zone. `None` if it lists no NS records, so that an empty listing proves nothing.
    pub empty_listing: Option<&'static str>,
    /// What external-dns then does to the zone, if it has no gate.
    pub empty_listing_harm: Option<&'static str>,
    /// Each annotation that sets one of its options for a record, less the prefix, and that option's name. A final `*`
    /// stands for any text, and `{prefix}` for the annotation prefix.
    pub record_options: &'static [(&'static str, &'static str)],
    pub behaviour: Behaviour,
    /// A second `--provider` that it may run, and how that one behaves.
    pub other_process: Option<(&'static str, &'static Behaviour)>,
    /// Texts in its log, each with what that means for every name.
    pub known_errors: &'static [(&'static str, &'static str)],
    pub manual: Manual,
}

/// For the generated reference, and for the tests that walk every provider.
pub struct Manual {
    pub secret_keys: &'static str,
    /// What `spec.zones` holds.
    pub zone_ids: &'static str,
    /// YAML with a valid `block` that names the Secret `s`, and that `secret`.
    pub sample: &'static str,
}

pub(super) const BLOCK: &str = "spec.provider";
pub(super) const SECRET: &str = "the provider's Secret";
pub(super) const BAD_CREDENTIALS: &str =
    "it does not accept the credentials; check the Secret or the workload identity";
pub(super) const NOT_PERMITTED: &str = "the credentials lack a permission";
pub(super) const THROTTLED: &str = "it limits the rate of calls, so the gate has slowed down";
pub(super) const FILTER_MISSES_ZONE: &str = "check the zone ids, and that spec.domains matches the zone's own name";

impl Traits {
    /// With what holds for most providers.
    pub(super) const fn new(name: &'static str, flag_prefix: &'static str, manual: Manual) -> Self {
        assert!(!flag_prefix.is_empty(), "an empty prefix would claim every flag");
        Self {
            name,
            flag_prefix,
            managed_flags: &[],
            filter_flags: &[],
            secret_field: "credentials",
            secret_required: true,
            secret_forms: &[],
            cloud: false,
            identity_needs_secret: false,
            hosted: false,
            legacy_only: false,
            honours_zone_ids: true,
            honours_dry_run: true,
            filters_zones_by_domain: true,
            wildcard_replacement: "",
            empty_listing: None,
            empty_listing_harm: None,
            record_options: &[],
            behaviour: Behaviour::UNKNOWN,
            other_process: None,
            known_errors: &[],
            manual,
        }
    }
}

/// One external-dns process of an operand.
pub struct Process<'a> {
    pub provider: &'static str,
    pub zone: Option<&'a str>,
}

/// A provider's block of the spec.
pub trait Provider {
    fn secret(&self) -> Option<&SecretReference>;

    /// Makes the operand's copy from the user's Secret, whose keys have our names by now. It reads nothing of the block,
    /// since a frozen operand's copy must be made without its spec.
    fn copy_credentials(
        &self,
        origin: &Origin,
        platform: &Platform,
        source: &SecretData,
    ) -> Result<SecretData, SecretError>;

    fn configure(&self, cx: &Context<'_>, launch: &mut ProviderLaunch);

    fn check(&self, _cx: &Context<'_>, _report: &mut Report) {}

    fn check_zone_id(&self, id: &str) -> Result<(), names::NameError> {
        names::token(id, "-_./:=+%", "a zone id; give one id, without spaces")
    }

    /// Why a well-formed id probably matches no zone.
    fn zone_id_warning(&self, _id: &str) -> Option<&'static str> {
        None
    }

    /// Whether the same zone can also be selected by an id that looks nothing like this one.
    fn is_zone_alias(&self, _id: &str) -> bool {
        false
    }

    /// The DNS name inside a zone id, if it has one.
    fn zone_name(&self, _id: &str) -> Option<String> {
        None
    }

    /// The zones that the block itself lists, by name.
    fn served_zones(&self) -> Vec<String> {
        Vec::new()
    }

    /// The host and the port of a DNS server that takes the writes itself, so that a query shows each at once.
    fn primary(&self) -> Option<(String, u16)> {
        None
    }

    /// Whether it manages only public zones, or only private ones.
    fn public_zones(&self) -> Option<bool> {
        None
    }

    /// The server or account that holds the records.
    fn location(&self) -> Option<String> {
        None
    }

    /// That place, if the block names it.
    fn server(&self) -> Option<Server> {
        None
    }

    /// Whether the ServiceAccount says which identity to take.
    fn account_names_client(&self, _spec: &Spec) -> bool {
        false
    }

    fn processes<'a>(&self, cx: &Context<'a>) -> Vec<Process<'a>> {
        let provider = cx.spec.provider.traits().name;
        match cx.spec.zone_ids() {
            zones if zones.is_empty() => vec![Process { provider, zone: None }],
            zones => zones.into_iter().map(|zone| Process { provider, zone: Some(zone) }).collect(),
        }
    }

    /// The `providerSpec` of an OpenShift CredentialsRequest.
    fn credentials_request(&self, _platform: &Platform) -> Value {
        Value::Null
    }

    /// A list in that `providerSpec`, and an entry for it that only this spec needs.
    fn extra_permission(&self, _spec: &Spec) -> Option<(&'static str, Value)> {
        None
    }
}
