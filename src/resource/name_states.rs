//! The state of each name, and its summary in the status.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Member, gate::EXAMPLES};
use crate::syntax::text::printable;

#[derive(Clone, Copy, Debug, Deserialize, Serialize, JsonSchema, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum NameReason {
    // What most needs a person comes first.
    Rejected,
    NotApplied,
    InvalidName,
    InvalidTarget,
    NotAllowed,
    NameTaken,
    OwnedByOther,
    Unowned,
    Contested,
    Evicted,
    NoZone,
    Occluded,
    Policy,
    Held,
    Pinned,
    OutsideDomains,
    NoTarget,
    Filtered,
    OutsideScope,
    Leftover,
    Deleted,
    Pending,
    Drained,
    Unverified,
    Published,
}

impl NameReason {
    /// The reasons that a gate counts, and tells objects of.
    pub const PROBLEMS: [Self; 16] = [
        Self::Rejected,
        Self::NotApplied,
        Self::InvalidName,
        Self::InvalidTarget,
        Self::NotAllowed,
        Self::NameTaken,
        Self::OwnedByOther,
        Self::Unowned,
        Self::Contested,
        Self::Evicted,
        Self::NoZone,
        Self::Occluded,
        Self::Policy,
        Self::Held,
        Self::Pinned,
        Self::OutsideDomains,
    ];

    /// Whether the name may be meant for another resource, and so be no problem at all.
    pub fn may_be_for_another(self) -> bool {
        matches!(self, Self::Filtered | Self::OutsideScope | Self::OutsideDomains | Self::NoZone | Self::OwnedByOther)
    }
}

/// One record, as one object asks for it. A gate's journal stores these.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema, PartialEq, Eq, Hash)]
#[serde(rename_all = "camelCase")]
#[allow(clippy::struct_excessive_bools, reason = "independent facts")]
pub struct NameState {
    pub name: String,
    /// Empty if the name never became a record.
    #[serde(rename = "type")]
    pub record_type: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub set_identifier: String,
    pub targets: Vec<String>,
    pub ttl: Option<i64>,
    /// Such as `ingress/team-a/shop`.
    pub source: Option<String>,
    /// False for a record that only the zone has.
    pub wanted: bool,
    /// Whether the provider lists it as it is wanted.
    pub published: bool,
    pub reason: NameReason,
    /// The cause, then the fix. A team reads it, so it names nothing of another namespace.
    pub message: String,
    /// Whether objects of another namespace ask for the name too.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub shared: bool,
    /// What the object asks for that has no effect, such as an annotation that cannot be read.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub warning: Option<String>,
    /// Whether it only waits for time to pass.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub delayed: bool,
    /// Whether DNS may answer with other values than its targets, as for an alias, a proxy or a weighted set.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub indirect: bool,
    /// The resources that answer a shared name together.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub members: Vec<Member>,
    /// Whether its object gets no Event, as it is left out on purpose.
    #[serde(skip)]
    pub is_quiet: bool,
}

impl NameState {
    /// Whether the zone has this record though it is not wanted.
    pub fn lingers(&self) -> bool {
        !self.wanted && self.reason != NameReason::Filtered && !self.record_type.is_empty()
    }

    /// Whether its object names it in a way that the collector makes no record of.
    pub fn is_uncollected(&self) -> bool {
        self.record_type.is_empty() && [NameReason::Filtered, NameReason::NoTarget].contains(&self.reason)
    }

    /// Whether all has been done that was asked for.
    pub fn is_done(&self) -> bool {
        self.published || [NameReason::Unverified, NameReason::Drained].contains(&self.reason)
    }

    pub fn is_problem(&self) -> bool {
        self.wanted && NameReason::PROBLEMS.contains(&self.reason)
    }
}

/// A name that is not published as asked.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema, PartialEq, Eq, PartialOrd, Ord)]
pub struct Example {
    /// The cause, as one word.
    pub reason: NameReason,
    /// The DNS name.
    pub name: String,
    /// The type of the record.
    #[serde(rename = "type")]
    pub record_type: String,
    /// The object that asks for it.
    pub source: Option<String>,
    /// The cause and the fix.
    pub message: String,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema, PartialEq)]
pub struct Records {
    /// The records that objects ask for. One that two objects ask for counts twice.
    pub wanted: u32,
    /// Those that were read back from the provider.
    pub published: u32,
    /// Those that are not published, for a known reason.
    pub problems: u32,
    /// Published and wanted, such as 39/41.
    pub summary: String,
    /// At most 20 of the problems. The command records shows all.
    #[serde(default)]
    pub examples: Vec<Example>,
}

/// What a gate reports of its names.
#[derive(Clone, Debug, Default, Deserialize, Serialize, PartialEq)]
#[serde(default)]
pub struct Tally {
    pub wanted: u32,
    pub published: u32,
    pub drained: u32,
    pub problems: BTreeMap<NameReason, u32>,
    /// Ownership records that mark no record.
    pub leftovers: u32,
    pub examples: Vec<Example>,
}

impl Tally {
    pub fn count(&mut self, state: &NameState) {
        self.leftovers += u32::from(state.reason == NameReason::Leftover);
        self.wanted += u32::from(state.wanted);
        self.drained += u32::from(state.reason == NameReason::Drained);
        self.published += u32::from(state.wanted && state.published);
        if state.is_problem() {
            *self.problems.entry(state.reason).or_default() += 1;
            let [name, record_type, message] =
                [&state.name, &state.record_type, &state.message].map(|text| printable(text));
            self.add_examples([Example {
                reason: state.reason,
                name,
                record_type,
                source: state.source.clone(),
                message,
            }]);
        }
    }

    /// Two gates' tallies as one.
    pub fn join(mut self, other: Self) -> Self {
        self.wanted += other.wanted;
        self.published += other.published;
        self.drained += other.drained;
        self.leftovers += other.leftovers;
        other.problems.into_iter().for_each(|(reason, count)| *self.problems.entry(reason).or_default() += count);
        self.add_examples(other.examples);
        self
    }

    fn add_examples(&mut self, more: impl IntoIterator<Item = Example>) {
        self.examples.extend(more);
        self.examples.sort();
        self.examples.truncate(EXAMPLES);
    }

    pub fn records(&self) -> Records {
        Records {
            wanted: self.wanted,
            published: self.published,
            problems: self.problems.values().sum(),
            summary: format!("{}/{}", self.published, self.wanted),
            examples: self.examples.clone(),
        }
    }
}
