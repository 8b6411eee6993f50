//! DNS providers. Each has a file with its fields, rules, credentials and flags, and a row in `providers!`.

mod aws;
mod azure;
mod bluecat;
mod cloudflare;
mod credentials;
mod gcp;
mod infoblox;
mod powerdns;
mod rfc2136;
mod rules;
mod server;
pub mod webhook;

use std::sync::LazyLock;

pub use credentials::{Credentials, MINTED_SECRET, SecretData, SecretReference};
pub(super) use rules::check;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
pub use server::Server;

use super::{Context, Platform, Report, Spec, launch::Launch, syntax::names};

/// What holds for a provider whatever its settings.
#[allow(clippy::struct_excessive_bools, reason = "a row of a table of independent facts")]
pub struct Traits {
    /// The value of `--provider`.
    pub name: &'static str,
    /// How its own flags begin.
    pub flag_prefix: &'static str,
    /// The field of its block that names its Secret.
    pub secret_field: &'static str,
    pub secret_required: bool,
    /// One of the three clouds: it has workload identity, and OpenShift can mint its credentials.
    pub cloud: bool,
    /// A service that no other provider can reach.
    pub hosted: bool,
    /// Only the v0.14 dialect has it.
    pub legacy_only: bool,
    pub honours_zone_ids: bool,
    pub honours_dry_run: bool,
    pub filters_zones_by_domain: bool,
    pub wildcard_replacement: &'static str,
    /// Why it might list no zone. `None` if it lists no NS records, so that an empty listing proves nothing.
    pub empty_listing: Option<&'static str>,
}

const FILTER_MISSES_ZONE: &str = "check the zone ids, and that spec.domains matches the zone's own name";

const USUAL: Traits = Traits {
    name: "",
    flag_prefix: "",
    secret_field: "credentials",
    secret_required: true,
    cloud: false,
    hosted: false,
    legacy_only: false,
    honours_zone_ids: true,
    honours_dry_run: true,
    filters_zones_by_domain: true,
    wildcard_replacement: "",
    empty_listing: None,
};

/// One external-dns process of an operand.
pub struct Process<'a> {
    pub provider: &'static str,
    pub zone: Option<&'a str>,
}

/// A provider's block of the spec.
pub trait Provider {
    fn secret(&self) -> Option<&SecretReference>;

    /// Makes the operand's copy from the user's Secret. The error names a key, never a value.
    fn credentials(&self, cx: &Context<'_>, source: &SecretData) -> Result<SecretData, String>;

    fn configure(&self, cx: &Context<'_>, launch: &mut Launch);

    fn check(&self, _cx: &Context<'_>, _report: &mut Report) {}

    fn check_zone_id(&self, id: &str) -> Result<(), String> {
        names::token(id, "-_./:=+%", "a zone id; give one id, without spaces")
    }

    /// Why a well-formed id probably matches no zone.
    fn doubt_zone_id(&self, _id: &str) -> Option<&'static str> {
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

    /// What in the spec, besides the provider and its authentication, shapes the copy of the credentials.
    fn credentials_variant(&self, _spec: &Spec) -> &'static str {
        ""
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

macro_rules! providers {
    ($($(#[$doc:meta])* $kind:ident: $field:ident as $json:literal, $module:ident::$block:ident;)*) => {
        #[derive(Clone, Copy, Debug, Deserialize, Serialize, JsonSchema, PartialEq, Eq, Hash)]
        pub enum ProviderType {
            $($kind,)*
        }

        #[derive(Clone, Debug, Deserialize, Serialize, JsonSchema, PartialEq)]
        pub struct ProviderSpec {
            /// The provider. The block of the same name configures it.
            #[serde(rename = "type")]
            pub kind: ProviderType,
            /// Secret reads credentials from a Secret in the operator's namespace. WorkloadIdentity, for AWS, GCP and
            /// Azure, uses the pod's ServiceAccount; Azure still needs its configFile. Default: Secret.
            pub authentication: Option<Authentication>,
            $($(#[$doc])* #[serde(rename = $json)] pub $field: Option<Box<$module::$block>>,)*
        }

        impl ProviderType {
            pub const ALL: &[Self] = &[$(Self::$kind,)*];

            pub fn traits(self) -> &'static Traits {
                match self {
                    $(Self::$kind => &$module::TRAITS,)*
                }
            }

            /// The name of its block.
            pub fn field(self) -> &'static str {
                match self {
                    $(Self::$kind => $json,)*
                }
            }
        }

        impl ProviderSpec {
            /// The chosen provider's block, which is empty if it was left out.
            pub fn block(&self) -> &dyn Provider {
                match self.kind {
                    $(ProviderType::$kind => {
                        static EMPTY: LazyLock<$module::$block> = LazyLock::new(Default::default);
                        self.$field.as_deref().unwrap_or(&EMPTY)
                    })*
                }
            }

            fn has_block(&self, kind: ProviderType) -> bool {
                match kind {
                    $(ProviderType::$kind => self.$field.is_some(),)*
                }
            }
        }
    };
}

providers! {
    /// Amazon Route 53.
    AWS: aws as "aws", aws::Aws;
    /// Google Cloud DNS.
    GCP: gcp as "gcp", gcp::Gcp;
    /// Azure DNS and Azure Private DNS.
    Azure: azure as "azure", azure::Azure;
    /// BlueCat Gateway. It runs on the v0.14 operand.
    BlueCat: blue_cat as "blueCat", bluecat::BlueCat;
    /// Infoblox. It runs on the v0.14 operand.
    Infoblox: infoblox as "infoblox", infoblox::Infoblox;
    /// Cloudflare DNS.
    Cloudflare: cloudflare as "cloudflare", cloudflare::Cloudflare;
    /// Any server with dynamic updates and zone transfer, such as BIND.
    RFC2136: rfc2136 as "rfc2136", rfc2136::Rfc2136;
    /// PowerDNS Authoritative Server, through its HTTP API.
    PowerDNS: power_dns as "powerDNS", powerdns::PowerDns;
    /// An out-of-tree provider, run as a sidecar.
    Webhook: webhook as "webhook", webhook::Webhook;
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize, JsonSchema, PartialEq, Eq)]
pub enum Authentication {
    Secret,
    WorkloadIdentity,
}

impl ProviderSpec {
    pub fn traits(&self) -> &'static Traits {
        self.kind.traits()
    }

    pub fn is_keyless(&self) -> bool {
        self.authentication == Some(Authentication::WorkloadIdentity)
    }
}
