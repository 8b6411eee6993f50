//! Why one record is in its state, and what to do about it.

use super::{Failure, Inputs, Status, Verdict, compare, sharing::Share, states::Judge};
use crate::{
    gate::model::{Action, Cause, Change, Endpoint},
    resource::{HoldReason, NameReason, Policy, providers::Errors},
    syntax::text::{listed, quoted},
};

impl Judge<'_> {
    /// For a record that is listed as it is wanted.
    pub fn listed(&self, record: &Endpoint) -> Verdict {
        self.cuts.occlusion(record).unwrap_or_else(|| (NameReason::Published, "the provider lists it".into()))
    }

    pub fn verdict(&self, record: &Endpoint, is_chosen: bool) -> Verdict {
        let (Inputs { config, zone, .. }, name) = (self.inputs, &record.dns_name);
        let (settings, record_type) = (&config.settings, &record.record_type);
        if !settings.manages(record_type) {
            let types = listed(&settings.record_types);
            return (
                NameReason::Filtered,
                format!("spec.recordTypes has only {types}; add {} there", quoted(record_type)),
            );
        }
        if let Some(obstacle) = config.filter.obstacle(name) {
            return obstacle;
        }
        let writes_it = |(change, _): &(&Change, Status)| {
            change.cause != Cause::Ownership
                && change.after.iter().any(|new| new.has_key_of(record) && new.has_targets_of(record))
        };
        let live = zone.get(record).filter(|row| row.is_ours()).map(|row| row.counterpart(record, config.provider));
        let is_skipped = self.plan.skipped.contains(name);
        // The rest of a write in flight, such as the deletion in a replacement, need not be confirmed yet.
        let is_read_back = is_skipped && live.is_some_and(|live| record.is_met_by(live, config.provider));
        if let Some((change, status)) = self.changes_of(name).find(writes_it).filter(|_| !is_read_back) {
            let (reason, outcome) = self.explain(record, status, Action::Update);
            let has_cause = change.cause != Cause::Sources && matches!(status, Status::Delayed | Status::Held(_));
            let cause = if has_cause { format!("{}, and ", change.cause_in_words()) } else { String::new() };
            return (reason, format!("{cause}the change {outcome}"));
        }
        let is_as_asked = |live: &Endpoint| {
            live.has_targets_of(record)
                && (settings.policy != Policy::CreateOnly || record.ttl.is_none_or(|ttl| live.ttl == Some(ttl)))
        };
        let is_unconfirmed = zone.get(record).is_some_and(|row| !row.is_confirmed());
        // The listing may be from before a write that the sources have since taken back.
        let is_overwritten = |(change, status): (&Change, Status)| {
            is_skipped
                && (status == Status::UnderWay || (is_unconfirmed && matches!(status, Status::Failed(_))))
                && !writes_it(&(change, status))
                && change.is_destructive()
                && change.before.iter().any(|old| old.has_key_of(record))
        };
        let is_stuck = |(change, status): &(&Change, Status)| {
            (change.transfer.is_some() || change.cause == Cause::Sharing)
                && matches!(status, Status::Failed(_) | Status::Held(_))
        };
        if let Some((change, status)) = self.changes_of(name).find(is_stuck) {
            let (reason, outcome) = self.explain(record, status, Action::Update);
            (reason, format!("{}, and that change {outcome}", change.cause_in_words()))
        } else if self.changes_of(name).any(is_overwritten) {
            (NameReason::Pending, "an earlier change of it is being read back".into())
        } else if live.is_some_and(is_as_asked) && record.member().is_some() {
            self.cuts.occlusion(record).unwrap_or_else(|| Share::of(name, self.inputs).verdict(record))
        } else if live.is_some_and(is_as_asked) {
            self.listed(record)
        } else if !is_chosen {
            (
                NameReason::NameTaken,
                "it is also asked for with a value that cannot stand beside this one; keep one".into(),
            )
        } else if !config.provider.lists(record_type) && self.memory.known.has_values_of(record) {
            (
                NameReason::Unverified,
                format!("the provider took it, and never lists {record_type} records; check it with dig"),
            )
        } else if is_skipped {
            (NameReason::Pending, "its records or their ownership are changing, and are being read again".into())
        } else if let Some((reason, message)) = compare::obstacle(record, self.inputs) {
            if reason == NameReason::OwnedByOther && self.memory.ledger.proposals.has_taken(record, self.inputs.now) {
                let cause =
                    "this resource adopted it within the hour, and leaves it to the owner that has taken it back";
                return (NameReason::Contested, format!("{cause}: {message}"));
            }
            (reason, message)
        } else if settings.policy == Policy::CreateOnly && live.is_some() {
            compare::kept_by_policy(settings.policy)
        } else {
            (
                NameReason::NameTaken,
                "another object asks for it with a fault, so the live record stays; correct that one".into(),
            )
        }
    }

    /// The message goes on from "the change" or "its deletion".
    pub fn explain(&self, record: &Endpoint, status: Status, action: Action) -> Verdict {
        let settings = &self.inputs.config.settings;
        match status {
            Status::Due | Status::UnderWay => (NameReason::Pending, "is on its way to the provider".into()),
            Status::Failed(Failure::Outage) => {
                (NameReason::Pending, "waits for the provider, which takes no writes; it is tried again".into())
            }
            Status::Failed(Failure::NoZone) => {
                let cause = "had no effect, so the provider seems to have no zone for it";
                (NameReason::NoZone, format!("{cause}; change the name, or give the resource that zone"))
            }
            Status::Delayed => (NameReason::Held, format!("waits for {} s", settings.deletion_delay_seconds)),
            Status::Held(HoldReason::DryRun) => {
                (NameReason::Held, "is not made in a dry run; remove spec.dryRun".into())
            }
            Status::Held(HoldReason::Contested) => {
                let cause = "is not made for an hour, as another writer keeps changing the record back";
                (
                    NameReason::Contested,
                    format!("{cause}; stop that writer, then see: kubectl externaldns plan {}", settings.resource),
                )
            }
            Status::Held(reason) => (
                NameReason::Held,
                format!("waits for approval ({reason:?}); see: kubectl externaldns plan {}", settings.resource),
            ),
            Status::Failed(Failure::Rejected) => {
                let fix = match action {
                    Action::Delete => "it is tried again",
                    _ if record.dns_name.contains('_') => "many servers allow no _ in a host's name",
                    _ => "check the name and its targets",
                };
                (NameReason::Rejected, format!("was refused by the provider; {fix}"))
            }
            Status::Failed(Failure::Altered) => {
                let stored = self.inputs.zone.get(record).map(|row| &row.record);
                let (value, ttl) =
                    stored.map_or_else(Default::default, |stored| (stored.value(), stored.ttl.unwrap_or_default()));
                let kept = format!("was taken, but the provider keeps {value} with a TTL of {ttl} and its own options");
                (NameReason::NotApplied, format!("{kept}, so it is not written again; ask for what it keeps"))
            }
            Status::Failed(Failure::NotApplied) if action == Action::Delete => {
                (NameReason::NotApplied, "was taken by the provider, which still lists it; it is tried again".into())
            }
            Status::Failed(Failure::NotApplied) => {
                let fix = match self.inputs.config.provider.errors {
                    Errors::Logged => "it tells a refusal only to its log, so check the name and its targets",
                    _ => "check that it has the zone, and supports the type",
                };
                (NameReason::NotApplied, format!("was taken by the provider, which does not list it; {fix}"))
            }
        }
    }
}
