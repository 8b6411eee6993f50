//! The flags of the view sidecar.

use std::{collections::BTreeMap, path::PathBuf};

use anyhow::ensure;
use clap::Args;
use kube::core::Selector;

use super::options::Logging;
use crate::{
    api::{
        scope::{self, Names},
        syntax::selector_text,
    },
    client, health, view,
};

#[derive(Args)]
pub struct Options {
    /// A resource to read from some namespaces and present as one list, such as v1/services=team-a,team-b
    #[arg(long, value_name = "RESOURCE=NAMESPACES", required_unless_present = "mirror", value_parser = parse_merge)]
    merge: Vec<(String, Names)>,
    /// A resource to read from every namespace and hold, so that it can be filtered
    #[arg(long, value_name = "RESOURCE", value_parser = parse_resource)]
    mirror: Vec<String>,
    /// Shows only those objects of a merged or mirrored resource whose annotations match
    #[arg(long, value_name = "RESOURCE=SELECTOR", value_parser = parse_filter)]
    annotation_filter: Vec<(String, Selector)>,
    /// A resource whose reads go to the API server as they are, such as v1/nodes
    #[arg(long, value_name = "RESOURCE", value_parser = parse_resource)]
    forward: Vec<String>,
    /// A resource whose status may be updated
    #[arg(long, value_name = "RESOURCE", value_parser = parse_resource)]
    status_updates: Vec<String>,
    /// The port of the API, on 127.0.0.1
    #[arg(long, default_value_t = 7977)]
    api_port: u16,
    /// Where to write a kubeconfig that points at the view
    #[arg(long, value_name = "FILE")]
    write_kubeconfig: Option<PathBuf>,
    /// Where /healthz and /readyz are served
    #[arg(long, value_name = "ADDRESS", default_value = ":7978")]
    health_probe_bind_addr: String,
    #[command(flatten)]
    logging: Logging,
}

fn parse_resource(text: &str) -> Result<String, String> {
    let parts: Vec<&str> = text.split('/').collect();
    if matches!(parts.len(), 2 | 3) && parts.iter().all(|part| crate::api::syntax::names::object_name(part).is_ok()) {
        return Ok(text.into());
    }
    Err("write a resource as API_VERSION/PLURAL, such as networking.k8s.io/v1/ingresses".into())
}

fn parse_merge(text: &str) -> Result<(String, Names), String> {
    let (resource, namespaces) = text.split_once('=').unwrap_or((text, ""));
    if scope::normalise(&[namespaces]).is_empty() {
        return Err("it names no namespace, and an empty view would delete every record".into());
    }
    Ok((parse_resource(resource)?, scope::parse_ceiling(&[namespaces.into()])?))
}

fn parse_filter(text: &str) -> Result<(String, Selector), String> {
    let (resource, selector) = text.split_once('=').unwrap_or((text, ""));
    Ok((parse_resource(resource)?, selector_text::parse(selector)?))
}

pub async fn run(options: Options) -> anyhow::Result<()> {
    options.logging.install();
    let termination = health::termination()?;
    let mut merged = BTreeMap::<String, Names>::new();
    for (resource, namespaces) in options.merge {
        ensure!(!options.forward.contains(&resource), "{resource} cannot be both merged and forwarded");
        merged.entry(resource).or_default().extend(namespaces);
    }
    for resource in options.mirror {
        ensure!(!merged.contains_key(&resource), "{resource} cannot be both merged and mirrored");
        merged.insert(resource, [view::EVERY_NAMESPACE.into()].into());
    }
    let config = view::Config {
        merged,
        forwarded: options.forward.into_iter().collect(),
        status_updates: options.status_updates.into_iter().collect(),
        listener: health::bind(&format!("127.0.0.1:{}", options.api_port))?,
        probes: health::bind(&options.health_probe_bind_addr)?,
        kubeconfig: options.write_kubeconfig,
    };
    tokio::select! {
        outcome = view::run_filtered(client::connect().await?, config, options.annotation_filter.into_iter().collect()) => outcome,
        () = termination => Ok(()),
    }
}
