//! The provider's block, and where its credentials are.

use serde_json::{Value, json};

use super::{draft::Draft, sidecar, variables::Given};
use crate::{
    dialect::flags,
    resource::providers::{ProviderType, Traits, builtin::Entry},
    rules::placeholder::PLACEHOLDER,
};

/// The type and the traits for a value of `--provider`.
pub(super) fn identify(name: &str) -> (ProviderType, &'static Traits) {
    let name = if name.starts_with("azure-") { "azure" } else { name };
    let own = ProviderType::ALL.iter().find(|kind| **kind != ProviderType::Builtin && kind.traits().name == name);
    own.map_or((ProviderType::Builtin, &Entry::named(name).traits), |kind| (*kind, kind.traits()))
}

pub(super) fn carry(draft: &mut Draft<'_>, kind: ProviderType) {
    let names = draft.texts("provider");
    draft.set("provider.type", json!(kind));
    let block = match kind {
        ProviderType::AWS => aws(draft),
        ProviderType::GCP => gcp(draft),
        ProviderType::Azure => azure(draft, &names),
        ProviderType::Cloudflare => cloudflare(draft),
        ProviderType::RFC2136 => rfc2136(draft),
        ProviderType::PowerDNS => power_dns(draft),
        ProviderType::Infoblox => infoblox(draft),
        ProviderType::BlueCat => {
            let path = draft.text("bluecat-config-file").unwrap_or_else(|| "/etc/kubernetes/bluecat.json".into());
            json!({"configFile": draft.secret_file("bluecat.json", &path)})
        }
        ProviderType::Webhook => sidecar::block(draft),
        ProviderType::Builtin => builtin(draft, names.first().map_or(PLACEHOLDER, String::as_str)),
    };
    draft.set(&format!("provider.{}", kind.field()), block);
}

fn variable_text(draft: &mut Draft<'_>, name: &str) -> Option<String> {
    draft.old.variables.take(name).map(|value| draft.text_of(name, value))
}

/// The variables of one form of credentials, if they are all there. Each comes with our key for it.
fn form<'a>(draft: &mut Draft<'_>, names: &[(&'a str, &'a str)]) -> Option<Vec<(&'a str, &'a str, Given)>> {
    let values: Vec<_> =
        names.iter().map(|(ours, name)| Some((*ours, *name, draft.old.variables.take(name)?))).collect();
    values.into_iter().collect()
}

fn presumed<'a>(draft: &mut Draft<'_>, names: &[(&'a str, &'a str)]) -> Option<Vec<(&'a str, &'a str, Given)>> {
    let variables = &mut draft.old.variables;
    let has_secret = variables.unseen.iter().any(|unseen| unseen.is_secret);
    names.iter().map(|(ours, name)| Some((*ours, *name, has_secret.then(|| variables.presume(name))??))).collect()
}

fn keyless(draft: &mut Draft<'_>) -> Value {
    draft.set("provider.authentication", "WorkloadIdentity");
    Value::Null
}

fn aws(draft: &mut Draft<'_>) -> Value {
    const KEYS: [(&str, &str); 2] =
        [("aws_access_key_id", "AWS_ACCESS_KEY_ID"), ("aws_secret_access_key", "AWS_SECRET_ACCESS_KEY")];
    let usual = ["/.aws/credentials", "/root/.aws/credentials"].into_iter().find(|path| draft.pod.has_file(path));
    let file = variable_text(draft, "AWS_SHARED_CREDENTIALS_FILE").or(usual.map(str::to_owned));
    let credentials = match (form(draft, &KEYS), file) {
        (Some(keys), _) => draft.secret(keys),
        (None, Some(path)) => draft.secret_file("credentials", &path),
        (None, None) => match presumed(draft, &KEYS) {
            Some(keys) => draft.secret(keys),
            None => keyless(draft),
        },
    };
    let [region, fallback] = ["AWS_REGION", "AWS_DEFAULT_REGION"].map(|name| variable_text(draft, name));
    let zone_type = draft.text("aws-zone-type").map(|kind| if kind == "private" { "Private" } else { "Public" });
    let role = draft.text("aws-assume-role").map(|arn| json!({"arn": arn}));
    keep_as_variable(draft, "aws-assume-role-external-id");
    json!({"credentials": credentials, "region": region.or(fallback), "zoneType": zone_type, "assumeRole": role})
}

fn keep_as_variable(draft: &mut Draft<'_>, flag: &str) {
    if let Some(value) = draft.old.take(flag).pop() {
        draft.old.variables.set(flags::variable(flag), value, None);
    }
}

fn gcp(draft: &mut Draft<'_>) -> Value {
    let credentials = match variable_text(draft, "GOOGLE_APPLICATION_CREDENTIALS") {
        Some(path) => draft.secret_file("gcp-credentials.json", &path),
        None => keyless(draft),
    };
    json!({"credentials": credentials, "project": draft.text("google-project")})
}

fn azure(draft: &mut Draft<'_>, names: &[String]) -> Value {
    if draft.pod.labels.remove("azure.workload.identity/use").is_some_and(|value| value == "true") {
        keyless(draft);
    }
    let path = draft.text("azure-config-file").unwrap_or_else(|| "/etc/kubernetes/azure.json".into());
    let private = names.iter().filter(|name| name.contains("private")).count();
    let zone_type = match private {
        0 => Some("Public"),
        all if all == names.len() => Some("Private"),
        _ => None,
    };
    json!({"configFile": draft.secret_file("azure.json", &path), "zoneType": zone_type})
}

fn cloudflare(draft: &mut Draft<'_>) -> Value {
    const TOKEN: [(&str, &str); 1] = [("apiToken", "CF_API_TOKEN")];
    const GLOBAL: [(&str, &str); 2] = [("apiKey", "CF_API_KEY"), ("apiEmail", "CF_API_EMAIL")];
    let (token, global) = (form(draft, &TOKEN), form(draft, &GLOBAL));
    let is_global = token.is_none() && global.is_some();
    let keys = token.or(global).or_else(|| presumed(draft, &TOKEN)).unwrap_or_else(|| {
        draft.differs("neither CF_API_TOKEN nor CF_API_KEY with CF_API_EMAIL is set");
        vec![(TOKEN[0].0, TOKEN[0].1, Given::Unknown)]
    });
    let mut credentials = match keys[0].2.text().and_then(|text| text.strip_prefix("file:")) {
        Some(path) => draft.secret_file(TOKEN[0].0, path),
        None => draft.secret(keys),
    };
    // It tells the form before the Secret exists.
    for (ours, _) in GLOBAL.iter().filter(|_| is_global) {
        let key = &mut credentials["keys"][ours];
        *key = key.as_str().unwrap_or(ours).into();
    }
    json!({"credentials": credentials, "proxied": draft.is_on("cloudflare-proxied").then_some(true)})
}

fn required(draft: &mut Draft<'_>, flag: &str) -> String {
    draft.text(flag).unwrap_or_else(|| draft.text_of(&format!("--{flag}"), Given::Unknown))
}

fn rfc2136(draft: &mut Draft<'_>) -> Value {
    let mut hosts = draft.texts("rfc2136-host");
    if hosts.len() > 1 {
        draft.remark("only the first --rfc2136-host is used, so there is no failover");
    }
    hosts.truncate(1);
    let host = hosts.pop().unwrap_or_else(|| required(draft, "rfc2136-host"));
    let port = draft.number("rfc2136-port").filter(|port| *port != 53);
    let mut zones = draft.texts("rfc2136-zone");
    if zones.is_empty() {
        zones.push(required(draft, "rfc2136-zone"));
    }
    if !["rfc2136-axfr", "rfc2136-tsig-axfr"].map(|flag| draft.is_on(flag)).contains(&true) {
        draft.differs(
            "without --rfc2136-axfr, no record was ever updated or deleted; now they are, and the server must allow the \
             zone's transfer",
        );
    }
    let is_signed = ["rfc2136-insecure", "rfc2136-gss-tsig"].iter().all(|flag| !draft.old.has(flag));
    draft.old.take_switch("rfc2136-insecure");
    let tsig = is_signed.then(|| {
        let secret = draft.secret_flag("rfc2136-tsig-secret");
        json!({
            "keyName": required(draft, "rfc2136-tsig-keyname"),
            "algorithm": draft.text("rfc2136-tsig-secret-alg"),
            "secret": draft.secret(vec![("tsigSecret", "--rfc2136-tsig-secret", secret)]),
        })
    });
    draft.old.flags.retain(|flag| !flag.name.starts_with("rfc2136-tsig-"));
    json!({"host": host, "port": port, "zones": zones, "tsig": tsig})
}

fn power_dns(draft: &mut Draft<'_>) -> Value {
    let server = draft.text("pdns-server").unwrap_or_else(|| "http://localhost:8081".into());
    let server = if server == PLACEHOLDER { format!("https://{PLACEHOLDER}") } else { server };
    let key = draft.secret_flag("pdns-api-key");
    json!({"server": server, "credentials": draft.secret(vec![("apiKey", "--pdns-api-key", key)])})
}

fn infoblox(draft: &mut Draft<'_>) -> Value {
    let keys = [
        ("EXTERNAL_DNS_INFOBLOX_WAPI_USERNAME", "--infoblox-wapi-username"),
        ("EXTERNAL_DNS_INFOBLOX_WAPI_PASSWORD", "--infoblox-wapi-password"),
    ];
    let keys = keys.map(|(ours, flag)| (ours, flag, draft.secret_flag(&flag[2..])));
    json!({
        "credentials": draft.secret(keys.into()),
        "gridHost": required(draft, "infoblox-grid-host"),
        "wapiPort": draft.number("infoblox-wapi-port").unwrap_or(443),
        "wapiVersion": draft.text("infoblox-wapi-version").unwrap_or_else(|| "2.3.1".into()),
        "maxResults": draft.number("infoblox-max-results"),
    })
}

fn builtin(draft: &mut Draft<'_>, name: &str) -> Value {
    let entry = Entry::named(name);
    let is_own = |name: &str| entry.takes(name.strip_prefix("no-").unwrap_or(name));
    let mut args = Vec::new();
    for flag in draft.old.flags.extract_if(.., |flag| is_own(&flag.name)).collect::<Vec<_>>() {
        match flag.value {
            None => args.push(format!("--{}", flag.name)),
            Some(Given::Text(text)) => args.push(format!("--{}={text}", flag.name)),
            Some(value) => draft.old.variables.set(flags::variable(&flag.name), value, None),
        }
    }
    json!({"name": name, "args": args, "credentials": super::environment::credentials(draft, None)})
}
