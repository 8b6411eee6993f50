//! A change, as JSON and as a line of a diff.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::{
    gate::model::{Action, Cause, Change, Endpoint},
    resource::{HoldReason, providers::MX_TARGETS},
    syntax::text::distinct,
};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Line {
    pub action: Action,
    pub name: String,
    /// Where one record gives way to several, as a CNAME to A and AAAA, their types are separated by commas.
    #[serde(rename = "type")]
    kind: String,
    before: Option<Vec<String>>,
    after: Option<Vec<String>>,
    source: Option<String>,
    cause: Cause,
    /// The cause in words.
    because: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    set_identifier: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    ttl: Option<i64>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    options: BTreeMap<String, String>,
    // These three are there only if an update changes them.
    #[serde(skip_serializing_if = "Option::is_none")]
    previous_type: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    previous_ttl: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    previous_options: Option<BTreeMap<String, String>>,
    /// Why it is held.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<HoldReason>,
}

fn kind(side: &[Endpoint]) -> String {
    distinct(side.iter().map(|record| record.record_type.as_str())).join(",")
}

fn targets(side: &[Endpoint]) -> Option<Vec<String>> {
    (!side.is_empty()).then(|| side.iter().flat_map(Endpoint::full_targets).collect())
}

/// 0 leaves it to the provider.
fn ttl(side: &[Endpoint]) -> Option<i64> {
    side.iter().filter_map(|record| record.ttl).find(|ttl| *ttl > 0)
}

fn options(side: &[Endpoint]) -> BTreeMap<String, String> {
    let options = side.iter().flat_map(|record| &record.options).filter(|option| option.name != MX_TARGETS);
    options.map(|option| (option.name.clone(), option.value.clone())).collect()
}

impl Line {
    pub fn of(change: &Change) -> Self {
        let (before, after) = (&change.before[..], &change.after[..]);
        let now = if after.is_empty() { before } else { after };
        let then = if before.is_empty() { after } else { before };
        let source = after.iter().chain(before).find_map(|record| record.source().filter(|s| !s.is_empty()));
        Self {
            action: change.action(),
            name: change.name(),
            kind: kind(now),
            before: targets(before),
            after: targets(after),
            source: source.map(str::to_owned),
            cause: change.cause,
            because: change.cause_in_words(),
            set_identifier: change.record().map(|record| record.set_identifier.clone()).filter(|s| !s.is_empty()),
            ttl: ttl(now),
            options: options(now),
            previous_type: Some(kind(then)).filter(|was| *was != kind(now)),
            previous_ttl: ttl(then).filter(|was| ttl(now).is_some_and(|ttl| ttl != *was)),
            previous_options: Some(options(then)).filter(|was| *was != options(now)),
            reason: None,
        }
    }

    pub fn held(change: &Change, reason: HoldReason) -> Self {
        Self { reason: Some(reason), ..Self::of(change) }
    }

    /// The sign with the name, the type, the value, the source and the cause.
    pub fn cells(&self) -> [String; 5] {
        let sign = match self.action {
            Action::Create => '+',
            Action::Update => '~',
            Action::Delete => '-',
        };
        let set = self.set_identifier.as_ref().map(|set| format!(" [{set}]")).unwrap_or_default();
        let kind =
            self.previous_type.as_ref().map_or_else(|| self.kind.clone(), |was| format!("{was} -> {}", self.kind));
        [
            format!("{sign} {}{set}", self.name),
            kind,
            self.value(),
            self.source.clone().unwrap_or_default(),
            self.because.into(),
        ]
    }

    fn value(&self) -> String {
        let sides = [&self.before, &self.after].into_iter().flatten().map(|targets| targets.join(", "));
        let targets = distinct(sides).join(" -> ");
        let mut details =
            Vec::from_iter(self.previous_ttl.zip(self.ttl).map(|(was, ttl)| format!("ttl {was} -> {ttl}")));
        if let Some(previous) = &self.previous_options {
            for name in distinct(previous.keys().chain(self.options.keys())) {
                let [was, is] = [previous, &self.options].map(|side| side.get(name).map_or("unset", String::as_str));
                details.extend((was != is).then(|| format!("{name} {was} -> {is}")));
            }
        }
        if details.is_empty() { targets } else { format!("{targets} ({})", details.join(", ")) }
    }
}

/// Such as "1 to create, 2 to delete", with these words for the three actions.
pub fn tally(counts: [usize; 3], words: [&str; 3]) -> String {
    let parts = counts.into_iter().zip(words).filter(|(count, _)| *count > 0);
    parts.map(|(count, word)| format!("{count} {word}")).collect::<Vec<_>>().join(", ")
}

pub fn count(lines: &[Line]) -> [usize; 3] {
    [Action::Create, Action::Update, Action::Delete].map(|action| lines.iter().filter(|l| l.action == action).count())
}

#[cfg(test)]
pub fn samples() -> Vec<Change> {
    use serde_json::json;
    let record = |name: &str, kind: &str, targets: &[&str]| {
        let labels = json!({"resource": format!("ingress/web/{name}")});
        json!({"dnsName": format!("{name}.example.com."), "recordType": kind, "targets": targets, "labels": labels})
    };
    let weighted = |ttl: u32, weight: &str| {
        let mut record = record("pay", "A", &["192.0.2.9"]);
        (record["setIdentifier"], record["recordTTL"]) = ("blue".into(), ttl.into());
        record["providerSpecific"] = json!([{"name": "aws/weight", "value": weight}]);
        record
    };
    let changes = json!([
        {"after": [record("new", "A", &["192.0.2.1", "192.0.2.2"])]},
        {"before": [record("www", "A", &["192.0.2.3"])], "after": [record("www", "A", &["192.0.2.4"])]},
        {
            "before": [record("api", "CNAME", &["lb.example.net"])],
            "after": [record("api", "A", &["192.0.2.5"]), record("api", "AAAA", &["2001:db8::5"])],
            "replaces": true,
        },
        {"before": [weighted(300, "10")], "after": [weighted(60, "90")]},
        {"before": [{"dnsName": "old.example.com", "recordType": "TXT", "targets": ["a\u{1b}[2J\nb"]}], "cause": "HostRemoved"},
    ]);
    serde_json::from_value(changes).unwrap()
}
