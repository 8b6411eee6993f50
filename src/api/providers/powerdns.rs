use axum::http::Uri;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    FILTER_MISSES_ZONE, Provider, SecretData, SecretReference, Server, Traits, USUAL,
    credentials::{line, single},
};
use crate::api::{
    Context, Report,
    launch::{Launch, Variable},
    report::quoted,
    syntax::names,
};

pub(super) const TRAITS: Traits = Traits {
    name: "pdns",
    flag_prefix: "pdns-",
    honours_zone_ids: false,
    honours_dry_run: false,
    empty_listing: Some(FILTER_MISSES_ZONE),
    ..USUAL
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

fn check_server(server: &str) -> Result<(), String> {
    if server.contains('@') {
        return Err("must not hold a user or a password, which would show in the pod's arguments".into());
    }
    let is_url = server.parse::<Uri>().is_ok_and(|url| {
        let host = url.host().unwrap_or_default();
        let has_port = url.authority().is_some_and(|authority| authority.as_str() != host);
        matches!(url.scheme_str(), Some("http" | "https"))
            && names::host(host.trim_matches(['[', ']'])).is_ok()
            && has_port == url.port_u16().is_some_and(|port| port > 0)
    });
    if !is_url || server.contains(['?', '#']) {
        return Err(format!(
            "{} is not the URL of a server; give one like https://pdns.example.com:8081",
            quoted(server)
        ));
    }
    if server.ends_with("/api/v1") {
        return Err("external-dns adds /api/v1 itself; leave it out".into());
    }
    Ok(())
}

impl Provider for PowerDns {
    fn secret(&self) -> Option<&SecretReference> {
        Some(&self.credentials)
    }

    fn credentials(&self, _: &Context<'_>, source: &SecretData) -> Result<SecretData, String> {
        Ok(single(KEY, line(source, KEY)?))
    }

    fn configure(&self, _: &Context<'_>, launch: &mut Launch) {
        launch.flag("pdns-server", self.url());
        launch.env.push(("EXTERNAL_DNS_PDNS_API_KEY", Variable::Credential(KEY)));
    }

    fn check(&self, _: &Context<'_>, report: &mut Report) {
        report.check("spec.provider.powerDNS.server", check_server(self.url()));
    }

    /// Another port is often a proxy for the same API.
    fn server(&self) -> Option<Server> {
        Some(Server::new(self.url().parse::<Uri>().ok()?.host()?, None))
    }

    fn location(&self) -> Option<String> {
        Some(format!("the server {}", self.url()))
    }
}
