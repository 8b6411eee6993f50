//! DNS providers. Each has a file with its fields, rules, credentials and flags, and a row in `providers!`.

mod behaviour;
mod calls;
mod credentials;
mod description;
mod origin;
mod record_option;
mod server;

use std::sync::LazyLock;

pub use behaviour::{Behaviour, Errors, Order, RoutingPolicy, Sets, Text, Zones};
pub use calls::{Calls, RateLimit};
pub use credentials::{Credentials, Keys, MINTED_SECRET, SecretData, SecretError, SecretReference};
pub use description::{Manual, Process, Provider, Traits};
pub use origin::Origin;
pub use record_option::{Form, MX_TARGETS, RecordOption};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
pub use server::Server;

macro_rules! providers {
    ($($(#[$doc:meta])* $kind:ident: $field:ident as $json:literal, $module:ident::$block:ident;)*) => {
        $(pub mod $module;)*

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

            /// Its block, as it is when left out.
            pub fn empty_block(self) -> &'static dyn Provider {
                match self {
                    $(Self::$kind => {
                        static EMPTY: LazyLock<$module::$block> = LazyLock::new(Default::default);
                        &*EMPTY
                    })*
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
                    $(ProviderType::$kind => self.$field.as_deref().map_or(self.kind.empty_block(), |block| block),)*
                }
            }

            pub(crate) fn has_block(&self, kind: ProviderType) -> bool {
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
    /// Any other provider in the operand's image.
    Builtin: builtin as "builtin", builtin::Builtin;
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize, JsonSchema, PartialEq, Eq)]
pub enum Authentication {
    Secret,
    WorkloadIdentity,
}

impl ProviderType {
    /// Of the process that has this `--provider`.
    pub fn behaviour(self, process: &str) -> &'static Behaviour {
        let traits = if self == Self::Builtin { &builtin::Entry::named(process).traits } else { self.traits() };
        traits.other_process.filter(|(name, _)| *name == process).map_or(&traits.behaviour, |(_, behaviour)| behaviour)
    }
}

impl ProviderSpec {
    pub fn traits(&self) -> &'static Traits {
        self.builtin_block().map_or(self.kind.traits(), |builtin| &builtin.entry().traits)
    }

    /// The block of a Builtin provider, if that is the chosen one.
    pub fn builtin_block(&self) -> Option<&builtin::Builtin> {
        self.builtin.as_deref().filter(|_| self.kind == ProviderType::Builtin)
    }

    /// What messages call it.
    pub fn label(&self) -> String {
        self.builtin_block().map_or_else(|| format!("{:?}", self.kind), builtin::Builtin::name)
    }

    /// The block of a webhook provider, if that is the chosen one.
    pub fn webhook_block(&self) -> Option<&webhook::Webhook> {
        self.webhook.as_deref().filter(|_| self.kind == ProviderType::Webhook)
    }

    pub fn is_keyless(&self) -> bool {
        self.authentication == Some(Authentication::WorkloadIdentity)
    }
}
