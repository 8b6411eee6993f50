//! From the wanted set, the zone and the ledger to changes, holds and the state of each name.
//!
//! [`plan`] goes through the names that are not at `rest`. `desired` settles what a name is to be, `compare` finds the changes that
//! make it so, and `admit` says which of them may be written now, by their `causes`, the `limits` and the other
//! `objections`. `writes` turns a change into calls to the provider, and `states` explains each name.
//!
//! `orders`, `rename` and `sharing` add `steps` that no source asks for, and `audit` finds what is left over.

mod admit;
mod audit;
mod causes;
mod compare;
mod contests;
mod delays;
mod desired;
mod holds;
mod hour;
mod known;
mod ledger;
mod limits;
mod loss;
mod merge;
mod migration;
mod notices;
mod objections;
mod orders;
mod origins;
mod pins;
mod rename;
mod rest;
mod screen;
mod sharing;
mod states;
mod steps;
mod verdicts;
mod wanted;
pub mod writes;
mod zones;

use std::collections::{BTreeSet, HashSet};

pub use admit::{Failure, Planned, Status};
pub use audit::findings;
pub use contests::Contests;
pub use delays::Delays;
pub use holds::{Hold, Holds};
pub use known::{Known, KnownShard};
pub use ledger::{Ids, Ledger};
pub use notices::{Notice, Notices};
pub use orders::{Item, OpenOrder, Past, Proposal};
pub use pins::Undo;
pub use screen::{Cluster, Screen};
pub use sharing::tally as sharing_tally;
pub use states::{GateZones, states};
pub use wanted::Wanted;

use self::{desired::Desired, orders::Proposals, rest::Rest, steps::Steps};
use super::model::{Cause, Change, Endpoint, Millis, Registry, Request, Zone};
use crate::{
    names::{domains::DomainFilter, tenancy::Tenancy},
    resource::{
        NameReason,
        gate::{GateSettings, Orders},
        providers::{Behaviour, Sets},
    },
};

/// Why a name is in its state, and what to do about it.
type Verdict = (NameReason, String);

/// The settings, and what follows from them.
pub struct Config {
    pub settings: GateSettings,
    pub provider: &'static Behaviour,
    pub registry: Registry,
    pub filter: DomainFilter,
    tenancy: Option<Tenancy>,
    /// What only writes have shown of the provider: names that are the apex of a zone, and that it has no sets.
    apexes: BTreeSet<String>,
    pub drops_sets: bool,
    /// It turns off the shortcut for names at rest, so that the two ways can be compared.
    pub plans_every_name: bool,
}

impl Config {
    pub fn new(settings: GateSettings) -> Self {
        let provider = settings.provider.behaviour(&settings.process);
        let mut filter = DomainFilter::new(&settings.domains, settings.zones.clone());
        filter.is_discreet = settings.tenants.is_some();
        let (registry, drops_sets) = (Registry::new(&settings), provider.sets == Sets::Dropped);
        let tenancy = settings.tenants.as_deref().map(Tenancy::new);
        Self {
            settings,
            provider,
            registry,
            filter,
            tenancy,
            apexes: BTreeSet::new(),
            drops_sets,
            plans_every_name: false,
        }
    }

    /// Whether records of this name and type are this gate's business at all.
    fn covers(&self, name: &str, record_type: &str) -> bool {
        self.settings.manages(record_type) && self.filter.matches(name)
    }
}

/// What a plan rests on, and does not change.
#[derive(Clone, Copy)]
pub struct Inputs<'a> {
    pub config: &'a Config,
    pub wanted: &'a Wanted,
    pub zone: &'a Zone,
    /// The names and the ids of the changes that have been sent and not read back.
    pub names_in_flight: &'a HashSet<String>,
    pub ids_in_flight: &'a HashSet<String>,
    pub orders: &'a Orders,
    /// When those last changed.
    pub orders_at: Millis,
    pub now: Millis,
}

/// What a gate carries from one plan to the next.
#[derive(Default)]
pub struct Memory {
    pub ledger: Ledger,
    pub known: Known,
    pub delays: Delays,
    pub contests: Contests,
    /// See [`Ledger::may_lack_owners`].
    created: Vec<Endpoint>,
    /// An undo that waits for its names to be read back.
    pub undo: Option<Undo>,
    pub order: Option<OpenOrder>,
}

#[derive(Default)]
pub struct Plan {
    pub changes: Vec<Planned>,
    /// By name, the calls that complete the gate's own earlier writes.
    pub completions: Vec<(String, Request)>,
    /// Names that are left as they are, holds included, until a write is read back or a listing is confirmed.
    pub skipped: BTreeSet<String>,
    /// Whether some of those wait for a second listing.
    pub awaits_listing: bool,
    /// When a new wanted set would let something go ahead.
    pub collect_at: Option<Millis>,
    /// The same for a listing.
    pub list_at: Option<Millis>,
    /// See [`crate::resource::gate::GateReport::unread_namespaces`].
    pub unread_namespaces: BTreeSet<String>,
    rest: Rest,
}

impl Plan {
    fn collect_by(&mut self, time: Millis) {
        self.collect_at = Some(self.collect_at.map_or(time, |earlier| earlier.min(time)));
    }
}

pub fn plan(inputs: Inputs<'_>, memory: &mut Memory, ids: &mut Ids) -> Plan {
    let (Inputs { config, zone, .. }, mut plan, mut steps) = (inputs, Plan::default(), Steps::default());
    if let Some(undo) = memory.undo.take() {
        let Ledger { pins, proposals, .. } = &mut memory.ledger;
        memory.undo = pins.take_order(undo, inputs, proposals);
        plan.awaits_listing = memory.undo.is_some();
        plan.collect_at = Some(inputs.orders_at).filter(|at| memory.undo.is_some() && inputs.wanted.collected_at < *at);
    }
    let Memory { ledger, known, created, .. } = &mut *memory;
    known.forget_absent(inputs, std::mem::take(&mut ledger.has_new_scope), ledger.renaming.is_open(config));
    if inputs.orders.takeover && !config.settings.dry_run && !std::mem::replace(&mut ledger.has_taken_over, true) {
        known.take_over(zone);
    }
    migration::give_owners(ledger, std::mem::take(created), inputs);
    ledger.origins.forget_unknown(known);
    ledger.origins.note_settings(&config.settings, &inputs.wanted.objects.reader);
    ledger.renaming.advance(inputs, known, &mut steps);
    orders::answer(inputs, memory, ids, &mut plan);
    Proposals::advance(inputs, memory, &mut steps, &mut plan);

    let (mut changes, next_delays) = compare_names(inputs, memory, &mut steps, &mut plan);
    plan.skipped.append(&mut steps.busy);
    plan.awaits_listing |= steps.awaits_listing;
    let Memory { ledger, known, .. } = &mut *memory;
    ledger.proposals.lend_approvals(&mut changes, &plan.skipped, inputs);
    known.learn_from_format_1(&changes, &std::mem::take(&mut ledger.format_1_waiting));
    ledger.loss.count(zone, known);
    admit::admit(changes, inputs, memory, next_delays, ids, &mut plan);
    if !steps.changes.is_empty() {
        plan.changes.append(&mut steps.changes);
        plan.changes.sort_by_cached_key(|planned| planned.change.name());
    }
    plan.completions.append(&mut steps.completions);
    plan
}

/// The changes of each name that is settled, and the timers that go on without them.
fn compare_names(inputs: Inputs<'_>, memory: &mut Memory, steps: &mut Steps, plan: &mut Plan) -> (Vec<Change>, Delays) {
    let rest = Rest::find(inputs, memory, steps.busy.iter());
    let (Inputs { config, zone, .. }, Memory { ledger, known, delays, .. }) = (inputs, memory);
    let (remembered, mut changes, mut next_delays) = (ledger.names(), Vec::new(), Delays::default());
    for name in rest.other_names(inputs, &remembered) {
        let mut desired = Desired::of(name, inputs, known);
        let is_confirmed = zone.is_confirmed(name, desired.records().chain(&desired.unshared), &config.registry);
        let is_settled = is_confirmed && !inputs.names_in_flight.contains(name) && !steps.busy.contains(name);
        if is_settled {
            known.learn_from(&desired, inputs);
            ledger.origins.note_askers(&desired, inputs);
        }
        let pin_ended_at = ledger.pins.review(&desired, inputs, delays, &mut next_delays);
        ledger.pins.apply(&mut desired, config);
        if is_settled && !config.settings.dry_run && (config.settings.shares(name) || zone.is_shared(name)) {
            changes.extend(sharing::duties(&desired, ledger.pins.has(name), inputs, known, steps));
        }
        if !is_settled || steps.busy.contains(name) {
            next_delays.carry_over(delays, &desired);
            plan.skipped.insert(name.into());
            plan.awaits_listing |= !is_confirmed;
            continue;
        }
        let cause = if config.settings.purge { Cause::Purge } else { Cause::Sources };
        let mut found = compare::changes(&desired, inputs, known, cause);
        // The absence that ended a pin has been waited out already.
        for (change, since) in found.iter().zip(pin_ended_at.into_iter().cycle()) {
            delays.start(change, since);
        }
        found.iter_mut().for_each(|change| ledger.pins.mark(name, change));
        changes.extend(found);
        plan.completions.extend(ledger.completion(&desired, inputs).map(|request| (name.to_owned(), request)));
    }
    plan.rest = rest;
    (changes, next_delays)
}
