//! From the user's Secret to the operand's copy.

use std::{collections::HashMap, sync::Arc};

use serde::de::IgnoredAny;
use serde_json::Value;
use tokio::sync::OnceCell;

use super::{
    cause::{Reason, Stop},
    conditions::Findings,
    pass::Pass,
    takeover::take_over,
};
use crate::{
    api::{
        self, Context,
        providers::{Credentials, SecretData},
    },
    client,
    cluster::{Cluster, summaries::SecretFields},
    render, watch,
};

/// Reads Secrets on demand, and remembers a few, since many resources often share one.
#[derive(Default)]
pub(super) struct SecretReader(parking_lot::Mutex<HashMap<(String, Box<str>), Reading>>);

/// One read of one version of a Secret, which those who need it at the same time share.
type Reading = Arc<OnceCell<Option<Content>>>;

/// A Secret's resource version and data.
type Content = Arc<(String, SecretData)>;

impl SecretReader {
    const REMEMBERED: usize = 16;

    async fn read(&self, cluster: &Cluster, name: &str) -> kube::Result<Option<Content>> {
        let Some(seen) = cluster.secrets.get(name) else { return Ok(None) };
        let cell = {
            let (mut cells, key) = (self.0.lock(), (name.to_owned(), seen.versioned.version.clone()));
            if !cells.contains_key(&key) && cells.len() >= Self::REMEMBERED {
                cells.clear();
            }
            cells.entry(key).or_default().clone()
        };
        cell.get_or_try_init(|| fetch(cluster, name)).await.cloned()
    }
}

pub(super) async fn fetch(cluster: &Cluster, name: &str) -> kube::Result<Option<Content>> {
    let secret: Option<SecretFields> = client::get(&cluster.client, &cluster.secrets.path(name)).await?;
    Ok(secret.map(|mut secret| {
        let data = secret.take_data();
        Arc::new((secret.metadata.resource_version, data))
    }))
}

/// What the operand's copy is to be.
pub(super) enum Plan {
    NotNeeded,
    Keep { digest: String },
    Write { digest: String, object: Value },
}

pub(super) async fn resolve(pass: &Pass<'_>, cx: &Context<'_>, findings: &mut Findings) -> Result<Plan, Stop> {
    let credentials = cx.spec.provider.credentials(cx.platform);
    let Some(name) = credentials.secret() else {
        findings.credentials = Some(Ok(None));
        return Ok(Plan::NotNeeded);
    };
    let seen = pass.cluster.secrets.get(name);
    if credentials == Credentials::Minted {
        request_minting(pass, cx, seen.is_none()).await?;
    }
    findings.credentials = Some(Ok(Some(name.to_owned())));

    let origin = render::credentials_origin(cx, name);
    let copy = pass.cluster.copies.get(&api::credentials_name(pass.name)).filter(|copy| copy.origin == origin);
    let last_good = copy.as_ref().and_then(|copy| copy.digest.clone());
    if let (Some(digest), Some(copy), Some(seen)) = (&last_good, &copy, &seen)
        && copy.origin_version == *seen.versioned.version
    {
        return Ok(Plan::Keep { digest: digest.clone() });
    }

    let secret = format!("the Secret {}/{name}", cx.settings.namespace);
    let mut cause = match pass.controller.secrets.read(pass.cluster, name).await?.as_deref() {
        None => Reason::SecretNotFound.because(format!("{secret} does not exist")),
        Some((version, source)) => match cx.spec.provider.block().credentials(cx, source) {
            Err(fault) => Reason::SecretInvalid.because(format!("{secret} {fault}")),
            Ok(data) => {
                let object = render::credentials(cx, &pass.resource.uid, name, version, &data);
                return Ok(Plan::Write { digest: render::data_digest(&data), object });
            }
        },
    };
    let mut makers = pass.cluster.apis.external_secrets().iter().flat_map(|cache| cache.scan(""));
    if let Some((maker, external)) = makers.find(|(_, external)| external.target == name) {
        let word =
            external.ready_message.as_ref().map_or("has no status yet".into(), |message| format!("says: {message}"));
        cause.message = format!("{}; the ExternalSecret {maker} {word}", cause.message);
    }
    if last_good.is_some() {
        cause.message += "; external-dns keeps its last good copy";
    }
    findings.credentials = Some(Err(cause.clone()));
    last_good.map(|digest| Plan::Keep { digest }).ok_or_else(|| cause.into())
}

async fn request_minting(pass: &Pass<'_>, cx: &Context<'_>, secret_is_missing: bool) -> kube::Result<()> {
    let provider = cx.spec.provider.kind.field();
    if secret_is_missing || !pass.controller.requested.lock().contains(provider) {
        let request = render::credentials_request(cx);
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let requests = watch::path(
            &text(&request["apiVersion"]),
            "credentialsrequests",
            Some(render::CREDENTIALS_REQUEST_NAMESPACE),
        );
        let path = format!("{requests}/{}", text(&request["metadata"]["name"]));
        client::apply::<IgnoredAny>(&pass.cluster.client, &path, &request).await?;
        pass.controller.requested.lock().insert(provider);
    }
    Ok(())
}

impl Plan {
    pub fn digest(&self) -> Option<&str> {
        match self {
            Self::NotNeeded => None,
            Self::Keep { digest } | Self::Write { digest, .. } => Some(digest),
        }
    }

    pub async fn store(&self, pass: &Pass<'_>) -> Result<(), Stop> {
        let Self::Write { object, .. } = self else { return Ok(()) };
        let (cluster, name) = (pass.cluster, api::credentials_name(pass.name));
        let path = cluster.copies.path(&name);
        let present = cluster.copies.get(&name);
        if present.as_ref().is_some_and(|copy| copy.digest.is_some() && copy.child.has_metadata_of(object)) {
            return Ok(());
        }
        if present.map_or_else(|| cluster.secrets.get(&name).is_some(), |copy| copy.digest.is_none()) {
            take_over(pass, &path, "f:data").await?;
        }
        cluster.copies.absorb(&client::apply(&cluster.client, &path, object).await?);
        Ok(())
    }

    /// Deletes a copy that the Deployment no longer mounts.
    pub async fn prune(&self, pass: &Pass<'_>) -> kube::Result<()> {
        let (cluster, name) = (pass.cluster, api::credentials_name(pass.name));
        let copy = cluster.copies.get(&name).map(|copy| copy.uid.clone());
        match (self, copy.or_else(|| cluster.secrets.get(&name).map(|adopted| adopted.versioned.uid.clone()))) {
            (Self::NotNeeded, Some(uid)) => client::delete(&cluster.client, &cluster.copies.path(&name), &uid).await,
            _ => Ok(()),
        }
    }
}
