//! What can happen in a random history, and how often.

use external_dns_operator::{
    gate::model::Millis,
    resource::order::{OtherOwner, Task},
};
use proptest::{prelude::*, sample::select};

use super::rig::{
    Rig, adopt_from,
    provider::{DROPPED, REFUSED, WriteFault},
};

/// h0 is protected, and the provider refuses an address for h_5.
pub const LABELS: [&str; 6] = ["h0", "h1", "h2", "h3", "h4", "h_5"];
pub const TARGETS: [&str; 9] = [
    "192.0.2.1",
    "192.0.2.2",
    "192.0.2.3",
    "192.0.2.1,192.0.2.2",
    "2001:db8::1",
    "lb.example.net",
    "lb2.example.net",
    REFUSED,
    DROPPED,
];

#[derive(Clone, Debug)]
pub enum Step {
    Want {
        namespace: &'static str,
        label: &'static str,
        targets: &'static str,
        ttl: Option<i64>,
    },
    Unwant {
        namespace: &'static str,
        label: &'static str,
    },
    UnwantAll,
    /// Approves the plan with this place among those seen, from the newest.
    Approve(usize),
    Undo(usize),
    Release,
    Order(Task, Option<&'static str>),
    ApproveOrder,
    Fault(Fault),
    DeleteLedger,
    CopyJournal,
    RestoreJournal {
        with_history: bool,
        with_restart: bool,
    },
    Outsider(&'static str, Edit),
    /// These four each run a check of their own, on a healthy provider.
    CheckUndo(usize),
    CheckNewName,
    /// To the moment before the step with this place, from the newest.
    CheckRestore(usize),
    CheckOutage {
        names: usize,
        seconds: i64,
    },
}

#[derive(Clone, Copy, Debug)]
pub enum Fault {
    Crash {
        after_effects: usize,
        is_effect_made: bool,
    },
    FailWrites(WriteFault, usize),
    FailListings(usize),
    /// In hundredths of the provider's lag.
    Lag(Millis),
    CutListings(usize),
    KillCollector(bool),
    JournalDown(bool),
}

impl Fault {
    pub fn plant(self, rig: &mut Rig) {
        match self {
            Self::Crash { after_effects, is_effect_made } => rig.crash = Some((after_effects, is_effect_made)),
            Self::FailWrites(fault, calls) => rig.provider.faults.write = Some((fault, calls)),
            Self::FailListings(calls) => rig.provider.faults.failing_listings = calls,
            Self::Lag(share) => {
                (rig.provider.faults.lag, rig.invariants.last_fault) = (rig.provider.lag() * share / 100, rig.now);
            }
            // A listing that is whole comes between two that are cut, or no gate could tell.
            Self::CutListings(kept) => drop(rig.provider.faults.cut.get_or_insert((kept, None))),
            Self::KillCollector(is_dead) => (rig.is_collector_dead, rig.invariants.last_fault) = (is_dead, rig.now),
            Self::JournalDown(is_down) => rig.journal.is_down = is_down,
        }
    }
}

pub fn faults() -> impl Strategy<Value = Fault> {
    let write_fault = prop_oneof![
        Just(WriteFault::Refused),
        (0..4_usize).prop_map(WriteFault::HalfApplied),
        (0..4_usize).prop_map(WriteFault::Dropped),
        Just(WriteFault::Unanswered),
    ];
    prop_oneof![
        6 => (0..12_usize, any::<bool>()).prop_map(|(after_effects, is_effect_made)| Fault::Crash { after_effects, is_effect_made }),
        6 => (write_fault, 1..4_usize).prop_map(|(fault, calls)| Fault::FailWrites(fault, calls)),
        2 => (1..3_usize).prop_map(Fault::FailListings),
        3 => select(&[0, 10, 90][..]).prop_map(Fault::Lag),
        4 => (0..14_usize).prop_map(Fault::CutListings),
        1 => any::<bool>().prop_map(Fault::KillCollector),
        2 => any::<bool>().prop_map(Fault::JournalDown),
    ]
}

#[derive(Clone, Copy, Debug)]
pub enum Edit {
    /// A person makes or overwrites the A record.
    Set,
    Delete,
    RemoveOwnership,
    /// An ownership record of ours, with no record.
    Leftover,
    /// A second writer, with its owner id.
    Write(&'static str),
}

pub fn steps() -> impl Strategy<Value = Step> {
    let (label, namespace) = (|| select(&LABELS[..]), || select(&["a", "a", "a", "b"][..]));
    let departed = OtherOwner { id: "them".into(), affixes: None };
    let cleans = [Task::Clean { owner: None }, Task::Clean { owner: Some(departed) }];
    let tasks = select([&[Task::Adopt { from: None }, adopt_from("them", None)][..], &cleans].concat());
    let edits = select(
        &[Edit::Set, Edit::Delete, Edit::RemoveOwnership, Edit::Leftover, Edit::Write("us"), Edit::Write("them")][..],
    );
    let want = (namespace(), label(), select(&TARGETS[..]), select(&[None, None, Some(60)][..]));
    prop_oneof![
        24 => want.prop_map(|(namespace, label, targets, ttl)| Step::Want { namespace, label, targets, ttl }),
        10 => (namespace(), label()).prop_map(|(namespace, label)| Step::Unwant { namespace, label }),
        1 => Just(Step::UnwantAll),
        5 => (0..2_usize).prop_map(Step::Approve),
        2 => (0..3_usize).prop_map(Step::Undo),
        1 => Just(Step::Release),
        3 => (tasks, prop::option::of(label())).prop_map(|(task, label)| Step::Order(task, label)),
        3 => Just(Step::ApproveOrder),
        24 => faults().prop_map(Step::Fault),
        1 => Just(Step::DeleteLedger),
        2 => Just(Step::CopyJournal),
        2 => any::<(bool, bool)>().prop_map(|(with_history, with_restart)| Step::RestoreJournal { with_history, with_restart }),
        6 => (label(), edits).prop_map(|(label, edit)| Step::Outsider(label, edit)),
        2 => (0..4_usize).prop_map(Step::CheckUndo),
        1 => Just(Step::CheckNewName),
        2 => (0..12_usize).prop_map(Step::CheckRestore),
        1 => (1..5_usize, 10..200_i64).prop_map(|(names, seconds)| Step::CheckOutage { names, seconds }),
    ]
}
