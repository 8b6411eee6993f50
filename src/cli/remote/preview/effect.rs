//! The effect of an edit alone: what its dry run would do, less what the running resource is about to do anyway.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use itertools::Itertools;
use serde::Serialize;

use crate::{
    cli::remote::{
        cluster::{Cluster, Snapshot},
        diff::Line,
        error::Error,
        plan::Listing,
    },
    gate::{
        model::{Change, Endpoint},
        plan::Hold,
    },
    resource::{NameReason, NameState},
};

/// A resource before the edit, or after it.
pub struct Side {
    snapshot: Snapshot,
    states: Vec<NameState>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Preview {
    /// The `reason` of a change is why it would be held.
    #[serde(flatten)]
    pub plan: Listing,
    /// How many names are published before and after.
    pub published: Published,
    pub lost_names: Vec<Unpublished>,
    pub gained_names: Vec<String>,
    /// The names that it would newly want, and could not publish.
    pub unpublished_names: Vec<Unpublished>,
    pub warnings: Vec<String>,
    #[serde(skip)]
    pub is_new: bool,
    #[serde(skip)]
    pub is_markdown: bool,
}

#[derive(Serialize)]
pub struct Published {
    pub before: usize,
    pub after: usize,
}

#[derive(Serialize)]
pub struct Unpublished {
    pub name: String,
    pub source: Option<String>,
    pub reason: NameReason,
    pub message: String,
}

/// The gate means to write such a record, so its name is no problem of the spec's.
fn is_taken_on(state: &NameState) -> bool {
    use NameReason::{Contested, Held, NotApplied, Pending, Pinned, Rejected};
    state.wanted
        && (state.is_done() || [Contested, Held, NotApplied, Pending, Pinned, Rejected].contains(&state.reason))
}

impl Side {
    pub async fn of(cluster: &Cluster, snapshot: Snapshot) -> Result<Self, Error> {
        Ok(Self { states: cluster.names(&snapshot).await?.states, snapshot })
    }

    fn holds(&self) -> impl Iterator<Item = &Hold> {
        self.snapshot.gates.iter().flat_map(|gate| gate.ledger.holds.listed())
    }

    fn names(&self, test: impl Fn(&NameState) -> bool) -> BTreeSet<&str> {
        self.states.iter().filter(|state| test(state)).map(|state| state.name.as_str()).collect()
    }

    /// Whether it would make a change without the edit. The edit that ends a dry run or a suspension makes them all.
    fn pending(&self) -> impl Fn(&Change) -> bool {
        use NameReason::{Contested, Held, NoZone, NotApplied, Pending, Rejected};
        let resource = &self.snapshot.resource;
        let is_idle = resource.is_suspended() || (resource.spec["dryRun"] == true && !resource.is_preview());
        let is_open = |state: &&NameState| {
            !is_idle && [Contested, Held, NoZone, NotApplied, Pending, Rejected].contains(&state.reason)
        };
        let key = |state: &NameState| {
            let content = state.wanted.then(|| (state.targets.iter().cloned().sorted().collect_vec(), state.ttl));
            (state.name.clone(), state.record_type.clone(), state.set_identifier.clone(), content)
        };
        let open: HashSet<_> = self.states.iter().filter(is_open).map(key).collect();
        move |change| {
            let has = |record: &Endpoint, is_wanted: bool| {
                let content = is_wanted.then(|| (record.full_targets().into_iter().sorted().collect_vec(), record.ttl));
                open.contains(&(record.name(), record.record_type.to_string(), record.asked_set().into(), content))
            };
            if change.after.is_empty() {
                change.before.iter().all(|old| has(old, false))
            } else {
                change.after.iter().all(|new| has(new, true))
            }
        }
    }
}

impl Preview {
    pub fn between(name: String, before: Option<&Side>, after: &Side, warnings: Vec<String>) -> Self {
        let is_pending = before.map(Side::pending);
        let (pending, own): (Vec<&Hold>, Vec<&Hold>) =
            after.holds().partition(|hold| is_pending.as_ref().is_some_and(|test| test(&hold.change)));
        let line = |hold: &&Hold| {
            hold.would_be.map_or_else(|| Line::of(&hold.change), |reason| Line::held(&hold.change, reason))
        };
        let mut plan = Listing {
            name,
            changes: own.iter().map(line).sorted_by(|a, b| a.name.cmp(&b.name)).collect(),
            ..Listing::of(&after.snapshot)
        };
        if plan.changes.is_empty() && plan.unlisted == 0 {
            (plan.id, plan.reason, plan.since) = (None, None, None);
        }

        let of_before = |test: fn(&NameState) -> bool| before.map(|side| side.names(test)).unwrap_or_default();
        let (published, will) = (of_before(|state| state.wanted && state.published), after.names(is_taken_on));
        let pending: BTreeSet<String> = pending.iter().map(|hold| hold.change.name()).collect();
        let written: BTreeSet<String> =
            own.iter().filter(|hold| !hold.change.after.is_empty()).map(|hold| hold.change.name()).collect();
        let was_taken_on = of_before(is_taken_on);
        let is_gained = |name: &&&str| {
            !published.contains(**name)
                && (written.contains(**name) || !(was_taken_on.contains(**name) || pending.contains(**name)))
        };
        let gained_names = will.iter().filter(is_gained).map(|name| (*name).to_owned()).collect_vec();
        let mut worst = BTreeMap::<&str, &NameState>::new();
        for state in after.states.iter().filter(|state| !will.contains(state.name.as_str())) {
            worst
                .entry(&state.name)
                .and_modify(|own| {
                    *own = if (state.lingers(), state.reason) < (own.lingers(), own.reason) { state } else { own }
                })
                .or_insert(state);
        }
        let told = |name: &str| match worst.get(name).filter(|state| !state.lingers()) {
            Some(state) => Unpublished {
                name: name.into(),
                source: state.source.clone(),
                reason: state.reason,
                message: state.message.clone(),
            },
            None => Unpublished {
                name: name.into(),
                source: None,
                reason: NameReason::Filtered,
                message: "no source of the resource would ask for it".into(),
            },
        };
        let lost_names = published.difference(&will).map(|name| told(name)).collect_vec();
        // A filter that leaves some names out is meant to. One that leaves none in is not.
        let known = of_before(|state| state.wanted);
        let is_unpublished = |state: &&&NameState| {
            state.is_problem()
                && !known.contains(state.name.as_str())
                && (state.reason != NameReason::OutsideDomains || will.is_empty())
        };
        let unpublished_names = worst.values().filter(is_unpublished).map(|state| told(&state.name)).collect();
        let published =
            Published { before: published.len(), after: published.len() + gained_names.len() - lost_names.len() };
        Self {
            plan,
            published,
            lost_names,
            gained_names,
            unpublished_names,
            warnings,
            is_new: before.is_none(),
            is_markdown: false,
        }
    }
}
