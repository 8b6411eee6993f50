//! The provider for servers that take dynamic updates (RFC 2136), such as BIND.

use base64::{Engine, prelude::BASE64_STANDARD};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Behaviour, Calls, Manual, Origin, Provider, SecretData, SecretError, SecretReference, Server, Text, Traits, Zones,
    credentials::{line, single},
    description::BLOCK,
};
use crate::{
    dialect::Dialect,
    resource::{
        Context, Platform, Report,
        launch::{ProviderLaunch, Variable},
    },
    syntax::{
        names,
        text::{distinct, not_one_of},
    },
};

pub(super) const TRAITS: Traits = Traits {
    managed_flags: &[(
        BLOCK,
        &[
            "rfc2136-host",
            "rfc2136-port",
            "rfc2136-zone",
            "rfc2136-insecure",
            "rfc2136-axfr",
            "rfc2136-tsig-*",
            "rfc2136-gss-tsig",
            "rfc2136-kerberos-*",
        ],
    )],
    secret_field: "tsig.secret",
    secret_required: false,
    honours_zone_ids: false,
    filters_zones_by_domain: false,
    empty_listing: Some(
        "the zone transfer fails; the TSIG key may be wrong, or the server may not allow transfers for the key",
    ),
    empty_listing_harm: Some("nothing is updated or deleted, and a name in use gains a second address"),
    secret_forms: &[&[KEY]],
    behaviour: Behaviour {
        lag_seconds: 2,
        text: Text::ListedBare,
        zones: Zones::Named,
        drops_conflicts: true,
        filters_writes: true,
        unlisted_types: &["MX", "SRV", "NAPTR"],
        options: Some(&[]),
        calls: Calls::UNLIMITED,
        ..Behaviour::WITHOUT_SETS
    },
    known_errors: &[
        ("bad authentication", BAD_KEY),
        ("bad signature", BAD_KEY),
        ("bad time", "its clock and the node's are too far apart for TSIG"),
        ("xfr rcode: 5", "the server refuses the zone transfer; allow transfers for the key"),
        ("xfr rcode: 9", "the server does not have the zone; check rfc2136.zones"),
        ("return code: REFUSED", "the server refuses every update; allow updates for the key"),
    ],
    ..Traits::new(
        "rfc2136",
        "rfc2136-",
        Manual {
            secret_keys: "`tsigSecret`",
            zone_ids: "Refused; use `rfc2136.zones`",
            sample: "{block: {host: ns, zones: [example.com], tsig: {keyName: k, secret: {name: s}}},
                secret: {tsigSecret: a2V5}}",
        },
    )
};

const BAD_KEY: &str = "the server does not accept the TSIG key; check its name, its algorithm and its secret";
const KEY: &str = "tsigSecret";
const ALGORITHMS: [&str; 5] = ["hmac-sha1", "hmac-sha224", "hmac-sha256", "hmac-sha384", "hmac-sha512"];

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema, PartialEq)]
pub struct Rfc2136 {
    /// The primary server's host name or IP address.
    pub host: String,
    /// Its TCP port. Default: 53.
    pub port: Option<i64>,
    /// The zones to update, by name. The server must allow their transfer. Without an inclusion in spec.domains, only
    /// names inside them are published.
    pub zones: Vec<String>,
    /// The key that signs updates and transfers. Default: they are not signed.
    pub tsig: Option<Tsig>,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema, PartialEq)]
#[serde(rename_all = "camelCase")]
pub struct Tsig {
    /// The key's name on the server.
    pub key_name: String,
    /// One of hmac-sha1, hmac-sha224, hmac-sha256, hmac-sha384 and hmac-sha512. Default: hmac-sha256.
    pub algorithm: Option<String>,
    /// A Secret with the key tsigSecret, which holds the base64 text from the server's configuration.
    pub secret: SecretReference,
}

impl Tsig {
    fn algorithm(&self) -> String {
        names::normal_domain(self.algorithm.as_deref().unwrap_or("hmac-sha256"))
    }
}

impl Provider for Rfc2136 {
    fn secret(&self) -> Option<&SecretReference> {
        self.tsig.as_ref().map(|tsig| &tsig.secret)
    }

    fn copy_credentials(&self, _: &Origin, _: &Platform, source: &SecretData) -> Result<SecretData, SecretError> {
        let secret = line(source, KEY)?.trim();
        BASE64_STANDARD.decode(secret).map_err(|_| SecretError::malformed(KEY, "is not base64 text"))?;
        Ok(single(KEY, secret))
    }

    fn configure(&self, cx: &Context<'_>, launch: &mut ProviderLaunch) {
        launch.args.flag("rfc2136-host", self.host.trim());
        launch.args.flag("rfc2136-port", self.port.unwrap_or(53));
        launch.args.flags("rfc2136-zone", self.served_zones());
        // Without zone transfer, nothing is ever updated or deleted.
        launch.args.switch(if cx.dialect() == Dialect::V014 { "rfc2136-tsig-axfr" } else { "rfc2136-axfr" });
        if let Some(tsig) = &self.tsig {
            launch.args.flag("rfc2136-tsig-keyname", names::normal_domain(&tsig.key_name));
            launch.args.flag("rfc2136-tsig-secret-alg", tsig.algorithm());
            launch.env.push(("EXTERNAL_DNS_RFC2136_TSIG_SECRET", Variable::Credential(KEY)));
        } else {
            launch.args.switch("rfc2136-insecure");
        }
    }

    fn check(&self, _: &Context<'_>, report: &mut Report) {
        report.check("spec.provider.rfc2136.host", names::host(&self.host));
        report.check("spec.provider.rfc2136.port", self.port.map_or(Ok(()), names::port));
        if self.zones.is_empty() {
            report.refuse("spec.provider.rfc2136.zones", "is empty; name the zones to update, such as example.com");
        }
        for (index, zone) in self.zones.iter().enumerate() {
            report.check(
                format_args!("spec.provider.rfc2136.zones[{index}]"),
                names::domain(&names::normal_domain(zone)),
            );
        }
        let Some(tsig) = &self.tsig else {
            return report.warn("spec.provider.rfc2136.tsig", "without it, updates are not signed");
        };
        report.check("spec.provider.rfc2136.tsig.keyName", names::domain(&names::normal_domain(&tsig.key_name)));
        let algorithm = tsig.algorithm();
        if !ALGORITHMS.contains(&algorithm.as_str()) {
            report.refuse("spec.provider.rfc2136.tsig.algorithm", not_one_of(&algorithm, &ALGORITHMS));
        }
    }

    fn served_zones(&self) -> Vec<String> {
        distinct(self.zones.iter().map(|zone| names::normal_domain(zone)))
    }

    fn primary(&self) -> Option<(String, u16)> {
        Some((self.host.trim().trim_matches(['[', ']']).into(), self.port.unwrap_or(53).try_into().ok()?))
    }

    fn server(&self) -> Option<Server> {
        Some(Server::new(&self.host, Some(self.port.unwrap_or(53))))
    }

    fn location(&self) -> Option<String> {
        Some(format!("the server {}", names::normal_domain(&self.host)))
    }
}
