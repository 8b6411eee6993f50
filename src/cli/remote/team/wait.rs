//! `wait`: until what an object now asks for is published.

use std::{
    collections::BTreeSet,
    time::{Duration, Instant},
};

use clap::Args;
use itertools::Itertools;
use serde::Serialize;
use serde_json::Value;

use super::{Told, dns};
use crate::{
    cli::remote::{
        Answer,
        cluster::Cluster,
        error::{Error, Right},
        options::{self, Common, Patience},
        terminal::{self, Call, tell},
    },
    k8s::{client, watch},
    names::{Subject, covering_names},
    resource::{
        NameReason, NameState,
        dns_report::DnsReport,
        sources::{Kind, SourceType},
    },
    syntax::{
        names,
        text::{listed, quoted},
    },
};

const PAUSE: Duration = Duration::from_millis(500);
/// Another resource gets this long to report a name that the first one leaves out.
const RIVALS_TIME: Duration = Duration::from_secs(10);
const SHORT_NAMES: [(&str, &str); 2] = [("ing", "ingress"), ("svc", "service")];

#[derive(Args)]
#[group(skip)]
pub struct Options {
    /// A DNS name, or an object such as ingress/shop
    #[arg(value_name = "HOST | KIND/NAME", value_parser = parse_target)]
    target: Target,
    /// The namespace of the object, if not that of the kubeconfig
    #[arg(long, short, value_parser = options::namespace)]
    namespace: Option<String>,
    /// Also wait until every authoritative server answers so
    #[arg(long)]
    dns: bool,
    /// Ask this server, as HOST or HOST:PORT, in place of those of the zone; it implies --dns, and may be repeated
    #[arg(long)]
    server: Vec<String>,
    #[command(flatten)]
    patience: Patience,
    #[command(flatten)]
    pub common: Common,
}

#[derive(Clone)]
enum Target {
    Host(String),
    /// The label of its kind, and its name.
    Object(&'static str, String),
}

fn kinds() -> impl Iterator<Item = (SourceType, &'static Kind)> {
    SourceType::ALL.iter().flat_map(|source| source.traits().kinds.iter().map(|kind| (*source, kind)))
}

fn parse_target(text: &str) -> Result<Target, String> {
    let lower = text.trim().to_lowercase();
    let typed = lower.split('/').next().unwrap_or_default();
    let (word, group) = typed.split_once('.').unwrap_or((typed, ""));
    let word = SHORT_NAMES.iter().find(|(short, _)| *short == word).map_or(word, |(_, long)| long);
    let is_named = |kind: &Kind| {
        (kind.name.eq_ignore_ascii_case(word) || [kind.label, kind.resource.plural].contains(&word))
            && ["", kind.resource.group()].contains(&group)
    };
    match (lower.split_once('/'), kinds().find(|(_, kind)| is_named(kind))) {
        (Some((_, name)), Some((_, kind))) if names::object_name(name).is_ok() => {
            Ok(Target::Object(kind.label, name.into()))
        }
        (Some((kind, _)), _) if !kind.contains(['.', ':']) => {
            Err(format!("{} is no object that asks for names; give one such as ingress/shop", quoted(text)))
        }
        _ => options::host(text).map(Target::Host).map_err(|error| error.to_string()),
    }
}

#[derive(Default, Serialize)]
pub struct Waited {
    published: bool,
    message: String,
    records: Vec<Told>,
}

enum Progress {
    Done,
    Waiting(String),
    /// With whether another resource may yet take the name on.
    Failed(String, bool),
}

/// `None` if the object does not exist.
async fn revision(cluster: &Cluster, source: &str) -> Result<Option<String>, Error> {
    let Some((label, namespace, name)) = source.split('/').collect_tuple() else { return Ok(None) };
    for (source, kind) in kinds().filter(|(_, kind)| kind.label == label) {
        let path = format!("{}/{name}", watch::path(kind.resource.api_version, kind.resource.plural, Some(namespace)));
        let found = client::get::<Value>(&cluster.client, &path).await;
        if let Some(object) = found.map_err(|error| Right::ReadNamespace(namespace.into()).explain(&error))? {
            return Ok(Some(format!("{:016x}", Subject { source, kind, object: &object }.revision())));
        }
    }
    Ok(None)
}

/// Whether each gate that reports on an object has all of its records, as the object is now.
fn is_current(reports: &[DnsReport], source: &str, revision: &str) -> bool {
    let records = |report: &DnsReport| {
        report.status.records.iter().filter(|state| state.source.as_deref() == Some(source)).count()
    };
    let by_gate = reports
        .iter()
        .filter(|report| records(report) > 0)
        .into_group_map_by(|report| (&report.status.resource, report.gate()));
    by_gate.values().all(|parts| {
        let count: usize = parts.iter().map(|part| records(part)).sum();
        parts.iter().all(|part| {
            part.status
                .objects
                .get(source)
                .is_some_and(|seen| seen.revision == revision && seen.records as usize == count)
        })
    })
}

/// What the reports say of the target, and whether that is about its objects as they are now.
async fn look(cluster: &Cluster, namespace: &str, target: &Target) -> Result<(Vec<Told>, bool), Error> {
    let reports = super::reports(cluster, namespace).await?;
    let mut states = super::states(&reports);
    states.retain(|told| !told.state.lingers());
    match target {
        Target::Object(label, name) => {
            states.retain(|told| told.state.source == Some(format!("{label}/{namespace}/{name}")));
        }
        Target::Host(host) => {
            let nearest =
                covering_names(host).into_iter().find(|name| states.iter().any(|told| told.state.name == *name));
            states.retain(|told| Some(&told.state.name) == nearest.as_ref());
        }
    }
    super::drop_bystanders(&mut states);
    let mut are_current = true;
    for source in states.iter().filter_map(|told| told.state.source.as_deref()).collect::<BTreeSet<_>>() {
        are_current &= revision(cluster, source).await?.is_some_and(|revision| is_current(&reports, source, &revision));
    }
    Ok((states, are_current))
}

async fn judge(states: &[Told], are_current: bool, namespace: &str, options: &Options) -> Progress {
    let open = states.iter().map(|told| &told.state).filter(|state| !state.is_done());
    let needs_person =
        |state: &&NameState| (state.is_problem() && !state.delayed) || state.reason == NameReason::Filtered;
    let told = |state: &NameState| format!("{} is {:?}: {}", state.name, state.reason, state.message);
    if states.is_empty() {
        return Progress::Waiting(format!(
            "no ExternalDNS reports on it in the namespace {namespace}; check the name, and that one reads the namespace"
        ));
    } else if !are_current {
        return Progress::Waiting("the gate has yet to report on the object as it is now".into());
    } else if let Some(state) = open.clone().filter(needs_person).min_by_key(|state| state.reason.may_be_for_another())
    {
        return Progress::Failed(told(state), state.reason.may_be_for_another());
    } else if let Some(state) = open.clone().next() {
        return Progress::Waiting(told(state));
    }
    let asks_dns = options.dns || !options.server.is_empty();
    for Told { state, .. } in states.iter().filter(|told| asks_dns && told.state.reason != NameReason::Drained) {
        if let Err(cause) = dns::check(state, &options.server).await {
            return Progress::Waiting(cause);
        }
    }
    Progress::Done
}

pub async fn run(cluster: &Cluster, options: &Options) -> Result<Waited, Error> {
    let namespace = options.namespace.as_deref().unwrap_or(cluster.client.default_namespace());
    if let Target::Object(label, name) = &options.target
        && revision(cluster, &format!("{label}/{namespace}/{name}")).await?.is_none()
    {
        return Err(Error::Usage(format!(
            "there is no {label}/{name} in the namespace {namespace}; check the name and --namespace"
        )));
    }
    let (started, mut last, mut failing_since) = (Instant::now(), String::new(), None);
    loop {
        let (progress, records) = match look(cluster, namespace, &options.target).await {
            Ok((states, are_current)) => (judge(&states, are_current, namespace, options).await, states),
            Err(error) if error.is_passing() => (Progress::Waiting(error.to_string()), Vec::new()),
            Err(error) => return Err(error),
        };
        let state = match progress {
            Progress::Done => {
                let names = listed(records.iter().map(|told| &told.state.name).unique());
                return Ok(Waited { published: true, message: format!("Published: {names}"), records });
            }
            Progress::Failed(cause, may_pass)
                if may_pass && failing_since.get_or_insert_with(Instant::now).elapsed() < RIVALS_TIME =>
            {
                cause
            }
            Progress::Failed(message, _) => return Ok(Waited { published: false, message, records }),
            Progress::Waiting(state) => {
                failing_since = None;
                state
            }
        };
        if started.elapsed() >= options.patience.timeout {
            let message = format!("Gave up after {} s: {state}", options.patience.timeout.as_secs());
            return Ok(Waited { published: false, message, records });
        }
        if state != last {
            tell(&format!("waiting: {state}"));
            last = state;
        }
        tokio::time::sleep(PAUSE).await;
    }
}

impl Answer for Waited {
    fn is_negative(&self) -> bool {
        !self.published
    }

    fn text(&self, _: &Call) -> String {
        terminal::lines([self.message.clone()])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_object_is_written_as_for_kubectl() {
        for text in ["ingress/shop", "Ingress/shop", "ing/shop", "ingresses.networking.k8s.io/shop"] {
            assert!(matches!(parse_target(text), Ok(Target::Object("ingress", name)) if name == "shop"), "{text}");
        }
        assert!(matches!(parse_target("dnsendpoint/shop"), Ok(Target::Object("crd", _))));
        for text in ["Service.example.com.", "https://service.example.com/cart", "service.example.com/cart"] {
            assert!(matches!(parse_target(text), Ok(Target::Host(host)) if host == "service.example.com"), "{text}");
        }
        assert!(parse_target("deployment/shop").is_err_and(|error| error.contains("such as ingress/shop")));
    }
}
