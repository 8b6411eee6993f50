//! A Deployment from the cluster, with the objects that it takes settings from.

use anyhow::{Context, anyhow};
use serde_json::Value;

use crate::{
    cli::remote::{Cluster, Connection},
    k8s::{client, watch},
    syntax::{names, text::distinct},
};

#[derive(Clone)]
pub struct Address {
    namespace: String,
    name: String,
}

#[derive(Debug, thiserror::Error)]
#[error("must be a namespace, a slash and a name, such as external-dns/external-dns")]
pub struct AddressError;

impl std::str::FromStr for Address {
    type Err = AddressError;

    fn from_str(text: &str) -> Result<Self, AddressError> {
        let (namespace, name) = text.trim().split_once('/').ok_or(AddressError)?;
        names::namespace(namespace).and(names::object_name(name)).map_err(|_| AddressError)?;
        Ok(Self { namespace: namespace.into(), name: name.into() })
    }
}

/// The plural and the name of each. Of Secrets, only those of `envFrom` are read, for the names of their keys.
fn references(pod: &Value) -> Vec<(&'static str, &str)> {
    let mut found = vec![("serviceaccounts", &pod["serviceAccountName"])];
    for container in ["containers", "initContainers"].iter().filter_map(|field| pod[field].as_array()).flatten() {
        for source in container["envFrom"].as_array().into_iter().flatten() {
            found.extend([("secrets", &source["secretRef"]["name"]), ("configmaps", &source["configMapRef"]["name"])]);
        }
        let variables = container["env"].as_array().into_iter().flatten();
        found.extend(variables.map(|variable| ("configmaps", &variable["valueFrom"]["configMapKeyRef"]["name"])));
    }
    distinct(found.into_iter().filter_map(|(plural, name)| Some((plural, name.as_str()?))))
}

pub async fn read(addresses: &[Address], connection: &Connection, program: &str) -> anyhow::Result<Vec<Value>> {
    let (client, mut objects) = (Cluster::connect(connection, program).await?.client, Vec::new());
    for Address { namespace, name } in addresses {
        let path = |version: &str, plural: &str, name: &str| {
            format!("{}/{name}", watch::path(version, plural, Some(namespace)))
        };
        let deployment: Value = client::get(&client, &path("apps/v1", "deployments", name))
            .await
            .map_err(|error| anyhow!("cannot read the Deployment {namespace}/{name}: {}", client::describe(&error)))?
            .with_context(|| format!("there is no Deployment {namespace}/{name}; see kubectl get deployments -A"))?;
        for (plural, name) in references(&deployment["spec"]["template"]["spec"]) {
            match client::get::<Value>(&client, &path("v1", plural, name)).await {
                Ok(object) => objects.extend(object),
                // A note then says what is not known.
                Err(error) if client::status_code(&error) == Some(403) => {}
                Err(error) => return Err(anyhow!("cannot read {plural}/{name}: {}", client::describe(&error))),
            }
        }
        objects.push(deployment.clone());
    }
    Ok(objects)
}
