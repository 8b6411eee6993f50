//! From the wanted set, the zone and the ledger to changes, holds and the state of each name.
//!
//! [`plan`] goes through the names one by one. `desired` settles what a name is to be, `compare` finds the changes that
//! make it so, and `admit` says which of them may be written now, by their `causes`, the `limits` and the other
//! `objections`. `writes` turns a change into calls to the provider, and `states` explains each name.

mod admit;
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
mod origins;
mod pins;
mod screen;
mod states;
mod wanted;
pub mod writes;
mod zones;

use std::collections::{BTreeSet, HashSet};

pub use admit::{Failure, Planned, Status};
pub use contests::Contests;
pub use delays::Delays;
pub use holds::{Hold, Holds};
use itertools::Itertools;
pub use known::{Known, KnownShard};
pub use ledger::{Ids, Ledger};
pub use notices::{Notice, Notices};
pub use pins::Undo;
pub use screen::{Cluster, Screen};
pub use states::{GateZones, states};
pub use wanted::Wanted;

use self::desired::Desired;
use super::model::{Cause, Endpoint, Millis, Registry, Request, Row, Zone};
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
}

impl Config {
    pub fn new(settings: GateSettings) -> Self {
        let provider = settings.provider.behaviour(&settings.process);
        let mut filter = DomainFilter::new(&settings.domains, settings.zones.clone());
        filter.is_discreet = settings.tenants.is_some();
        let (registry, drops_sets) = (Registry::new(&settings), provider.sets == Sets::Dropped);
        let tenancy = settings.tenants.as_deref().map(Tenancy::new);
        Self { settings, provider, registry, filter, tenancy, apexes: BTreeSet::new(), drops_sets }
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
    /// See [`crate::resource::gate::GateReport::unread_namespaces`].
    pub unread_namespaces: BTreeSet<String>,
}

impl<'a> Inputs<'a> {
    /// Every name that is asked for, owned or otherwise remembered, in order.
    fn names<'b>(self, remembered: &'b [String]) -> impl Iterator<Item = &'b str>
    where
        'a: 'b,
    {
        let owned = self.zone.owned().map(Row::name);
        self.wanted.names().merge(owned).merge(remembered.iter().map(String::as_str)).dedup()
    }
}

pub fn plan(inputs: Inputs<'_>, memory: &mut Memory, ids: &mut Ids) -> Plan {
    let (Inputs { config, zone, .. }, mut plan, mut changes) = (inputs, Plan::default(), Vec::new());
    if let Some(undo) = memory.undo.take() {
        memory.undo = memory.ledger.pins.take_order(undo, inputs);
        plan.awaits_listing = memory.undo.is_some();
        plan.collect_at = Some(inputs.orders_at).filter(|at| memory.undo.is_some() && inputs.wanted.collected_at < *at);
    }
    let (Memory { ledger, known, delays, created, .. }, mut next_delays) = (&mut *memory, Delays::default());
    known.forget_absent(inputs, std::mem::take(&mut ledger.has_new_scope));
    if inputs.orders.takeover && !config.settings.dry_run && !std::mem::replace(&mut ledger.has_taken_over, true) {
        known.take_over(zone);
    }
    migration::give_owners(ledger, std::mem::take(created), inputs);
    ledger.origins.forget_unknown(known);
    ledger.origins.note_settings(&config.settings, &inputs.wanted.objects.reader);
    let remembered = ledger.names();
    for name in inputs.names(&remembered) {
        let mut desired = Desired::of(name, inputs);
        let is_confirmed = zone.is_confirmed(name, desired.records(), &config.registry);
        let is_settled = is_confirmed && !inputs.names_in_flight.contains(name);
        if is_settled {
            known.learn_from(&desired, inputs);
            ledger.origins.note_askers(&desired, inputs);
        }
        let pin_ended_at = ledger.pins.review(&desired, inputs, delays, &mut next_delays);
        ledger.pins.apply(&mut desired, config);
        if !is_settled {
            next_delays.carry_over(delays, &desired);
            plan.skipped.insert(name.into());
            plan.awaits_listing |= !is_confirmed;
            continue;
        }
        let cause = match () {
            () if config.settings.purge => Cause::Purge,
            () if ledger.pins.has(name) => Cause::Undo,
            () => Cause::Sources,
        };
        let found = compare::changes(&desired, inputs, known, cause);
        // The absence that ended a pin has been waited out already.
        for (change, since) in found.iter().zip(pin_ended_at.into_iter().cycle()) {
            delays.start(change, since);
        }
        changes.extend(found);
        plan.completions.extend(ledger.completion(&desired, inputs).map(|request| (name.to_owned(), request)));
    }
    known.learn_from_format_1(&changes, &std::mem::take(&mut ledger.format_1_waiting));
    admit::admit(changes, inputs, memory, next_delays, ids, &mut plan);
    plan
}
