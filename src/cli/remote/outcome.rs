//! What came of an approval or an undo.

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
            },
            held: after.plan(),
            waiting: after.total(|report| report.waiting),
            pins: after.total(|report| report.pins),
            name: after.resource.name().into(),
            headline,
            ..Self::default()
        }
    }

    pub fn leaving_out(mut self, answer: &UndoOutcome) -> Self {
        self.left_out += answer.left_out;
        self.left_out_examples.extend_from_slice(&answer.left_out_examples);
        self
    }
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
        let Applied { create, update, delete } = self.applied;
        let tally = diff::tally([create, update, delete], ["created", "updated", "deleted"]);
        let tally = if tally.is_empty() { "no record has changed" } else { &tally };
        let mut lines = vec![format!("{}: {tally}.", self.headline)];
        if self.left_out > 0 {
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
            Outcome { applied: Applied { create: 0, update: 1, delete: 20 }, ..outcome("Approved plan 3f9a") },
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
