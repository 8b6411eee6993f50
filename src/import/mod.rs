//! From the Deployments of other installations of external-dns to resources that publish the same records.

mod deployment;
mod draft;
mod environment;
mod extra_args;
mod invocation;
mod pod;
mod providers;
mod records;
mod settle;
mod sidecar;
mod sources;
mod variables;
mod versions;

use k8s_openapi::api::apps::v1::Deployment;
use serde_json::{Value, json};

pub use self::{deployment::owner_ids, versions::Version};
use self::{draft::Draft, invocation::Invocation, pod::Pod};
use crate::{
    dialect::Dialect,
    resource::{self, CONFIRM, Settings, Spec},
    rules::ownership::{Claim, Claims},
    syntax::{names::LABEL_LENGTH, text::distinct},
};

/// The kinds of object that are read.
pub const KINDS: [&str; 4] = ["Deployment", "ServiceAccount", "ConfigMap", "Secret"];
/// Of one Deployment's spec. Real ones have a few thousand.
const MOST_BYTES: usize = 256 * 1024;
const MOST_ENTRIES: usize = 500;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Note {
    pub changes_records: bool,
    pub text: String,
}

/// One installation, as a resource.
pub struct Imported {
    pub deployment: String,
    pub namespace: Option<String>,
    pub resource: Value,
    /// `None` if a note says why it does not decode.
    pub spec: Option<Spec>,
    pub notes: Vec<Note>,
    /// What the move needs besides the usual steps.
    pub steps: Vec<String>,
    /// A Secret to create, with each key and where its value is now.
    pub new_secret: (String, Vec<(String, String)>),
}

#[derive(Debug, thiserror::Error)]
pub enum ImportError {
    /// It does not quote the value, which may be a secret.
    #[error("the Deployment {name} is not valid at {path}; check that field's type")]
    Invalid { name: String, path: String },
    #[error("the Deployment {0} is over the limit of 256 KiB, or of {MOST_ENTRIES} flags and variables")]
    TooLarge(String),
}

pub struct Options<'a> {
    pub settings: &'a Settings,
    /// In place of the one in the image's tag.
    pub version: Option<Version>,
    /// For the first resource.
    pub name: Option<&'a str>,
}

/// The objects beside a Deployment.
#[derive(Default)]
struct Surroundings<'a> {
    objects: &'a [Value],
    namespace: Option<&'a str>,
}

impl<'a> Surroundings<'a> {
    /// Rendered manifests often leave the namespace out.
    fn find(&self, kind: &str, name: &str) -> Option<&'a Value> {
        self.objects.iter().rfind(|object| {
            let namespaces = object["metadata"]["namespace"].as_str().zip(self.namespace);
            object["kind"] == kind && object["metadata"]["name"] == name && namespaces.is_none_or(|(a, b)| a == b)
        })
    }
}

pub fn import(objects: &[Value], options: &Options<'_>) -> Result<Vec<Imported>, ImportError> {
    let (mut all, mut claims) = (Vec::<Imported>::new(), Claims::default());
    for object in objects.iter().filter(|object| object["kind"] == "Deployment") {
        let name = object["metadata"]["name"].as_str().unwrap_or_default();
        let around = Surroundings { objects, namespace: object["metadata"]["namespace"].as_str() };
        let text = object["spec"].to_string();
        let may_be_ours = ["external-dns", "EXTERNAL_DNS", "--source"].iter().any(|sign| text.contains(sign));
        let twin = |other: &Imported| other.deployment == name && other.namespace.as_deref() == around.namespace;
        if !may_be_ours || all.iter().any(twin) {
            continue;
        }
        if text.len() > MOST_BYTES {
            return Err(ImportError::TooLarge(name.into()));
        }
        let deployment: Deployment =
            serde_path_to_error::deserialize(&json!({"metadata": object["metadata"], "spec": object["spec"]}))
                .map_err(|error| ImportError::Invalid { name: name.into(), path: error.path().to_string() })?;
        for (old, pod) in deployment::installations(&deployment, &around) {
            if old.flags.len() + old.variables.named.len() > MOST_ENTRIES {
                return Err(ImportError::TooLarge(name.into()));
            }
            let name = free_name(&deployment, (&old, &pod), options, &all);
            let imported = convert(name.clone(), &deployment, (old, pod), (&around, options, &claims));
            if let (Some(spec), Ok(order)) = (&imported.spec, all.len().try_into()) {
                claims.insert(&name, order, Claim::of(&name, spec));
            }
            all.push(imported);
        }
    }
    Ok(all)
}

/// The Deployment's name, less the product's, which the operand gets again.
fn free_name(
    deployment: &Deployment,
    (old, pod): (&Invocation, &Pod),
    options: &Options<'_>,
    taken: &[Imported],
) -> String {
    let full = deployment.metadata.name.as_deref().unwrap_or_default();
    let short = full.replacen("external-dns", "", 1).replace("--", "-");
    let short = Some(short.trim_matches(['-', '.'])).filter(|short| !short.is_empty());
    let mut base = options.name.or(short).or(old.text("provider")).unwrap_or("imported").to_owned();
    base.truncate(base.floor_char_boundary(LABEL_LENGTH - 3));
    let is_beside = deployment.metadata.namespace.as_ref() == Some(&options.settings.namespace) && !pod.is_operand;
    let is_free = |name: &String| {
        let operand = resource::operand_name(name);
        operand != resource::OPERATOR
            && !(is_beside && operand == full)
            && taken.iter().all(|other| other.resource["metadata"]["name"] != **name)
    };
    let numbered = (2..=taken.len() + 3).map(|number| format!("{base}-{number}"));
    [base.clone()].into_iter().chain(numbered).find(is_free).unwrap_or(base)
}

fn convert(
    name: String,
    deployment: &Deployment,
    (old, pod): (Invocation, Pod),
    (around, options, claims): (&Surroundings<'_>, &Options<'_>, &Claims),
) -> Imported {
    let label = deployment.metadata.labels.as_ref().and_then(|labels| labels.get("app.kubernetes.io/version"));
    let of_image = pod.main.image.as_deref().and_then(Version::of_image);
    let known = options.version.or(of_image).or_else(|| label?.parse().ok());
    let (kind, traits) = providers::identify(old.text("provider").unwrap_or_default());
    let (version, spec) = (known.unwrap_or(Version::ASSUMED), json!({}));
    let mut draft =
        Draft { name, old, version, pod, around, spec, notes: Vec::new(), steps: Vec::new(), new_keys: Vec::new() };
    if known.is_none() {
        draft.differs("the image does not tell its version, so the defaults of v0.21 are written; give --from-version");
    }
    if draft.pod.is_operand {
        draft.remark("this operator runs it already; the settings of its gate are in its ExternalDNS");
    }
    if deployment.spec.as_ref().is_some_and(|spec| spec.replicas == Some(0)) {
        draft.remark("it has no replicas, so the resource is suspended; remove spec.suspend to publish");
        draft.set("suspend", true);
    }
    versions::modernise(&mut draft, if traits.legacy_only { Dialect::V014 } else { options.settings.image.dialect });
    providers::carry(&mut draft, kind);
    sources::carry(&mut draft);
    records::carry(&mut draft, traits);
    extra_args::carry(&mut draft);
    pod::carry(&mut draft);
    let spec = settle::settle(&mut draft, options.settings, claims);

    let mut metadata = json!({"name": draft.name});
    if spec.as_ref().is_some_and(Spec::sweeps) {
        draft.remark("as before, the registry None with the policy Sync deletes every record that no object asks for");
        metadata["annotations"] = json!({CONFIRM: "registry.type=None"});
    }
    Imported {
        deployment: deployment.metadata.name.clone().unwrap_or_default(),
        namespace: deployment.metadata.namespace.clone(),
        new_secret: (draft.new_secret(), draft.new_keys),
        resource: json!({"apiVersion": resource::API_VERSION, "kind": resource::KIND, "metadata": metadata, "spec": draft.spec}),
        spec,
        notes: distinct(draft.notes),
        steps: draft.steps,
    }
}
