//! The provider for Google Cloud DNS.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{
    Behaviour, Calls, Manual, Order, Origin, Provider, SecretData, SecretError, SecretReference, Server, Text, Traits,
    Zones,
    credentials::{json_object, single, text},
    description::{BAD_CREDENTIALS, BLOCK, FILTER_MISSES_ZONE, NOT_PERMITTED, THROTTLED},
};
use crate::{
    resource::{
        Context, Platform, Report,
        launch::{File, ProviderLaunch, Variable},
    },
    syntax::names,
};

pub(super) const TRAITS: Traits = Traits {
    managed_flags: &[(BLOCK, &["google-project"])],
    filter_flags: &["google-zone-visibility"],
    cloud: true,
    hosted: true,
    empty_listing: Some(FILTER_MISSES_ZONE),
    secret_forms: &[&[FILE.key]],
    behaviour: Behaviour {
        order: Order::Atomic,
        text: Text::Quoted,
        zones: Zones::ByNameServers,
        filters_writes: true,
        unsupported_types: &["DNAME"],
        unlisted_types: &["PTR", "NAPTR"],
        options: Some(&[]),
        calls: Calls { batch_size: 1000, ..Calls::UNKNOWN },
        ..Behaviour::WITHOUT_SETS
    },
    known_errors: &[
        ("cannot fetch token", BAD_CREDENTIALS),
        ("Error 401", BAD_CREDENTIALS),
        ("ateLimitExceeded", THROTTLED),
        ("Error 429", THROTTLED),
        ("Error 403", NOT_PERMITTED),
    ],
    ..Traits::new(
        "google",
        "google-",
        Manual {
            secret_keys: "`gcp-credentials.json`",
            zone_ids: "Managed zone names or numbers",
            sample: "{block: {credentials: {name: s}, project: dns}, secret: {gcp-credentials.json: '{}'}}",
        },
    )
};

const FILE: File = File { volume: "gcp-credentials-file", key: "gcp-credentials.json", name: "gcp-credentials.json" };

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema, PartialEq)]
pub struct Gcp {
    /// A Secret with a service account key in gcp-credentials.json. Leave it out with WorkloadIdentity, or on OpenShift
    /// to have credentials minted.
    pub credentials: Option<SecretReference>,
    /// The project that holds the zones. Default: the cluster's, on OpenShift or with WorkloadIdentity.
    pub project: Option<String>,
}

impl Gcp {
    fn project(&self) -> Option<&str> {
        self.project.as_deref().map(str::trim).filter(|project| !project.is_empty())
    }
}

impl Provider for Gcp {
    fn secret(&self) -> Option<&SecretReference> {
        self.credentials.as_ref()
    }

    fn copy_credentials(&self, origin: &Origin, _: &Platform, source: &SecretData) -> Result<SecretData, SecretError> {
        let key = if origin.minted { "service_account.json" } else { FILE.key };
        let file = text(source, key)?;
        json_object(file, key)?;
        Ok(single(FILE.key, file))
    }

    fn configure(&self, cx: &Context<'_>, launch: &mut ProviderLaunch) {
        launch.args.flags("google-project", self.project().or(cx.platform.gcp_project.as_deref()));
        if !cx.spec.provider.is_keyless() {
            let path = launch.mount(FILE);
            launch.env.push(("GOOGLE_APPLICATION_CREDENTIALS", Variable::Text(path)));
        }
    }

    fn check(&self, cx: &Context<'_>, report: &mut Report) {
        const FIELD: &str = "spec.provider.gcp.project";
        if let Some(project) = self.project() {
            report.check(FIELD, names::token(project, "-.:", "a project id; give one like my-project"));
        } else if cx.platform.gcp_project.is_none() && !cx.spec.provider.is_keyless() {
            report.refuse(FIELD, "is required, or external-dns exits outside Google Cloud; name the zones' project");
        }
    }

    fn check_zone_id(&self, id: &str) -> Result<(), names::NameError> {
        names::token(id, "-", "a managed zone's name or number; a DNS name belongs in spec.domains")
    }

    fn is_zone_alias(&self, id: &str) -> bool {
        id.parse::<u64>().is_ok()
    }

    fn location(&self) -> Option<String> {
        Some(format!("the project {}", self.project().unwrap_or("of the cluster")))
    }

    fn server(&self) -> Option<Server> {
        Some(Server::new(self.project()?, None))
    }

    fn credentials_request(&self, _: &Platform) -> Value {
        json!({"kind": "GCPProviderSpec", "predefinedRoles": ["roles/dns.admin"]})
    }
}
