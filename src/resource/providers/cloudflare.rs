//! The provider for Cloudflare.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Behaviour, Calls, Errors, Form, MX_TARGETS, Manual, Order, Origin, Provider, RateLimit, RecordOption, SecretData,
    SecretError, SecretReference, Traits, Zones,
    credentials::{line, single},
    description::{BAD_CREDENTIALS, BLOCK, NOT_PERMITTED, THROTTLED},
};
use crate::{
    resource::{
        Context, Platform,
        launch::{ProviderLaunch, Variable},
    },
    syntax::names,
};

pub(super) const TRAITS: Traits = Traits {
    managed_flags: &[(BLOCK, &["cloudflare-proxied"])],
    hosted: true,
    record_options: &[
        ("cloudflare-proxied", "{prefix}cloudflare-proxied"),
        ("cloudflare-custom-hostname", "{prefix}cloudflare-custom-hostname"),
        ("cloudflare-region-key", "{prefix}cloudflare-region-key"),
        ("cloudflare-record-comment", "{prefix}cloudflare-record-comment"),
        ("cloudflare-tags", "{prefix}cloudflare-tags"),
    ],
    secret_forms: &[&[TOKEN], &GLOBAL_KEY],
    behaviour: BEHAVIOUR,
    known_errors: &[
        ("401 Unauthorized", BAD_CREDENTIALS),
        ("403 Forbidden", NOT_PERMITTED),
        ("429 Too Many", THROTTLED),
    ],
    ..Traits::new(
        "cloudflare",
        "cloudflare-",
        Manual {
            secret_keys: "`apiToken`, or `apiKey` and `apiEmail`",
            zone_ids: "Zone ids",
            sample: "{block: {credentials: {name: s}}, secret: {apiToken: token}}",
        },
    )
};

const BEHAVIOUR: Behaviour = Behaviour {
    // A batch is atomic, but after a refusal it sends the records one by one.
    order: Order::DeletionsFirst,
    errors: Errors::FailName,
    zones: Zones::Unnamed { own_servers: &["ns.cloudflare.com"] },
    unsupported_types: &["DNAME"],
    // Its SDK reads every record as an A record, which loses an MX record's priority and the fields of an SRV record.
    unlisted_types: &["PTR", "NAPTR", "SRV"],
    options: Some(&[
        RecordOption::listed("*cloudflare-proxied", Form::Boolean),
        RecordOption::listed("*cloudflare-custom-hostname", Form::ExclusiveList),
        RecordOption::listed("*cloudflare-region-key", Form::Text),
        RecordOption::listed("*cloudflare-record-comment", Form::Text),
        RecordOption::listed("*cloudflare-tags", Form::List),
        RecordOption::unlisted(MX_TARGETS, Form::Text),
    ]),
    calls: Calls {
        // Its SDK reads on until a page is empty.
        to_find_zones: 2,
        per_zone: 2,
        page_size: 5000,
        page_flag: Some("cloudflare-dns-records-per-page"),
        lists_before_write: true,
        batch_size: 200,
        limit: Some(RateLimit { calls: 1200, seconds: 300 }),
        ..Calls::UNKNOWN
    },
    ..Behaviour::WITHOUT_SETS
};

const TOKEN: &str = "apiToken";
const GLOBAL_KEY: [&str; 2] = ["apiKey", "apiEmail"];

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema, PartialEq)]
pub struct Cloudflare {
    /// A Secret with the key apiToken, whose token needs Zone Read and DNS Edit. Or one with an account's global key, in
    /// the keys apiKey and apiEmail.
    pub credentials: SecretReference,
    /// Sends traffic through Cloudflare's proxy, unless an object's annotation says otherwise.
    pub proxied: Option<bool>,
}

/// Whether an operand's copy holds the global key, for which the pod needs other variables than for a token.
pub fn has_global_key(copy: &SecretData) -> bool {
    GLOBAL_KEY.iter().all(|key| copy.contains_key(*key))
}

impl Cloudflare {
    /// Spells out what the Secret has turned out to hold.
    pub fn choose_global_key(&mut self) {
        for key in GLOBAL_KEY {
            self.credentials.keys.entry(key.into()).or_insert_with(|| key.into());
        }
    }
}

impl Provider for Cloudflare {
    fn secret(&self) -> Option<&SecretReference> {
        Some(&self.credentials)
    }

    fn copy_credentials(&self, _: &Origin, _: &Platform, source: &SecretData) -> Result<SecretData, SecretError> {
        if !source.contains_key(TOKEN) && GLOBAL_KEY.iter().any(|key| source.contains_key(*key)) {
            return GLOBAL_KEY.into_iter().map(|key| Ok((key.to_owned(), line(source, key)?.trim().into()))).collect();
        }
        match line(source, TOKEN)?.trim() {
            // external-dns would send that file of its pod as the token.
            token if token.starts_with("file:") => {
                Err(SecretError::malformed(TOKEN, "names a file instead of a token"))
            }
            token => Ok(single(TOKEN, token)),
        }
    }

    fn configure(&self, _: &Context<'_>, launch: &mut ProviderLaunch) {
        if self.proxied == Some(true) {
            launch.args.switch("cloudflare-proxied");
        }
        if GLOBAL_KEY.iter().any(|key| self.credentials.keys.contains_key(*key)) {
            launch.env.extend(["CF_API_KEY", "CF_API_EMAIL"].into_iter().zip(GLOBAL_KEY.map(Variable::Credential)));
        } else {
            launch.env.push(("CF_API_TOKEN", Variable::Credential(TOKEN)));
        }
    }

    fn check_zone_id(&self, id: &str) -> Result<(), names::NameError> {
        let is_id = id.len() == 32 && id.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'));
        names::require(is_id, id, "a zone id of 32 lower-case hex digits; a name belongs in spec.domains")
    }
}
