//! The flags of the sidecar, which runs the view and the gate.

use std::{collections::BTreeMap, net::Ipv4Addr, path::PathBuf, sync::Arc};

use anyhow::{bail, ensure};
use clap::Args;
use futures::FutureExt;
use kube::core::Selector;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::options::Logging;
use crate::{
    gate,
    k8s::{client, connection_pool::ConnectionPool, probes},
    names::{Reader, Reading},
    render::{FIRST_METRICS_PORT, ScopeSource},
    resource::{
        ENCRYPTION_VARIABLE, decode_key,
        gate::{ADDRESS, GateSettings, PROVIDER_PORT},
        scope::{self, Names},
    },
    syntax::selector_text,
    view,
};

#[derive(Args)]
pub struct Options {
    /// A resource to read from some namespaces and present as one list, such as v1/services=team-a,team-b
    #[arg(long, value_name = "RESOURCE=NAMESPACES", required_unless_present_any = ["mirror", "gate"], value_parser = parse_merge)]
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
    /// Runs the gate too, with the settings that the operator writes
    #[arg(long, value_name = "JSON", requires = "reading", value_parser = parse_json::<GateSettings>)]
    gate: Option<Box<GateSettings>>,
    /// Where the namespaces of further resources to merge are announced, as the operator writes it
    #[arg(long, value_name = "JSON", requires = "gate", value_parser = parse_json::<ScopeSource>)]
    scope_from: Option<Box<ScopeSource>>,
    /// How to read objects, as the operator writes it. The gate and annotation aliases need it
    #[arg(long, value_name = "JSON", value_parser = parse_json::<Reading>)]
    reading: Option<Box<Reading>>,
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

fn parse_resource(text: &str) -> anyhow::Result<String> {
    let parts: Vec<&str> = text.split('/').collect();
    if matches!(parts.len(), 2 | 3) && parts.iter().all(|part| crate::syntax::names::object_name(part).is_ok()) {
        return Ok(text.into());
    }
    bail!("write a resource as API_VERSION/PLURAL, such as networking.k8s.io/v1/ingresses");
}

fn parse_merge(text: &str) -> anyhow::Result<(String, Names)> {
    let (resource, namespaces) = text.split_once('=').unwrap_or((text, ""));
    if scope::normalise(&[namespaces]).is_empty() {
        bail!("it names no namespace, and an empty view would delete every record");
    }
    Ok((parse_resource(resource)?, scope::parse_ceiling(&[namespaces.into()])?))
}

fn parse_filter(text: &str) -> anyhow::Result<(String, Selector)> {
    let (resource, selector) = text.split_once('=').unwrap_or((text, ""));
    Ok((parse_resource(resource)?, selector_text::parse(selector)?))
}

fn parse_json<T: DeserializeOwned>(json: &str) -> serde_json::Result<Box<T>> {
    serde_json::from_str(json)
}

pub async fn run(options: Options) -> anyhow::Result<()> {
    options.logging.install();
    let termination = probes::termination()?;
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
        listener: probes::bind(&format!("127.0.0.1:{}", options.api_port))?,
        probes: probes::bind(&options.health_probe_bind_addr)?,
        kubeconfig: options.write_kubeconfig,
    };
    let connection = client::find_config().await?;
    let client = client::from_config(connection.clone(), |_, _| {})?;
    let (announcer, scopes) = tokio::sync::watch::channel(view::Scope::new());
    let following = async {
        match &options.scope_from {
            Some(source) => view::scope_source::follow(&client, source, announcer).await,
            None => std::future::pending().await,
        }
    };
    let mut extras = view::Extras {
        scopes: options.scope_from.is_some().then_some(scopes),
        pool: ConnectionPool::new(connection),
        filters: options.annotation_filter.into_iter().collect(),
        reader: options.reading.map(|reading| Arc::new(Reader::new(*reading))),
        ..view::Extras::default()
    };
    let gate = match options.gate.zip(extras.reader.clone()) {
        Some((mut settings, reader)) => {
            settings.key = std::env::var_os(ENCRYPTION_VARIABLE).and_then(|key| decode_key(key.as_encoded_bytes()));
            let disguise = |options| {
                Arc::new(move |object: &mut Value| gate::model::options::disguise(&options, object)) as view::Rewrite
            };
            extras.rewrite = settings.options.clone().map(disguise);
            let objects = extras.objects.insert(Arc::default()).clone();
            let provider = (Ipv4Addr::LOCALHOST, settings.provider_port.unwrap_or(PROVIDER_PORT)).into();
            let listener = probes::bind(ADDRESS)?;
            let metrics = probes::bind(&format!(":{FIRST_METRICS_PORT}"))?;
            let config = gate::io::Config { settings: *settings, listener, metrics, provider, reader, objects };
            gate::io::run(client.clone(), config, termination).left_future()
        }
        None => termination.map(Ok).right_future(),
    };
    tokio::select! {
        never = following => match never {},
        outcome = view::run(client.clone(), config, extras) => outcome,
        outcome = gate => outcome,
    }
}
