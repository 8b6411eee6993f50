//! The provider for PowerDNS, through its HTTP API.

use axum::http::Uri;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Behaviour, Calls, Form, Manual, Origin, Provider, RecordOption, SecretData, SecretError, SecretReference, Server,
    Text, Traits, Zones,
    credentials::{line, single},
    description::{BAD_CREDENTIALS, BLOCK, FILTER_MISSES_ZONE, SECRET},
};
use crate::{
    resource::{
        Context, Platform, Report,
        launch::{ProviderLaunch, Variable},
    },
    syntax::{names, text::quoted},
};

pub(super) const TRAITS: Traits = Traits {
    managed_flags: &[(BLOCK, &["pdns-server"]), (SECRET, &["pdns-api-key"])],
    filter_flags: &["pdns-server-id"],
    honours_zone_ids: false,
    honours_dry_run: false,
    empty_listing: Some(FILTER_MISSES_ZONE),
    secret_forms: &[&[KEY]],
    behaviour: Behaviour {
        lag_seconds: 2,
        text: Text::Quoted,
        zones: Zones::Named,
        takes_inner_asterisk: false,
        // It lists an ALIAS as a CNAME.
        options: Some(&[RecordOption::unlisted("alias", Form::Text)]),
        calls: Calls::UNLIMITED,
        ..Behaviour::WITHOUT_SETS
    },
    known_errors: &[("Unauthorized", BAD_CREDENTIALS)],
    ..Traits::new(
        "pdns",
        "pdns-",
        Manual {
            secret_keys: "`apiKey`",
            zone_ids: "Refused",
            sample: r#"{block: {credentials: {name: s}, server: "http://pdns"}, secret: {apiKey: key}}"#,
        },
    )
};

const KEY: &str = "apiKey";

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema, PartialEq)]
pub struct PowerDns {
    /// The URL of the API without /api/v1, such as https://pdns.example.com:8081.
    pub server: String,
    /// A Secret with the key apiKey.
    pub credentials: SecretReference,
}

impl PowerDns {
    fn url(&self) -> &str {
        self.server.trim().trim_end_matches('/')
    }
}

fn check_server(server: &str, report: &mut Report) {
    const FIELD: &str = "spec.provider.powerDNS.server";
    if server.contains('@') {
        return report.refuse(FIELD, "must not hold a user or a password, which would show in the pod's arguments");
    }
    let is_url = server.parse::<Uri>().is_ok_and(|url| {
        let host = url.host().unwrap_or_default();
        let has_port = url.authority().is_some_and(|authority| authority.as_str() != host);
        matches!(url.scheme_str(), Some("http" | "https"))
            && names::host(host.trim_matches(['[', ']'])).is_ok()
            && has_port == url.port_u16().is_some_and(|port| port > 0)
    });
    if !is_url || server.contains(['?', '#']) {
        return report.refuse(
            FIELD,
            format!("{} is not the URL of a server; give one like https://pdns.example.com:8081", quoted(server)),
        );
    }
    if server.ends_with("/api/v1") {
        report.refuse(FIELD, "external-dns adds /api/v1 itself; leave it out");
    }
}

impl Provider for PowerDns {
    fn secret(&self) -> Option<&SecretReference> {
        Some(&self.credentials)
    }

    fn copy_credentials(&self, _: &Origin, _: &Platform, source: &SecretData) -> Result<SecretData, SecretError> {
        Ok(single(KEY, line(source, KEY)?))
    }

    fn configure(&self, _: &Context<'_>, launch: &mut ProviderLaunch) {
        launch.args.flag("pdns-server", self.url());
        launch.env.push(("EXTERNAL_DNS_PDNS_API_KEY", Variable::Credential(KEY)));
    }

    fn check(&self, _: &Context<'_>, report: &mut Report) {
        check_server(self.url(), report);
    }

    /// Another port is often a proxy for the same API.
    fn server(&self) -> Option<Server> {
        Some(Server::new(self.url().parse::<Uri>().ok()?.host()?, None))
    }

    fn location(&self) -> Option<String> {
        Some(format!("the server {}", self.url()))
    }
}
