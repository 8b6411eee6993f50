//! The provider for Azure DNS and Azure Private DNS.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::{
    Behaviour, Calls, Errors, Form, Manual, Order, Origin, Process, Provider, RateLimit, RecordOption, SecretData,
    SecretError, SecretReference, Text, Traits, Zones,
    aws::ZoneType,
    credentials::{field, json_object, line, single, text},
    description::{BAD_CREDENTIALS, BLOCK, NOT_PERMITTED, THROTTLED},
};
use crate::{
    resource::{
        Context, Platform, Report, Spec,
        launch::{File, ProviderLaunch},
    },
    syntax::{names, text::listed},
};

pub(super) const TRAITS: Traits = Traits {
    managed_flags: &[(BLOCK, &["azure-config-file"])],
    filter_flags: &["azure-resource-group", "azure-subscription-id"],
    secret_field: "configFile",
    cloud: true,
    identity_needs_secret: true,
    hosted: true,
    // Azure refuses an asterisk inside a label.
    wildcard_replacement: "any",
    record_options: &[("azure-tags", "azure/tags")],
    secret_forms: &[&[FILE.key]],
    behaviour: PUBLIC_ZONES,
    other_process: Some((PRIVATE, &PRIVATE_ZONES)),
    known_errors: &[
        ("authentication failed", BAD_CREDENTIALS),
        ("AuthorizationFailed", NOT_PERMITTED),
        ("RESPONSE 429", THROTTLED),
    ],
    ..Traits::new(
        "azure",
        "azure-",
        Manual {
            secret_keys: "`azure.json`",
            zone_ids: "Resource ids, public or private",
            sample: "{block: {configFile: {name: s}}, secret: {azure.json: '{aadClientId: a, aadClientSecret: b}'}}",
        },
    )
};

const PUBLIC_ZONES: Behaviour = Behaviour {
    order: Order::DeletionsFirst,
    errors: Errors::Logged,
    text: Text::OneString,
    zones: Zones::ByNameServers,
    drops_conflicts: true,
    filters_writes: true,
    takes_inner_asterisk: false,
    unsupported_types: &["SRV", "PTR", "NAPTR", "DNAME"],
    options: Some(&[
        RecordOption::listed("azure/metadata-keys", Form::List),
        RecordOption::listed("azure/metadata-*", Form::Text),
    ]),
    calls: Calls {
        // Listing the zones has a limit of its own, which is no lower.
        to_find_zones: 0,
        page_size: 100,
        limit: Some(RateLimit { calls: 60, seconds: 60 }),
        record_limit: Some(RateLimit { calls: 200, seconds: 60 }),
        ..Calls::UNLIMITED
    },
    ..Behaviour::WITHOUT_SETS
};

const PRIVATE_ZONES: Behaviour = Behaviour {
    zones: Zones::Unnamed { own_servers: &[] },
    unsupported_types: &["SRV", "PTR", "NAPTR", "DNAME", "NS"],
    options: Some(&[]),
    calls: Calls {
        limit: Some(RateLimit { calls: 100, seconds: 60 }),
        record_limit: Some(RateLimit { calls: 60, seconds: 60 }),
        ..PUBLIC_ZONES.calls
    },
    ..PUBLIC_ZONES
};

const PRIVATE: &str = "azure-private-dns";
const CLIENT_ID: &str = "azure.workload.identity/client-id";
const FILE: File = File { volume: "azure-config-file", key: "azure.json", name: "azure.json" };
const CLOUDS: [&str; 7] = [
    "",
    "AzureCloud",
    "AzurePublicCloud",
    "AzureUSGovernment",
    "AzureUSGovernmentCloud",
    "AzureChinaCloud",
    "AzureStackCloud",
];
const MINTED_KEYS: [(&str, &str); 5] = [
    ("aadClientId", "azure_client_id"),
    ("aadClientSecret", "azure_client_secret"),
    ("resourceGroup", "azure_resourcegroup"),
    ("subscriptionId", "azure_subscription_id"),
    ("tenantId", "azure_tenant_id"),
];

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema, PartialEq)]
#[serde(rename_all = "camelCase")]
pub struct Azure {
    /// A Secret with the key azure.json. Only zones in that file's resourceGroup are found. On OpenShift, leave it out
    /// to have credentials minted.
    pub config_file: Option<SecretReference>,
    /// Manages only public or only private zones. Default: both, or for an entry of spec.zones, what its id says.
    pub zone_type: Option<ZoneType>,
}

fn minted_config(source: &SecretData, platform: &Platform) -> Result<Map<String, Value>, SecretError> {
    let mut config = Map::new();
    for (name, key) in MINTED_KEYS {
        config.insert(name.into(), line(source, key)?.into());
    }
    config.extend(platform.azure_cloud.iter().map(|cloud| ("cloud".to_owned(), cloud.as_str().into())));
    Ok(config)
}

fn is_private(zone: &str) -> bool {
    zone.to_lowercase().contains("privatednszones")
}

impl Provider for Azure {
    fn secret(&self) -> Option<&SecretReference> {
        self.config_file.as_ref()
    }

    fn copy_credentials(
        &self,
        origin: &Origin,
        platform: &Platform,
        source: &SecretData,
    ) -> Result<SecretData, SecretError> {
        let mut config = if origin.minted {
            minted_config(source, platform)?
        } else {
            // v0.14 reads the file as YAML and v0.22 as JSON, so the copy is always JSON.
            let file = text(source, FILE.key)?;
            json_object(file, FILE.key).or_else(|cause| serde_saphyr::from_str(file).map_err(|_| cause))?
        };
        if origin.keyless {
            // A client id in the file would win over the ServiceAccount's.
            config.retain(|key, _| match key.to_lowercase().as_str() {
                "aadclientid" => !origin.account_names_client,
                other => !["aadclientsecret", "useworkloadidentityextension"].contains(&other),
            });
            config.insert("useWorkloadIdentityExtension".into(), true.into());
        }
        let text = |name| field(&config, name).as_str().unwrap_or_default();
        let has_secret = ["aadClientId", "aadClientSecret"].iter().all(|name| !["", "msi"].contains(&text(name)));
        if !has_secret
            && !["useWorkloadIdentityExtension", "useManagedIdentityExtension"]
                .iter()
                .any(|n| field(&config, n) == true)
        {
            return Err(SecretError::Content(
                "an azure.json with no way to sign in; add aadClientId and aadClientSecret",
            ));
        }
        if !CLOUDS.iter().any(|cloud| cloud.eq_ignore_ascii_case(text("cloud"))) {
            return Err(SecretError::Content(
                "an azure.json whose cloud is not one of AzureCloud, AzurePublicCloud, AzureUSGovernment, \
                 AzureUSGovernmentCloud, AzureChinaCloud, AzureStackCloud",
            ));
        }
        Ok(single(FILE.key, Value::Object(config).to_string()))
    }

    fn configure(&self, cx: &Context<'_>, launch: &mut ProviderLaunch) {
        let path = launch.mount(FILE);
        launch.args.flag("azure-config-file", path);
        if cx.spec.provider.is_keyless() {
            launch.pod_labels.push(("azure.workload.identity/use", "true"));
        }
    }

    fn check(&self, cx: &Context<'_>, report: &mut Report) {
        let group =
            |id: &String| Some(id.to_lowercase().split_once("/resourcegroups/")?.1.split('/').next()?.to_owned());
        let groups: BTreeSet<_> = cx.spec.zones.iter().filter_map(group).collect();
        if groups.len() > 1 {
            let message =
                format!("only the resource group in azure.json is searched, but these are in {}", listed(groups));
            report.warn("spec.zones", message);
        }
        if let Some(public) = self.public_zones() {
            let is_other = |id: &String| id.to_lowercase().contains("dnszones/") && is_private(id) == public;
            for (index, _) in cx.spec.zones.iter().enumerate().filter(|(_, id)| is_other(id)) {
                report.refuse(format_args!("spec.zones[{index}]"), "is not of azure.zoneType; remove one of the two");
            }
        }
        if cx.spec.provider.is_keyless() && !self.account_names_client(cx.spec) {
            let message = format!("without {CLIENT_ID}, azure.json must hold aadClientId");
            report.warn("spec.workload.serviceAccountAnnotations", message);
        }
    }

    fn check_zone_id(&self, id: &str) -> Result<(), names::NameError> {
        names::token(id, "-_./()", "a zone's resource id; give one like /subscriptions/.../dnszones/example.com")
    }

    fn zone_id_warning(&self, id: &str) -> Option<&'static str> {
        id.ends_with(['/', '.']).then_some("an id ends in the zone's name, without a dot or a slash")
    }

    fn zone_name(&self, id: &str) -> Option<String> {
        id.to_lowercase().split_once("dnszones/").map(|(_, name)| name.to_owned())
    }

    fn processes<'a>(&self, cx: &Context<'a>) -> Vec<Process<'a>> {
        let (zones, public) = (cx.spec.zone_ids(), self.public_zones());
        let process = |is_public, zone| Process { provider: if is_public { TRAITS.name } else { PRIVATE }, zone };
        if zones.is_empty() {
            let kinds = [true, false].into_iter().filter(|kind| public.is_none_or(|only| only == *kind));
            return kinds.map(|kind| process(kind, None)).collect();
        }
        zones.into_iter().map(|zone| process(public.unwrap_or(!is_private(zone)), Some(zone))).collect()
    }

    fn public_zones(&self) -> Option<bool> {
        self.zone_type.map(|kind| kind == ZoneType::Public)
    }

    fn account_names_client(&self, spec: &Spec) -> bool {
        spec.workload().service_account_annotations.contains_key(CLIENT_ID)
    }

    fn extra_permission(&self, spec: &Spec) -> Option<(&'static str, Value)> {
        (self.zone_type == Some(ZoneType::Private) || spec.zones.iter().any(|zone| is_private(zone)))
            .then(|| ("roleBindings", json!({"role": "Private DNS Zone Contributor"})))
    }

    fn credentials_request(&self, _: &Platform) -> Value {
        json!({"kind": "AzureProviderSpec", "roleBindings": [{"role": "Contributor"}]})
    }
}
