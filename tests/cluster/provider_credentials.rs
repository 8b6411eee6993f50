//! A real external-dns signs in to each provider with the credentials that the operator gives it.

use base64::{
    Engine,
    prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD},
};
use external_dns_operator::resource::providers::ProviderType;
use harness::{
    NAMESPACE, api,
    cloud::{AZURE_TENANT, Cloud, IDENTITY},
    eventually,
    node::HOST,
    operand::{self, V014, V022},
    process::run,
    resources::{self, create},
};
use serde_json::{Value, json};

tests![every_provider_presents_its_credentials, every_provider_presents_them_behind_the_gate];

const SECRET: &str = "very-secret";

struct Case {
    only_in: Option<&'static str>,
    /// The provider's block, less the name of its Secret.
    block: Value,
    secret: Value,
    env: Value,
    /// For each request that must arrive, the texts that it holds.
    requests: Vec<Vec<String>>,
}

fn request(texts: &[&str]) -> Vec<String> {
    texts.iter().map(ToString::to_string).collect()
}

/// They write real records, in `records`, `webhook_provider` and `builtin`.
const SIGNED_IN_ELSEWHERE: [ProviderType; 4] =
    [ProviderType::RFC2136, ProviderType::PowerDNS, ProviderType::Webhook, ProviderType::Builtin];

/// Secrets end in the newline that `echo` adds.
fn case(provider: ProviderType, port: u16) -> Option<Case> {
    let (url, secret) = (format!("https://{HOST}:{port}"), format!("{SECRET}\n"));
    let usual = Case { only_in: None, block: json!({}), secret: Value::Null, env: json!([]), requests: Vec::new() };
    Some(match provider {
        ProviderType::AWS => Case {
            // v0.14 ignores AWS_ENDPOINT_URL.
            only_in: Some(V022),
            secret: json!({"aws_access_key_id": "the-key-id\n", "aws_secret_access_key": secret}),
            env: json!([{"name": "AWS_ENDPOINT_URL", "value": url}, {"name": "AWS_EC2_METADATA_DISABLED", "value": "true"}]),
            requests: vec![request(&["/hostedzone", "Credential=the-key-id/", "/us-east-1/route53/"])],
            ..usual
        },
        ProviderType::GCP => {
            let key = json!({
                "type": "service_account",
                "client_email": "dns@example.com",
                "private_key": run("openssl", &["genrsa", "2048"]),
                "token_uri": format!("{url}/google/token"),
            });
            Case {
                block: json!({"project": "the-project"}),
                secret: json!({"gcp-credentials.json": key.to_string()}),
                requests: vec![
                    request(&["/google/token", r#""iss":"dns@example.com""#]),
                    request(&["/projects/the-project/managedZones", "Bearer granted-token"]),
                ],
                ..usual
            }
        }
        ProviderType::Azure => {
            // As YAML, which only v0.14 would read without the operator.
            let file = format!(
                "tenantId: {AZURE_TENANT}\nsubscriptionId: the-subscription\nresourceGroup: the-group\n\
                 aadClientId: the-client\naadClientSecret: {secret}"
            );
            let zones = "/subscriptions/the-subscription/resourceGroups/the-group/providers/Microsoft.Network";
            Case {
                secret: json!({"azure.json": file}),
                requests: vec![
                    request(&[AZURE_TENANT, "client_id=the-client&", &format!("client_secret={SECRET}&")]),
                    request(&[&format!("{zones}/dnsZones"), "Bearer granted-token"]),
                    request(&[&format!("{zones}/privateDnsZones"), "Bearer granted-token"]),
                ],
                ..usual
            }
        }
        ProviderType::Cloudflare => Case {
            secret: json!({"apiToken": secret}),
            requests: vec![request(&["/client/v4/zones", &format!("\"Bearer {SECRET}\"")])],
            ..usual
        },
        ProviderType::Infoblox => Case {
            only_in: Some(V014),
            block: json!({"gridHost": HOST, "wapiPort": port, "wapiVersion": "2.12.2"}),
            secret: json!({"EXTERNAL_DNS_INFOBLOX_WAPI_USERNAME": "dns\n", "EXTERNAL_DNS_INFOBLOX_WAPI_PASSWORD": secret}),
            requests: vec![request(&[
                "/wapi/v2.12.2/zone_auth",
                &format!("\"Basic {}\"", BASE64_STANDARD.encode(format!("dns:{SECRET}"))),
            ])],
            ..usual
        },
        ProviderType::BlueCat => {
            let file = json!({"gatewayHost": url, "gatewayUsername": "dns", "gatewayPassword": SECRET, "dnsDeployType": "no-deploy"});
            Case {
                only_in: Some(V014),
                secret: json!({"bluecat.json": file.to_string()}),
                requests: vec![request(&["/rest_login", &json!({"password": SECRET, "username": "dns"}).to_string()])],
                ..usual
            }
        }
        _ => return None,
    })
}

/// For a provider that the stand-in does not answer for. It is suspended, so that it calls nothing.
fn assert_sample_is_accepted(provider: ProviderType) {
    let name = provider.field().to_lowercase();
    let (block, secret) = resources::sample(provider.traits().manual.sample, &name);
    api::secret(&name, &secret);
    create(&name, &json!({"provider": {"type": provider, provider.field(): block}, "suspend": true}));
    resources::await_reason(&name, "Ready", "Suspended");
    if !SIGNED_IN_ELSEWHERE.contains(&provider) {
        harness::leave_out(&format!("signing in to {provider:?}"), "it has no case with requests to await");
    }
}

/// The request, followed by the claims of the JWT that it asserts, if any.
fn with_claims(request: String) -> String {
    let claims = request.split_once("assertion=").and_then(|(_, token)| token.split('.').nth(1));
    let claims = claims.map(|claims| String::from_utf8(BASE64_URL_SAFE_NO_PAD.decode(claims).unwrap()).unwrap());
    request + &claims.unwrap_or_default()
}

fn every_provider_presents_its_credentials() {
    present_credentials(false);
}

fn every_provider_presents_them_behind_the_gate() {
    present_credentials(true);
}

fn present_credentials(is_gated: bool) {
    let cloud = Cloud::start();
    let metadata = json!({"namespace": NAMESPACE, "name": "cloud-ca"});
    api::apply(
        &json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": {"ca-bundle.crt": IDENTITY.0}}),
    );
    let proxy = json!([
        {"name": "HTTPS_PROXY", "value": format!("http://{HOST}:{}", cloud.port)},
        {"name": "NO_PROXY", "value": format!("{HOST},10.96.0.1")},
    ]);
    operand::install(&json!({"trustedCAConfigMap": "cloud-ca", "env": proxy}));

    let mut awaited = Vec::new();
    for &provider in ProviderType::ALL {
        let Some(mut case) = case(provider, cloud.port) else {
            if !is_gated {
                assert_sample_is_accepted(provider);
            }
            continue;
        };
        if let Some(dialect) = case.only_in.filter(|dialect| *dialect != operand::dialect()) {
            harness::leave_out(&format!("signing in to {provider:?}"), &format!("it needs external-dns {dialect}"));
            continue;
        }
        let name = provider.field().to_lowercase();
        api::secret(&name, &case.secret);
        case.block[provider.traits().secret_field] = json!({"name": name});
        create(
            &name,
            &json!({"provider": {"type": provider, provider.field(): case.block}, "workload": {"env": case.env}, "safety": {"enabled": is_gated}}),
        );
        awaited.extend(case.requests);
    }
    if !is_gated {
        api::secret("global-key", &json!({"apiKey": "the-global-key\n", "apiEmail": "dns@example.com"}));
        create(
            "global-key",
            &json!({"provider": {"type": "Cloudflare", "cloudflare": {"credentials": {"name": "global-key"}}}}),
        );
        awaited.push(request(&["/client/v4/zones", "\"the-global-key\"", "\"dns@example.com\""]));
    }
    for texts in awaited {
        eventually(&format!("a request with {texts:?}"), || {
            let seen: Vec<String> = cloud.requests().into_iter().map(with_claims).collect();
            if seen.iter().any(|request| texts.iter().all(|text| request.contains(text))) { Ok(()) } else { Err(seen) }
        });
    }
}
