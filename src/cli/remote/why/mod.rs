//! `why`: whether a name is published, and if not, the cause and the fix.

mod judge;
mod objects;

use clap::Args;
use serde::Serialize;

use self::judge::Witness;
use super::{
    Answer,
    cluster::{Cluster, Resource, Snapshot},
    error::Error,
    options::{self, Common},
    records,
    team::{self, Told},
    terminal::{self, Call, tell},
};
use crate::{
    gate::io::journal::names::Shard,
    names::{covering_names, namespace_of},
    resource::{Member, NameReason, NameState},
    syntax::text::listed,
};

#[derive(Args)]
#[group(skip)]
pub struct Options {
    /// The DNS name, or a URL with it
    #[arg(value_parser = options::host)]
    host: String,
    /// Ask about the objects of this namespace alone, which takes only the role view there
    #[arg(long, short, value_parser = options::namespace)]
    namespace: Option<String>,
    #[command(flatten)]
    pub common: Common,
}

#[derive(Debug, Serialize, PartialEq)]
pub struct Verdict {
    resource: String,
    source: Option<String>,
    /// The host, or the wildcard that covers it.
    name: String,
    published: bool,
    reason: NameReason,
    message: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    members: Vec<Member>,
    /// The message, less the record and the fix.
    #[serde(skip)]
    cause: String,
    #[serde(skip)]
    lingers: bool,
}

impl Verdict {
    fn new(resource: &str, source: Option<String>, name: &str, (reason, message): (NameReason, String)) -> Self {
        let (cause, members) = (message.split("; ").next().unwrap_or_default().into(), Vec::new());
        Self {
            resource: resource.into(),
            source,
            name: name.into(),
            published: false,
            reason,
            message,
            members,
            cause,
            lingers: false,
        }
    }

    fn of(resource: &str, state: &NameState) -> Self {
        let record = format!("{} {}", state.record_type, listed(&state.targets));
        let record = if record.trim().is_empty() { String::new() } else { record + ": " };
        let mut parts = vec![record + &state.message + &records::members(state)];
        parts.extend(state.warning.iter().map(|warning| format!("Note that {warning}")));
        parts.extend(state.shared.then(|| "Several namespaces ask for it; spec.tenants would give it to one".into()));
        Self {
            published: state.published,
            message: parts.join(". "),
            members: state.members.clone(),
            lingers: state.lingers(),
            ..Self::new(resource, state.source.clone(), &state.name, (state.reason, state.message.clone()))
        }
    }
}

#[derive(Serialize)]
#[serde(transparent)]
pub struct Verdicts {
    all: Vec<Verdict>,
    #[serde(skip)]
    host: String,
    /// What to say if there is no verdict.
    #[serde(skip)]
    silence: String,
}

/// As in DNS, a wildcard answers only for a name that nothing closer is there for.
fn nearest(host: &str, mut of_name: impl FnMut(&str) -> Vec<Verdict>) -> Vec<Verdict> {
    let mut all = Vec::new();
    for name in covering_names(host) {
        all.extend(of_name(&name));
        if all.iter().any(|verdict| verdict.published) {
            break;
        }
    }
    let least = |own: &Verdict| {
        let same = all.iter().filter(|other| (&other.source, &other.name) == (&own.source, &own.name));
        same.map(|other| team::distance(other.reason)).min()
    };
    let are_near: Vec<bool> =
        all.iter().map(|verdict| least(verdict) == Some(team::distance(verdict.reason))).collect();
    let mut all: Vec<Verdict> =
        all.into_iter().zip(are_near).filter_map(|(verdict, is_near)| is_near.then_some(verdict)).collect();
    all.sort_by_key(|verdict| (verdict.name != *host, !verdict.published, verdict.reason));
    all
}

async fn for_team(cluster: &Cluster, host: &str, namespace: &str) -> Result<Verdicts, Error> {
    let states = team::states(&team::reports(cluster, namespace).await?);
    let of_name = |name: &str| {
        states
            .iter()
            .filter(|told| told.state.name == name)
            .map(|Told { resource, state }| Verdict::of(resource, state))
            .collect()
    };
    let silence = if states.is_empty() {
        format!(
            "No ExternalDNS reports on the namespace {namespace}: none reads it, or no object there asks for a name."
        )
    } else {
        format!(
            "No object that an ExternalDNS reads in the namespace {namespace} asks for {host}, or for a wildcard above it."
        )
    };
    Ok(Verdicts { all: nearest(host, of_name), host: host.into(), silence })
}

pub async fn run(cluster: &Cluster, options: &Options) -> Result<Verdicts, Error> {
    let (host, namespace, mut witnesses) = (&options.host, options.namespace.as_deref(), Vec::new());
    let resources = match (cluster.resources().await, namespace) {
        (Err(Error::Forbidden(..)), Some(namespace)) => return for_team(cluster, host, namespace).await,
        (Err(Error::Forbidden(cause, _)), None) => {
            return Err(Error::Usage(format!(
                "{cause}; name your namespace with -n, or ask for the ClusterRole external-dns-viewer"
            )));
        }
        (resources, _) => resources?,
    };
    // A preview is not anybody's publisher.
    for resource in resources.into_iter().filter(|resource| !resource.is_preview()) {
        witnesses.extend(witness(cluster, resource, host, namespace).await?);
    }
    let objects = objects::find(cluster, &witnesses, namespace).await?;
    let mut all = nearest(host, |name| witnesses.iter().flat_map(|witness| witness.verdicts(name, &objects)).collect());
    if all.is_empty() {
        all = nearest(host, |name| witnesses.iter().flat_map(|witness| witness.strangers(name)).collect());
        for witness in &witnesses {
            all.extend(witness.deletion(cluster, host, namespace).await?);
        }
    }
    let within = namespace.map(|namespace| format!(" in the namespace {namespace}")).unwrap_or_default();
    let silence = if witnesses.is_empty() {
        format!("This cluster has no ExternalDNS, so nothing publishes {host}.")
    } else {
        format!(
            "Nothing asks for {host}: no object{within} names it, or a wildcard above it. Check the spelling, or add it to an object."
        )
    };
    Ok(Verdicts { all, host: host.clone(), silence })
}

async fn witness(
    cluster: &Cluster,
    resource: Resource,
    host: &str,
    namespace: Option<&str>,
) -> Result<Option<Witness>, Error> {
    let Some(spec) = resource.spec() else {
        tell(&format!("warning: the spec of {} cannot be read, so it is left out", resource.name()));
        return Ok(None);
    };
    let (mut snapshot, names) = (Snapshot { resource, gates: Vec::new() }, covering_names(host));
    let stored = async {
        if !spec.has_gate() {
            return Ok(None);
        }
        snapshot.gates = cluster.gates(&snapshot.resource).await?;
        if snapshot.is_accounted() { cluster.names(&snapshot).await.map(Some) } else { Ok(None) }
    };
    let mut stored = match (stored.await, namespace) {
        (Err(Error::Forbidden(..)), Some(namespace)) => {
            let told = team::states(&team::reports(cluster, namespace).await?).into_iter();
            let states = told.filter(|told| told.resource == snapshot.resource.name()).map(|told| told.state).collect();
            Some(Shard { states, ..Shard::default() })
        }
        (Err(error @ (Error::Forbidden(..) | Error::Journal(_))), _) => {
            tell(&format!("warning: the states of {} cannot be read: {error}", snapshot.resource.name()));
            None
        }
        (outcome, _) => outcome?,
    };
    if let Some(Shard { states, findings, .. }) = &mut stored {
        let is_asked_about =
            |state: &NameState| namespace.is_none() || state.source.as_deref().and_then(namespace_of) == namespace;
        states.retain(|state| names.contains(&state.name) && is_asked_about(state));
        findings.retain(|found| names.contains(&found.name));
    }
    Ok(Some(Witness::new(snapshot, spec, stored)))
}

impl Answer for Verdicts {
    fn is_negative(&self) -> bool {
        !self.all.iter().any(|verdict| verdict.published)
    }

    fn text(&self, _: &Call) -> String {
        let (host, Some(first)) = (&self.host, self.all.first()) else {
            return terminal::lines([self.silence.clone()]);
        };
        let cause = &first.cause;
        let headline = match first.reason {
            _ if !self.is_negative() => format!("{host} is published."),
            NameReason::Unverified => format!("{host} is asked for, and may be published."),
            NameReason::Deleted => format!("{host} was deleted: {cause}."),
            NameReason::Unowned | NameReason::OwnedByOther if first.source.is_none() => {
                format!("{host} is in the zone, and nothing here asks for it: {cause}.")
            }
            _ if first.lingers => format!("{host} is still in the zone, though it is no longer wanted: {cause}."),
            _ => format!("{host} is not published as asked: {cause}."),
        };
        let entry = |Verdict { resource, source, name, reason, message, .. }: &Verdict| {
            let through = if name == host { String::new() } else { format!(", as {name}") };
            let source = source.as_deref().unwrap_or("no object");
            [format!("{source}{through}, by ExternalDNS {resource}: {reason:?}"), format!("  {message}")]
        };
        terminal::lines([headline].into_iter().chain(self.all.iter().flat_map(entry)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_taken_as_people_paste_it() {
        for text in [
            " Shop.Example.COM. ",
            "https://shop.example.com",
            "HTTP://me:pw@shop.example.com.:8443/a?b=http://c#d",
            "shop.example.com/cart",
        ] {
            assert_eq!(options::host(text).unwrap(), "shop.example.com");
        }
        assert_eq!(
            options::host("https://").unwrap_err().to_string(),
            "\"https://\" holds no host name; give one such as shop.example.com"
        );
    }
}
