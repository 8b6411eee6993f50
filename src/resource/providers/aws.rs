//! The provider for Amazon Route 53.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{
    Behaviour, Calls, Errors, Form, Manual, Order, Origin, Provider, RateLimit, RecordOption, RoutingPolicy,
    SecretData, SecretError, SecretReference, Server, Sets, Text, Traits, Zones,
    credentials::{line, single, text},
    description::{BAD_CREDENTIALS, BLOCK, NOT_PERMITTED, THROTTLED},
};
use crate::{
    dialect::Dialect,
    resource::{
        Context, Platform, Report, Spec,
        launch::{File, ProviderLaunch, Variable},
    },
    syntax::{names, text::quoted},
};

pub(super) const TRAITS: Traits = Traits {
    managed_flags: &[
        (BLOCK, &["aws-assume-role", "aws-zone-type", "aws-profile"]),
        ("spec.workload.env with EXTERNAL_DNS_AWS_ASSUME_ROLE_EXTERNAL_ID", &["aws-assume-role-external-id"]),
    ],
    filter_flags: &["aws-zone-tags", "aws-zone-match-parent", "aws-prefer-cname"],
    cloud: true,
    hosted: true,
    empty_listing: Some(
        "check the zone ids; if spec.domains names a subdomain of the zone, add --aws-zone-match-parent to extraArgs",
    ),
    record_options: &[("aws-*", "aws/*")],
    secret_forms: &[&[FILE.key], &["aws_access_key_id", "aws_secret_access_key"]],
    behaviour: BEHAVIOUR,
    known_errors: &[
        ("InvalidClientTokenId", BAD_CREDENTIALS),
        ("SignatureDoesNotMatch", BAD_CREDENTIALS),
        ("ExpiredToken", BAD_CREDENTIALS),
        ("failed to refresh cached credentials", BAD_CREDENTIALS),
        ("AccessDenied", NOT_PERMITTED),
        ("Throttling", THROTTLED),
    ],
    ..Traits::new(
        "aws",
        "aws-",
        Manual {
            secret_keys: "`aws_access_key_id` and `aws_secret_access_key`, or `credentials`",
            zone_ids: "Hosted zone ids",
            sample: "{block: {credentials: {name: s}}, secret: {aws_access_key_id: id, aws_secret_access_key: key}}",
        },
    )
};

const BEHAVIOUR: Behaviour = Behaviour {
    order: Order::Atomic,
    // It sends a refused batch again, name by name.
    errors: Errors::FailName,
    sets: Sets::Kept,
    text: Text::QuotedOctal,
    zones: Zones::Named,
    unsupported_types: &["DNAME"],
    unlisted_types: &["PTR"],
    options: Some(&[
        RecordOption::listed("alias", Form::Text),
        RecordOption::listed("aws/evaluate-target-health", Form::Boolean),
        RecordOption::listed("aws/health-check-id", Form::Text),
        RecordOption::listed("aws/weight", Form::Integer),
        RecordOption::listed("aws/multi-value-answer", Form::Switch),
        RecordOption::listed("aws/region", Form::Text),
        RecordOption::listed("aws/failover", Form::Text),
        RecordOption::listed("aws/geoproximity-bias", Form::Integer),
        RecordOption::listed("aws/geoproximity-*", Form::Text),
        RecordOption::listed("aws/geolocation-*", Form::Text),
        RecordOption::unlisted("aws/hosted-zone-id", Form::Zone),
        RecordOption::unlisted("aws/target-hosted-zone", Form::Text),
    ]),
    routing_policies: &[
        RoutingPolicy { options: &["aws/weight"], is_exclusive: false },
        RoutingPolicy { options: &["aws/multi-value-answer"], is_exclusive: false },
        RoutingPolicy { options: &["aws/region"], is_exclusive: true },
        RoutingPolicy { options: &["aws/failover"], is_exclusive: true },
        RoutingPolicy {
            options: &[
                "aws/geolocation-continent-code",
                "aws/geolocation-country-code",
                "aws/geolocation-subdivision-code",
            ],
            is_exclusive: true,
        },
        RoutingPolicy {
            options: &["aws/geoproximity-region", "aws/geoproximity-coordinates", "aws/geoproximity-local-zone-group"],
            is_exclusive: false,
        },
    ],
    calls: Calls {
        page_size: 300,
        batch_size: 1000,
        limit: Some(RateLimit { calls: 5, seconds: 1 }),
        ..Calls::UNKNOWN
    },
    ..Behaviour::UNKNOWN
};

const FILE: File = File { volume: "aws-credentials", key: "credentials", name: "aws-credentials" };

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema, PartialEq)]
#[serde(rename_all = "camelCase")]
pub struct Aws {
    /// A Secret with the keys aws_access_key_id and aws_secret_access_key, or with a shared credentials file in the key
    /// credentials. Leave it out with WorkloadIdentity, or on OpenShift to have credentials minted.
    #[serde(default)]
    pub credentials: SecretReference,
    /// A role to assume, such as one in the account that holds the zones.
    pub assume_role: Option<AssumeRole>,
    /// The region for API calls, which also picks the partition. Default: the cluster's on OpenShift, else us-east-1
    /// or the first region of assumeRole's partition.
    pub region: Option<String>,
    /// Manages only public or only private hosted zones. Default: both.
    pub zone_type: Option<ZoneType>,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema, PartialEq)]
pub struct AssumeRole {
    /// The role's ARN, such as arn:aws:iam::111122223333:role/dns.
    pub arn: String,
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize, JsonSchema, PartialEq, Eq)]
pub enum ZoneType {
    Public,
    Private,
}

impl Aws {
    fn role(&self) -> Option<&str> {
        self.assume_role.as_ref().map(|role| role.arn.trim())
    }

    fn account(&self) -> Option<&str> {
        self.role()?.split(':').nth(4)
    }

    fn region(&self, cx: &Context<'_>) -> Option<String> {
        let fallback = match self.role().and_then(|arn| arn.split(':').nth(1)) {
            Some("aws-us-gov") => "us-gov-west-1",
            Some("aws-cn") => "cn-northwest-1",
            _ => "us-east-1",
        };
        // The SDK in v0.22 fails every sync without a region.
        let fallback = (cx.dialect() == Dialect::V022).then_some(fallback);
        let region = self.region.as_deref().or(cx.platform.aws_region.as_deref()).or(fallback);
        region.map(|region| region.trim().to_ascii_lowercase())
    }
}

fn is_gov_cloud(region: Option<&str>) -> bool {
    region.is_some_and(|region| region.starts_with("us-gov-"))
}

fn check_role(arn: &str) -> Result<(), names::NameError> {
    let is_role = matches!(arn.splitn(6, ':').collect::<Vec<_>>()[..], ["arn", partition, "iam", "", account, role]
        if partition.starts_with("aws")
            && account.len() == 12
            && account.bytes().all(|byte| byte.is_ascii_digit())
            && role.strip_prefix("role/").is_some_and(|name| names::token(name, "+=,.@_-/", "").is_ok()));
    names::require(is_role, arn, "the ARN of a role; write one like arn:aws:iam::111122223333:role/dns")
}

impl Provider for Aws {
    fn secret(&self) -> Option<&SecretReference> {
        Some(&self.credentials)
    }

    fn copy_credentials(&self, _: &Origin, _: &Platform, source: &SecretData) -> Result<SecretData, SecretError> {
        if let Ok(file) = text(source, FILE.key) {
            return Ok(single(FILE.key, file));
        }
        let value =
            |key| line(source, key).map(str::trim).map_err(|cause| SecretError::NeitherForm(cause.into(), FILE.key));
        let (id, secret) = (value("aws_access_key_id")?, value("aws_secret_access_key")?);
        Ok(single(FILE.key, format!("[default]\naws_access_key_id = {id}\naws_secret_access_key = {secret}\n")))
    }

    fn configure(&self, cx: &Context<'_>, launch: &mut ProviderLaunch) {
        let region = self.region(cx);
        launch.args.flags("aws-assume-role", self.role());
        launch.args.flags("aws-zone-type", self.public_zones().map(|public| if public { "public" } else { "private" }));
        // GovCloud has no alias records.
        if is_gov_cloud(region.as_deref()) && !cx.spec.extra_args.iter().any(|arg| arg.contains("aws-prefer-cname")) {
            launch.args.switch("aws-prefer-cname");
        }
        launch.env.extend(region.map(|region| ("AWS_REGION", Variable::Text(region))));
        if !cx.spec.provider.is_keyless() {
            let path = launch.mount(FILE);
            launch.env.push(("AWS_SHARED_CREDENTIALS_FILE", Variable::Text(path)));
            launch.bound_token = true;
        }
    }

    fn check(&self, _: &Context<'_>, report: &mut Report) {
        if let Some(arn) = self.role() {
            report.check("spec.provider.aws.assumeRole.arn", check_role(arn));
        }
        if let Some(region) = self.region.as_deref().map(str::trim)
            && (names::token(region, "-", "").is_err()
                || !region.contains('-')
                || !region.ends_with(|c: char| c.is_ascii_digit()))
        {
            report.refuse(
                "spec.provider.aws.region",
                format!("{} is not a region; give one like eu-west-1", quoted(region)),
            );
        }
    }

    fn check_zone_id(&self, id: &str) -> Result<(), names::NameError> {
        names::token(id, "-_/", "the id of a hosted zone; give one like Z0123456789ABC, or put a name in spec.domains")
    }

    fn zone_id_warning(&self, id: &str) -> Option<&'static str> {
        let path = id.trim_start_matches('/');
        let bare = path.strip_prefix("hostedzone/").unwrap_or(path);
        let is_usual = bare.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit());
        (!is_usual).then_some("Route 53's ids are capitals and digits")
    }

    fn public_zones(&self) -> Option<bool> {
        self.zone_type.map(|kind| kind == ZoneType::Public)
    }

    fn location(&self) -> Option<String> {
        Some(format!("the account {}", self.account().unwrap_or("of the credentials")))
    }

    fn server(&self) -> Option<Server> {
        Some(Server::new(self.account()?, None))
    }

    fn extra_permission(&self, spec: &Spec) -> Option<(&'static str, Value)> {
        // v0.14 asks for one zone at a time.
        let actions = ["route53:ListTagsForResource", "route53:ListTagsForResources"];
        spec.extra_values("--aws-zone-tags").next()?;
        Some(("statementEntries", json!({"effect": "Allow", "action": actions, "resource": "*"})))
    }

    fn credentials_request(&self, platform: &Platform) -> Value {
        let partition = if is_gov_cloud(platform.aws_region.as_deref()) { "aws-us-gov" } else { "aws" };
        let zones = format!("arn:{partition}:route53:::hostedzone/*");
        let reads = ["route53:ListHostedZones", "route53:ListResourceRecordSets", "tag:GetResources", "sts:AssumeRole"];
        json!({
            "kind": "AWSProviderSpec",
            "statementEntries": [
                {"effect": "Allow", "action": ["route53:ChangeResourceRecordSets"], "resource": zones},
                {"effect": "Allow", "action": reads, "resource": "*"},
            ],
        })
    }
}
