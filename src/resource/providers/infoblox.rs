//! The provider for Infoblox, through its WAPI.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Behaviour, Calls, Errors, Form, Manual, Order, Origin, Provider, RecordOption, SecretData, SecretError,
    SecretReference, Server, Traits, Zones,
    credentials::line,
    description::{BLOCK, SECRET},
};
use crate::{
    resource::{
        Context, Platform, Report,
        launch::{ProviderLaunch, Variable},
    },
    syntax::{names, text::quoted},
};

pub(super) const TRAITS: Traits = Traits {
    managed_flags: &[
        (BLOCK, &["infoblox-grid-host", "infoblox-wapi-port", "infoblox-wapi-version", "infoblox-max-results"]),
        (SECRET, &["infoblox-wapi-username", "infoblox-wapi-password"]),
    ],
    filter_flags: &["infoblox-view", "infoblox-*-regex"],
    legacy_only: true,
    secret_forms: &[&KEYS],
    behaviour: BEHAVIOUR,
    ..Traits::new(
        "infoblox",
        "infoblox-",
        Manual {
            secret_keys: "`EXTERNAL_DNS_INFOBLOX_WAPI_USERNAME`, `EXTERNAL_DNS_INFOBLOX_WAPI_PASSWORD`",
            zone_ids: "Zone references",
            sample: r#"{block: {credentials: {name: s}, gridHost: grid, wapiPort: 443, wapiVersion: "2.12"},
                secret: {EXTERNAL_DNS_INFOBLOX_WAPI_USERNAME: u, EXTERNAL_DNS_INFOBLOX_WAPI_PASSWORD: p}}"#,
        },
    )
};

pub(super) const BEHAVIOUR: Behaviour = Behaviour {
    order: Order::DeletionsFirst,
    errors: Errors::Logged,
    zones: Zones::Unnamed { own_servers: &[] },
    unsupported_types: &["AAAA", "MX", "NS", "SRV", "NAPTR", "DNAME"],
    single_value_types: &["TXT"],
    options: Some(&[RecordOption::listed("infoblox-ptr-record-exists", Form::Boolean)]),
    calls: Calls::UNLIMITED,
    ..Behaviour::WITHOUT_SETS
};

/// Each is both a key of the Secret and a variable of the operand.
const KEYS: [&str; 2] = ["EXTERNAL_DNS_INFOBLOX_WAPI_USERNAME", "EXTERNAL_DNS_INFOBLOX_WAPI_PASSWORD"];

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema, PartialEq)]
#[serde(rename_all = "camelCase")]
pub struct Infoblox {
    /// A Secret with the keys EXTERNAL_DNS_INFOBLOX_WAPI_USERNAME and EXTERNAL_DNS_INFOBLOX_WAPI_PASSWORD.
    pub credentials: SecretReference,
    /// The Grid Manager's host name or IP address.
    pub grid_host: String,
    /// The port of its API, usually 443.
    pub wapi_port: i64,
    /// The version of its API, such as 2.12.2.
    pub wapi_version: String,
    /// The most records that one request may return. Default, or 0: the server's limit.
    #[schemars(range(min = 0, max = 10000))]
    pub max_results: Option<i64>,
}

impl Provider for Infoblox {
    fn secret(&self) -> Option<&SecretReference> {
        Some(&self.credentials)
    }

    fn copy_credentials(&self, _: &Origin, _: &Platform, source: &SecretData) -> Result<SecretData, SecretError> {
        KEYS.into_iter().map(|key| Ok((key.to_owned(), line(source, key)?.into()))).collect()
    }

    fn configure(&self, _: &Context<'_>, launch: &mut ProviderLaunch) {
        launch.args.flag("infoblox-grid-host", self.grid_host.trim());
        launch.args.flag("infoblox-wapi-port", self.wapi_port);
        launch.args.flag("infoblox-wapi-version", self.wapi_version.trim());
        launch.args.flags("infoblox-max-results", self.max_results.filter(|most| *most > 0));
        launch.env.extend(KEYS.map(|key| (key, Variable::Credential(key))));
    }

    fn check(&self, _: &Context<'_>, report: &mut Report) {
        report.check("spec.provider.infoblox.gridHost", names::host(&self.grid_host));
        report.check("spec.provider.infoblox.wapiPort", names::port(self.wapi_port));
        if !self.wapi_version.trim().split('.').all(|part| part.parse::<u16>().is_ok()) {
            let message = format!("{} is not a version; give one like 2.12.2", quoted(&self.wapi_version));
            report.refuse("spec.provider.infoblox.wapiVersion", message);
        }
    }

    /// A reference ends in the name of a view, which is free text.
    fn check_zone_id(&self, id: &str) -> Result<(), names::NameError> {
        names::token(id, "-_./:=+%$ ", "a zone's reference; give one like zone_auth/ZG5z:example.com/default")
    }

    fn zone_id_warning(&self, id: &str) -> Option<&'static str> {
        (!id.contains('/')).then_some("a reference ends in /VIEW")
    }

    fn zone_name(&self, id: &str) -> Option<String> {
        id.strip_prefix("zone_auth/")?.split_once(':')?.1.split('/').next().map(names::normal_domain)
    }

    fn server(&self) -> Option<Server> {
        Some(Server::new(&self.grid_host, None))
    }

    fn location(&self) -> Option<String> {
        Some(format!("the grid {}", names::normal_domain(&self.grid_host)))
    }
}
