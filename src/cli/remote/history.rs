//! `history`: the journal of every gate of a resource.

use std::cmp::Reverse;

use clap::Args;
use k8s_openapi::jiff::Timestamp;
use serde::Serialize;

use super::{
    Answer,
    cluster::Cluster,
    diff::Line,
    error::Error,
    options::{self, Common},
    terminal::{self, Call},
};
use crate::{
    gate::model::history::{Entry, Outcome},
    resource::gate::has_match,
};

/// Of one batch, in a table.
const MOST_SHOWN: usize = 10;

#[derive(Args)]
#[group(skip)]
pub struct Options {
    /// The ExternalDNS resource
    name: String,
    /// Show only the changes of this name, or with *. before it of those below it; may be repeated
    #[arg(long, value_parser = options::pattern)]
    host: Vec<String>,
    /// Show only what came after this time, or after an age such as 10m
    #[arg(long, value_name = "TIME", value_parser = options::moment)]
    since: Option<i64>,
    /// Show every change of a large batch in the table, as JSON always does
    #[arg(long)]
    full: bool,
    #[command(flatten)]
    pub common: Common,
}

#[derive(Serialize)]
#[serde(transparent)]
pub struct History {
    batches: Vec<Batch>,
    #[serde(skip)]
    name: String,
    #[serde(skip)]
    full: bool,
    /// Whether an empty list is down to the flags.
    #[serde(skip)]
    is_narrowed: bool,
}

#[derive(Serialize)]
struct Batch {
    id: String,
    time: String,
    result: Outcome,
    changes: Vec<Line>,
}

pub async fn run(cluster: &Cluster, options: &Options) -> Result<History, Error> {
    let snapshot = cluster.snapshot(&options.name).await?;
    snapshot.has_gates()?;
    let mut entries = cluster.history(&snapshot).await?;
    let is_narrowed = !entries.is_empty();
    entries.retain_mut(|entry| {
        entry.changes.retain(|change| options.host.is_empty() || has_match(&options.host, &change.name()));
        !entry.changes.is_empty() && options.since.is_none_or(|since| entry.time >= since)
    });
    Ok(History { batches: newest_first(entries), name: options.name.clone(), full: options.full, is_narrowed })
}

fn newest_first(mut entries: Vec<Entry>) -> Vec<Batch> {
    // The sort is stable, so the journal's order decides within one millisecond.
    entries.reverse();
    entries.sort_by_key(|entry| Reverse(entry.time));
    let batch = |Entry { id, time, result, changes, .. }| Batch {
        id,
        time: Timestamp::from_second(time / 1000).unwrap_or_default().to_string(),
        result,
        changes: changes.iter().map(|change| Line::of(change)).collect(),
    };
    entries.into_iter().map(batch).collect()
}

impl Answer for History {
    fn text(&self, _: &Call) -> String {
        if self.batches.is_empty() {
            let what = if self.is_narrowed { "no such change that its journal still has" } else { "no change yet" };
            return terminal::lines([format!("The gate of {} has made {what}.", self.name)]);
        }
        let mut rows = vec![["ID", "TIME", "RESULT", "CHANGE", "TYPE", "VALUE", "SOURCE", "CAUSE"].map(String::from)];
        for batch in &self.batches {
            let most = if self.full { usize::MAX } else { MOST_SHOWN };
            let mut changes: Vec<_> = batch.changes.iter().take(most).map(Line::cells).collect();
            if let more @ 1.. = batch.changes.len() - changes.len() {
                changes.push([format!("  and {more} more (--full)").as_str(), "", "", "", ""].map(String::from));
            }
            let mut head = [batch.id.clone(), batch.time.clone(), format!("{:?}", batch.result)];
            for [name, kind, value, source, cause] in changes {
                let [id, time, result] = std::mem::take(&mut head);
                rows.push([id, time, result, name, kind, value, source, cause]);
            }
        }
        terminal::lines(terminal::table(&rows))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cli::remote::{Connection, diff::samples};

    #[test]
    fn newest_first_in_both_forms() {
        let entry = |id: &str, time, result, changes: Vec<_>| Entry {
            id: id.into(),
            time,
            result,
            changes: changes.into_iter().map(Into::into).collect(),
            repeats: None,
        };
        let entries = vec![
            entry("0000000b", 1_767_323_045_678, Outcome::Failed, samples()[1..3].to_vec()),
            entry("0000000c", 1_767_323_045_678, Outcome::Unconfirmed, samples()[4..].to_vec()),
            entry("0000000a", 1_767_000_000_000, Outcome::Applied, vec![samples().remove(0); 12]),
        ];
        let mut history =
            History { batches: newest_first(entries), name: "public".into(), full: false, is_narrowed: false };
        let call = Call::new("external-dns-operator", &Connection::default());
        insta::assert_snapshot!(history.text(&call));
        history.full = true;
        assert_eq!(history.text(&call).lines().count(), 16);
        let json = serde_json::to_value(&history).unwrap();
        assert_eq!([&json[0]["time"], &json[2]["result"]], ["2026-01-02T03:04:05Z", "Applied"]);
    }
}
