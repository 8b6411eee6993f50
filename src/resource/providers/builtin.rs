//! The providers of the operand's image that have no block of their own.

mod catalog;
mod rules;

pub use catalog::{CATALOG, Entry};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Manual, Origin, Provider, SecretData, SecretError, SecretReference, Server, Traits, credentials::variables,
};
use crate::{
    dialect::flags,
    resource::{Context, Platform, Report, launch::ProviderLaunch},
};

/// What holds whatever its name is. The catalog has the rest.
pub(super) const TRAITS: Traits = Traits {
    secret_required: false,
    honours_zone_ids: false,
    honours_dry_run: false,
    ..Traits::new(
        "builtin",
        "builtin-",
        Manual {
            secret_keys: "Any; each becomes a variable of external-dns",
            zone_ids: "[By provider](#builtin)",
            sample: "{block: {name: linode, credentials: {name: s}}, secret: {LINODE_TOKEN: token}}",
        },
    )
};

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema, PartialEq)]
pub struct Builtin {
    /// The value of external-dns's --provider, such as pihole.
    pub name: String,
    /// That provider's flags, each as --name or --name=value. Those that hold a secret are refused.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub args: Vec<String>,
    /// A Secret whose keys all become variables of external-dns, such as EXTERNAL_DNS_PIHOLE_PASSWORD.
    pub credentials: Option<SecretReference>,
}

impl Builtin {
    pub fn name(&self) -> String {
        self.name.trim().to_ascii_lowercase()
    }

    pub fn entry(&self) -> &'static Entry {
        Entry::named(self.name.trim())
    }

    /// Whether a variable stands for one of this provider's flags.
    pub fn takes_variable(&self, variable: &str) -> bool {
        flags::of_variable(variable).is_some_and(|flag| self.entry().takes(&flag))
    }

    /// What `args` gives a flag, which is empty for a switch.
    fn value(&self, flag: &str) -> Option<&str> {
        let mut arguments = self.args.iter().map(|argument| flags::split(argument.trim()));
        arguments.find(|(name, _)| *name == flag).map(|(_, value)| value.unwrap_or_default())
    }
}

/// Whether a variable would get round a field of the spec, or change how external-dns reads the cluster.
fn overrides_spec(variable: &str) -> bool {
    match flags::of_variable(variable) {
        Some(flag) => !CATALOG.iter().any(|entry| entry.takes(&flag)),
        None => variable.starts_with("KUBE") || variable == "HOME",
    }
}

impl Provider for Builtin {
    fn secret(&self) -> Option<&SecretReference> {
        self.credentials.as_ref()
    }

    fn copy_credentials(&self, _: &Origin, _: &Platform, source: &SecretData) -> Result<SecretData, SecretError> {
        match source.keys().find(|key| overrides_spec(key)) {
            Some(key) => Err(SecretError::Overrides(key.clone())),
            None => variables(source),
        }
    }

    fn configure(&self, cx: &Context<'_>, launch: &mut ProviderLaunch) {
        launch.args.0.extend(self.args.iter().map(|argument| argument.trim().to_owned()));
        launch.env_from_credentials = self.credentials.is_some();
        // Behind the gate, the provider's process has none of the registry's flags.
        if self.entry().reads_owner_id && cx.spec.has_gate() {
            launch.args.flag("txt-owner-id", cx.spec.owner_id(cx.name));
        }
    }

    fn check(&self, cx: &Context<'_>, report: &mut Report) {
        rules::check(self, cx, report);
    }

    fn public_zones(&self) -> Option<bool> {
        let kind = self.value(self.entry().zone_type_flag?).filter(|kind| !kind.is_empty())?;
        Some(!kind.eq_ignore_ascii_case("private"))
    }

    fn location(&self) -> Option<String> {
        let server = self.entry().server_flag.and_then(|flag| self.value(flag));
        Some(server.map_or_else(|| format!("the provider {}", self.name()), |url| format!("the server {url}")))
    }

    fn server(&self) -> Option<Server> {
        let url: axum::http::Uri = self.value(self.entry().server_flag?)?.parse().ok()?;
        Some(Server::new(url.host()?, None))
    }
}
