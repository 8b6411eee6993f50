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
    options::Common,
    terminal::{self, Call, tell},
};
use crate::{
    names::{ancestry, plain},
    resource::{NameReason, Spec},
    syntax::text::quoted,
};

#[derive(Args)]
#[group(skip)]
pub struct Options {
    /// The DNS name, or a URL with it
    #[arg(value_parser = parse_host)]
    host: String,
    /// Look for objects in this namespace only
    #[arg(long, short)]
    namespace: Option<String>,
    #[command(flatten)]
    pub common: Common,
}

#[derive(Debug, thiserror::Error)]
#[error("{} holds no host name; give one such as shop.example.com", quoted(.0))]
struct HostError(String);

/// An invalid name passes, since that may be the very thing to explain.
fn parse_host(text: &str) -> Result<String, HostError> {
    let rest = text.split_once("://").map_or(text, |(_, rest)| rest);
    let authority = rest.split(['/', '?', '#']).next().and_then(|authority| authority.rsplit('@').next());
    let host = authority.and_then(|authority| authority.split(':').next()).map(plain);
    host.filter(|host| !host.is_empty() && host.len() <= 1024).ok_or_else(|| HostError(text.into()))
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
    #[serde(skip)]
    lingers: bool,
}

#[derive(Serialize)]
#[serde(transparent)]
pub struct Verdicts {
    all: Vec<Verdict>,
    #[serde(skip)]
    host: String,
    #[serde(skip)]
    resources: usize,
}

impl Verdicts {
    pub fn is_published(&self) -> bool {
        self.all.iter().any(|verdict| verdict.published)
    }
}

pub async fn run(cluster: &Cluster, options: &Options) -> Result<Verdicts, Error> {
    let (host, mut witnesses) = (&options.host, Vec::new());
    let names: Vec<String> =
        [host.clone()].into_iter().chain(ancestry(host).skip(1).map(|parent| format!("*.{parent}"))).collect();
    // A preview is not anybody's publisher.
    for resource in cluster.resources().await?.into_iter().filter(|resource| !resource.is_preview()) {
        witnesses.extend(witness(cluster, resource, &names).await?);
    }
    let objects = objects::find(cluster, &witnesses, options.namespace.as_deref()).await?;
    // As in DNS, a wildcard answers only for a name that nothing closer is there for.
    let mut all = Vec::new();
    for name in &names {
        all.extend(witnesses.iter().flat_map(|witness| witness.verdicts(name, &objects)));
        if all.iter().any(|verdict| verdict.published) {
            break;
        }
    }
    all.sort_by_key(|verdict| (verdict.name != *host, !verdict.published, verdict.reason));
    Ok(Verdicts { all, host: host.clone(), resources: witnesses.len() })
}

async fn witness(cluster: &Cluster, resource: Resource, names: &[String]) -> Result<Option<Witness>, Error> {
    let Ok(spec) = Spec::decode(&resource.spec.to_string()) else {
        tell(&format!("warning: the spec of {} cannot be read, so it is left out", resource.name()));
        return Ok(None);
    };
    let mut snapshot = Snapshot { resource, gates: Vec::new() };
    let states = async {
        if !spec.has_gate() {
            return Ok(None);
        }
        snapshot.gates = cluster.gates(&snapshot.resource).await?;
        let is_accounted = !snapshot.gates.is_empty() && snapshot.gates.iter().all(|gate| gate.report.names.is_some());
        if is_accounted { cluster.states(&snapshot).await.map(Some) } else { Ok(None) }
    };
    let mut states = match states.await {
        Err(error @ (Error::Forbidden(..) | Error::Journal(_))) => {
            tell(&format!("warning: the states of {} cannot be read: {error}", snapshot.resource.name()));
            None
        }
        outcome => outcome?,
    };
    states.iter_mut().for_each(|states| states.retain(|state| names.contains(&state.name)));
    Ok(Some(Witness::new(snapshot, spec, states)))
}

impl Answer for Verdicts {
    fn text(&self, _: &Call) -> String {
        let host = &self.host;
        let headline = if self.resources == 0 {
            format!("This cluster has no ExternalDNS, so nothing publishes {host}.")
        } else if self.all.is_empty() {
            format!(
                "Nothing asks for {host}: no object names it, or a wildcard above it. Check the spelling, or add it to an object."
            )
        } else if self.is_published() {
            format!("{host} is published.")
        } else if self.all.iter().any(|verdict| verdict.reason == NameReason::Unverified) {
            format!("{host} is asked for, and may be published.")
        } else if self.all.iter().any(|verdict| verdict.lingers) {
            format!("{host} is still in the zone, with a record that is no longer wanted.")
        } else {
            format!("{host} is not published.")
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
            assert_eq!(parse_host(text).unwrap(), "shop.example.com");
        }
        assert_eq!(
            parse_host("https://").unwrap_err().to_string(),
            "\"https://\" holds no host name; give one such as shop.example.com"
        );
    }
}
