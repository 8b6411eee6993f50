//! A write with its result: what the gate learns from it, and who is to blame if it failed.

use std::collections::BTreeSet;

use super::{
    retries::{Retries, Try},
    write::{Answer, Write},
};
use crate::{
    gate::{
        model::{Endpoint, Zone},
        plan::{Config, Failure, Known, writes},
    },
    resource::providers::{Errors, Sets},
};

/// An update that leaves the record in the provider's own form this often is taken to be beyond the provider.
const MOST_TRIES: u32 = 3;

pub(super) struct Landed {
    pub write: Write,
    pub is_made: bool,
}

impl Landed {
    /// The gate knows each record that the zone has from this write, even if it is not all that was meant.
    pub fn teach(&self, known: &mut Known, config: &Config, zone: &Zone) {
        let Write { change, completion, .. } = &self.write;
        let restored = change.before.iter().filter(|_| self.write.was_put_back());
        let restored = restored.chain(completion.create.iter().filter(|record| !record.is_sent_as_ownership()));
        restored.filter(|old| writes::is_listed(old, config, zone)).for_each(|old| known.learn(old, config.provider));
        // A twin in another zone may stay, and that one is not known.
        change.removed().filter(|_| self.is_made).for_each(|old| known.forget(old));
        for new in &change.after {
            let old = change.before.iter().find(|old| old.has_key_of(new));
            let listed =
                zone.get(new).map(|row| &row.record).filter(|listed| old.is_none_or(|old| !old.has_targets_of(listed)));
            let sent = || old.into_iter().chain([new]).flat_map(Endpoint::values).collect();
            if self.is_made {
                known.learn(new, config.provider);
            } else if let Some(listed) = listed.filter(|listed| listed.values().is_subset(&sent())) {
                known.learn(&Endpoint { targets: listed.targets.clone(), ..new.clone() }, config.provider);
            }
        }
    }

    /// Learns what only a write can show of the provider.
    pub fn teach_provider(&self, config: &mut Config, zone: &Zone) {
        let Write { name, change, answer: Answer::Taken, .. } = &self.write else { return };
        if config.registry.has_records() && zone.records(name).any(|row| row.ownership().is_none()) {
            config.learn_apex(name, zone);
        }
        let is_listed_bare = |new: &Endpoint| {
            !new.asked_set().is_empty()
                && writes::is_listed(&Endpoint { set_identifier: String::new(), ..new.clone() }, config, zone)
        };
        config.drops_sets |= config.provider.sets == Sets::Unknown
            && change.after.iter().any(is_listed_bare)
            && zone.rows().iter().all(|row| row.record.set_identifier.is_empty());
    }

    fn is_mangled(&self, zone: &Zone) -> bool {
        let change = &self.write.change;
        let sent: BTreeSet<String> = change.records().flat_map(Endpoint::values).collect();
        change.after.iter().filter_map(|new| zone.get(new)).any(|row| !row.record.values().is_subset(&sent))
    }

    /// For a provider that only logs its errors. It writes the other records of a call, so a name is to blame only if
    /// some write has shown, or if it asks for other options.
    fn looks_like_outage(&self, retries: &Retries, config: &Config, zone: &Zone) -> bool {
        let Write { name, change, earlier, sent_at, .. } = &self.write;
        let since = retries.get(name, change).map_or(*sent_at, |retry| retry.since);
        let is_suspect = |new: &Endpoint| match change.before.iter().find(|old| old.has_key_of(new)) {
            Some(old) => !new.has_options_of(old, config.provider),
            None => config.registry.has_records() && writes::has_ownership(new, config, zone),
        };
        config.provider.errors == Errors::Logged
            && change.record().is_some()
            && matches!(earlier, None | Some(Failure::Outage))
            && retries.last_success < since
            && !(self.write.was_put_back() || self.is_mangled(zone) || change.after.iter().any(is_suspect))
    }

    pub fn has_succeeded(&self, config: &Config, zone: &Zone) -> bool {
        self.is_made && self.is_met(config, zone)
    }

    fn is_met(&self, config: &Config, zone: &Zone) -> bool {
        self.write.change.after.iter().all(|new| {
            zone.get(new).is_none_or(|row| new.is_met_by(row.counterpart(new, config.provider), config.provider))
        })
    }

    /// For one that has not succeeded.
    pub fn failure(&self, retries: &Retries, config: &Config, zone: &Zone) -> Failure {
        let Write { name, change, answer, .. } = &self.write;
        let is_kept_otherwise = || {
            let has_targets = change.after.iter().all(|new| writes::is_listed(new, config, zone));
            let is_ignored = has_targets && !self.is_met(config, zone) && config.provider.errors != Errors::Logged;
            retries
                .get(name, change)
                .is_some_and(|retry| retry.tries + 1 >= MOST_TRIES && (is_ignored || retry.is_mangled))
        };
        match answer {
            Answer::Unknown => Failure::Outage,
            Answer::Refused | Answer::Suspect => Failure::Rejected,
            Answer::Taken if self.is_made || is_kept_otherwise() => Failure::Altered,
            Answer::Taken if change.before.is_empty() && config.may_lack_zone(name, zone) => Failure::NoZone,
            Answer::Taken if self.looks_like_outage(retries, config, zone) => Failure::Outage,
            Answer::Taken => Failure::NotApplied,
        }
    }

    pub fn as_try(&self, config: &Config, zone: &Zone) -> Try<'_> {
        let Write { name, change, sent_at, .. } = &self.write;
        Try {
            name,
            change,
            sent_at: *sent_at,
            left_gap: self.write.was_put_back() || !writes::lost(change, config, zone).is_empty(),
            is_mangled: self.is_mangled(zone),
            kept: change.after.iter().filter_map(|new| Some(zone.get(new)?.fingerprint())).collect(),
        }
    }
}
