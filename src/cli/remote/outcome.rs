//! What came of an approval, an undo or a sync.

use serde::Serialize;

use super::{
    Answer,
    cluster::Snapshot,
    diff,
    terminal::{self, Call, counted},
};
use crate::resource::{Plan, gate::UndoOutcome};

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Outcome {
    /// Of the plan or the entry.
    id: Option<String>,
    /// All that the gates applied meanwhile, whatever its cause.
    applied: Applied,
    /// What is held now.
    held: Option<Plan>,
    waiting: usize,
    pins: usize,
    /// The names that an undo left out because they have changed since, and at most 20 of them.
    left_out: usize,
    left_out_examples: Vec<String>,
    /// The same with their causes, for an order.
    #[serde(skip)]
    causes: Vec<(String, String)>,
    #[serde(skip)]
    name: String,
    #[serde(skip)]
    headline: String,
}

#[derive(Default, Serialize)]
struct Applied {
    create: usize,
    update: usize,
    delete: usize,
    #[serde(skip_serializing_if = "is_zero")]
    adopt: usize,
    #[serde(skip_serializing_if = "is_zero")]
    release: usize,
}

#[allow(clippy::trivially_copy_pass_by_ref, reason = "serde passes a reference")]
fn is_zero(count: &usize) -> bool {
    *count == 0
}

impl Outcome {
    pub fn between(before: &Snapshot, after: &Snapshot, id: Option<String>, headline: String) -> Self {
        let gained = |count: fn(&_) -> usize| after.total(count).saturating_sub(before.total(count));
        Self {
            id,
            applied: Applied {
                create: gained(|report| report.applied.create as usize),
                update: gained(|report| report.applied.update as usize),
                delete: gained(|report| report.applied.delete as usize),
                adopt: gained(|report| report.applied.adopt as usize),
                release: gained(|report| report.applied.release as usize),
            },
            held: after.plan(),
            waiting: after.total(|report| report.waiting),
            pins: after.total(|report| report.pins),
            name: after.resource.name().into(),
            headline,
            ..Self::default()
        }
    }

    /// `causes` are names, each with why it was left out, and `count` is of all such names.
    pub fn with_left_out(mut self, count: usize, causes: Vec<(String, String)>) -> Self {
        self.left_out += count;
        self.left_out_examples.extend(causes.iter().map(|(name, _)| name.clone()));
        self.causes.extend(causes);
        self
    }

    pub fn leaving_out(mut self, answer: &UndoOutcome) -> Self {
        self.left_out += answer.left_out;
        self.left_out_examples.extend_from_slice(&answer.left_out_examples);
        self
    }
}

pub fn left_out(count: usize, causes: &[(String, String)]) -> Vec<String> {
    let heading =
        format!("Left out {}{}:", counted(count, "name"), if causes.len() < count { ", among them" } else { "" });
    let names = causes.iter().map(|(name, cause)| format!("  {name}: {cause}"));
    [heading].into_iter().chain(names).filter(|_| count > 0).collect()
}

/// What is neither done nor held.
pub fn pending(call: &Call, name: &str, waiting: usize, pins: usize) -> impl Iterator<Item = String> {
    let waiting = (waiting > 0)
        .then(|| format!("Waiting out a delay, with no need of approval: {}.", counted(waiting, "change")));
    let release = call.command(&["undo", name, "--release"]);
    let pins = (pins > 0)
        .then(|| format!("Pinned by an undo: {}. To follow the sources again: {release}", counted(pins, "name")));
    waiting.into_iter().chain(pins)
}

impl Answer for Outcome {
    fn text(&self, call: &Call) -> String {
        let Applied { create, update, delete, adopt, release } = self.applied;
        let tally = diff::made([create, update, delete, adopt, release]);
        let tally = if tally.is_empty() { "no record has changed" } else { &tally };
        let mut lines = vec![format!("{}: {tally}.", self.headline)];
        if !self.causes.is_empty() {
            lines.extend(left_out(self.left_out, &self.causes));
        } else if self.left_out > 0 {
            let (count, names) = (counted(self.left_out, "name"), self.left_out_examples.join(", "));
            lines.push(format!("Left out {count} that changed again after that entry: {names}"));
        }
        lines.extend(pending(call, &self.name, self.waiting, self.pins));
        lines.extend(self.held.iter().map(|Plan { id, reason, .. }| {
            format!("Plan {id} is held for approval ({reason:?}). To see it: {}", call.command(&["plan", &self.name]))
        }));
        terminal::lines(lines)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::cli::remote::Connection;

    #[test]
    fn as_text() {
        let plan = json!({"id": "77aa", "reason": "Protected", "since": "", "create": 0, "update": 0, "delete": 1});
        let outcome =
            |headline: &str| Outcome { name: "public".into(), headline: headline.into(), ..Outcome::default() };
        let outcomes = [
            Outcome {
                applied: Applied { create: 0, update: 1, delete: 20, adopt: 0, release: 0 },
                ..outcome("Approved plan 3f9a")
            },
            Outcome {
                held: serde_json::from_value(plan).unwrap(),
                waiting: 2,
                pins: 1,
                left_out: 1,
                left_out_examples: vec!["shop.example.com".into()],
                ..outcome("Undo of 5e01")
            },
        ];
        let call = Call::new("external-dns-operator", &Connection::default());
        insta::assert_snapshot!(outcomes.map(|outcome| outcome.text(&call)).join("=====\n"));
    }
}
