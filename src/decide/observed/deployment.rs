//! What is kept of an operand's Deployment.

use k8s_openapi::api::{apps::v1::DeploymentStatus, core::v1::PodSpec};
use serde::Deserialize;
use serde_json::value::RawValue;

use super::{Child, Meta};
use crate::{
    import,
    render::{self, Coverage, State},
    resource::scope::{self, Names},
};

#[derive(Clone, Default, Deserialize, Debug, PartialEq)]
#[serde(from = "DeploymentFields")]
pub struct Deployment {
    pub child: Child,
    pub uid: Box<str>,
    pub generation: i64,
    /// See [`render::LAYOUT`].
    pub layout: Option<Box<str>>,
    /// The digest of what we applied, if no one has changed the object since.
    pub applied: Option<Box<str>>,
    /// The fingerprint of the spec that it was made from.
    pub fingerprint: Option<String>,
    pub state: State,
    pub coverage: Coverage,
    /// Its `Claim` and its `Guarded`, as JSON.
    pub claim: Option<Box<str>>,
    pub guarded: Option<Box<str>>,
    /// See [`render::UNREAD`].
    pub unread: Names,
    /// The origin and the digest of the credentials that its pod is to have.
    pub origin: Option<Box<str>>,
    pub credentials_digest: Option<Box<str>>,
    /// The owner ids that it writes DNS records with, if it is a running external-dns of no resource.
    pub foreign_owners: Box<[String]>,
    pub wanted: i32,
    pub pods: i32,
    pub available_pods: i32,
    /// Whether every pod is of the current template.
    pub current: bool,
    /// Its Available condition.
    pub available: Option<bool>,
    /// Why pods cannot be created, such as a quota.
    pub failure: Option<String>,
}

#[derive(Deserialize)]
pub struct DeploymentFields {
    metadata: Meta,
    spec: DeploymentSpec,
    #[serde(default)]
    status: DeploymentStatus,
}

#[derive(Deserialize)]
struct DeploymentSpec {
    replicas: Option<i32>,
    template: Template,
}

#[derive(Deserialize)]
struct Template {
    metadata: Meta,
    /// Only another's Deployment is worth the decoding.
    spec: Option<Box<RawValue>>,
}

impl Deployment {
    /// The value of the applied annotation. Any change to a Deployment's spec or annotations raises its generation by
    /// one, so recording the generation that our write leads to shows whether anyone has written since.
    pub fn applied_annotation(digest: &str, present: Option<&Self>) -> String {
        format!("{digest}/{}", present.map_or(0, |present| present.generation) + 1)
    }

    pub fn is_stopped(&self) -> bool {
        self.wanted == 0 && self.pods == 0
    }
}

impl From<DeploymentFields> for Deployment {
    fn from(DeploymentFields { mut metadata, mut spec, status }: DeploymentFields) -> Self {
        let child = Child::of(&metadata);
        let (generation, uid) = (metadata.generation, metadata.uid.as_str().into());
        let mut annotation = |key: &str| metadata.annotations.remove(key);
        let condition = |kind: &str| status.conditions.iter().flatten().find(|condition| condition.type_ == kind);
        let pods = status.replicas.unwrap_or_default();
        let foreign = spec.template.spec.filter(|_| child.owner.is_none() && spec.replicas != Some(0));
        let foreign = foreign.and_then(|pod| serde_json::from_str::<PodSpec>(pod.get()).ok());
        Self {
            foreign_owners: foreign.map(|pod| import::owner_ids(&pod.containers).into()).unwrap_or_default(),
            child,
            uid,
            generation,
            layout: annotation(render::LAYOUT).map(Box::from),
            applied: annotation(render::APPLIED)
                .and_then(|text| Some(text.strip_suffix(&format!("/{generation}"))?.into())),
            fingerprint: annotation(render::SPEC),
            state: annotation(render::STATE)
                .and_then(|text| serde_json::from_value(text.into()).ok())
                .unwrap_or_default(),
            coverage: annotation(render::COVERAGE)
                .and_then(|text| serde_json::from_str(&text).ok())
                .unwrap_or_default(),
            claim: annotation(render::CLAIM).map(Box::from),
            guarded: annotation(render::GUARDED).map(Box::from),
            unread: scope::normalise(annotation(render::UNREAD).as_slice()),
            origin: annotation(render::ORIGIN).map(Box::from),
            credentials_digest: spec.template.metadata.annotations.remove(render::CREDENTIALS_HASH).map(Box::from),
            wanted: spec.replicas.unwrap_or(1),
            pods,
            available_pods: status.available_replicas.unwrap_or_default(),
            current: status.observed_generation >= Some(generation)
                && status.updated_replicas.unwrap_or_default() == pods,
            available: condition("Available").map(|available| available.status == "True"),
            failure: condition("ReplicaFailure")
                .filter(|failure| failure.status == "True")
                .and_then(|f| f.message.clone()),
        }
    }
}
