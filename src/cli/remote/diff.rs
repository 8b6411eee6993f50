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
    /// These two are there if the change names owners, and are null for none.
    #[serde(flatten)]
    owners: Option<Owners>,
    #[serde(skip_serializing_if = "Option::is_none")]
    ordered_by: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    approved_by: Option<String>,
}

#[derive(Serialize)]
struct Owners {
    #[serde(rename = "ownerBefore")]
    before: Option<String>,
    #[serde(rename = "ownerAfter")]
    after: Option<String>,
}

/// The gate does not know the user of an annotation that never passed the webhook.
fn user(name: Option<&str>) -> Option<String> {
    name.map(|name| if name.is_empty() { "an unknown user" } else { name }.to_owned())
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
        let (before, after) = change.transfer.as_ref().map_or((&change.before[..], &change.after[..]), |transfer| {
            let side = |is_absent: bool| &std::slice::from_ref(&transfer.record)[usize::from(is_absent)..];
            (side(transfer.action == Action::Create), side(transfer.action == Action::Delete))
        });
        let owners = change
            .transfer
            .as_ref()
            .map(|own| Owners { before: own.owner_before.clone(), after: own.owner_after.clone() });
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
            owners: owners.filter(|owners| owners.before.is_some() || owners.after.is_some()),
            ordered_by: user(change.ordered_by.as_deref()),
            approved_by: user(change.approved_by.as_deref()),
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
            Action::Adopt => '>',
            Action::Release => '<',
        };
        let set = self.set_identifier.as_ref().map(|set| format!(" [{set}]")).unwrap_or_default();
        let kind =
            self.previous_type.as_ref().map_or_else(|| self.kind.clone(), |was| format!("{was} -> {}", self.kind));
        [
            format!("{sign} {}{set}", self.name),
            kind,
            self.value(),
            self.source.clone().unwrap_or_default(),
            self.cause_and_people(),
        ]
    }

    pub fn cause_and_people(&self) -> String {
        let people = match (&self.ordered_by, &self.approved_by) {
            (Some(giver), Some(approver)) if giver != approver => {
                format!("; ordered by {giver}, approved by {approver}")
            }
            (_, Some(approver)) => format!("; approved by {approver}"),
            (Some(giver), None) => format!("; ordered by {giver}"),
            (None, None) => String::new(),
        };
        [self.because, &people].concat()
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
        if let Some(Owners { before, after }) = &self.owners {
            let [was, is] = [before, after].map(|owner| owner.as_deref().unwrap_or("none"));
            let owners = match self.action {
                Action::Create => is.into(),
                Action::Delete => was.into(),
                _ => distinct([was, is]).join(" -> "),
            };
            details.push(format!("owner {owners}"));
        }
        if details.is_empty() { targets } else { format!("{targets} ({})", details.join(", ")) }
    }
}

/// The counts of creations, updates, deletions, adoptions and releases.
pub type Counts = [usize; 5];

fn tally(counts: Counts, words: [&str; 5]) -> String {
    let parts = counts.into_iter().zip(words).filter(|(count, _)| *count > 0);
    parts.map(|(count, word)| format!("{count} {word}")).collect::<Vec<_>>().join(", ")
}

/// Such as "1 created, 2 deleted".
pub fn made(counts: Counts) -> String {
    tally(counts, ["created", "updated", "deleted", "adopted", "released"])
}

/// Such as "1 to create, 2 to delete".
pub fn planned(lines: &[Line]) -> String {
    let actions = [Action::Create, Action::Update, Action::Delete, Action::Adopt, Action::Release];
    let counts = actions.map(|action| lines.iter().filter(|line| line.action == action).count());
    tally(counts, ["to create", "to update", "to delete", "to adopt", "to release"])
}

/// A table of the changes and an empty line, or nothing. Each reason of a hold is shown, but for the `usual` one.
pub fn table(changes: &[Line], usual: Option<HoldReason>) -> Vec<String> {
    let row = |line: &Line| {
        let [name, kind, value, source, cause] = line.cells();
        let own_reason = line.reason.filter(|own| Some(*own) != usual || *own == HoldReason::Protected);
        [name, kind, value, source, cause, own_reason.map(|reason| format!("({reason:?})")).unwrap_or_default()]
    };
    let mut lines = super::terminal::table(&changes.iter().map(row).collect::<Vec<_>>());
    lines.extend((!lines.is_empty()).then(String::new));
    lines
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
