//! Passing changes to the provider, each batch journalled first.

use std::time::Instant;

use k8s_openapi::jiff::Timestamp;

use super::{Engine, Failure, random_id, refused_request};
use crate::{
    gate::{
        change::Change,
        decisions::{Setback, Sieve, Sifted, Turns},
        endpoint::Endpoint,
        journal::{self, Entry, Outcome},
        listing::Listing,
        provider::ProviderError,
    },
    resource::gate::GateFault,
};

/// Whether a batch that failed has made this change all the same.
fn has_landed(listing: &Listing, change: &Change) -> bool {
    let is_live =
        |record: &Endpoint| listing.get(&record.key()).is_some_and(|row| listing.record(row).has_targets_of(record));
    change.after.iter().all(is_live) && !change.before.iter().any(is_live)
}

impl Engine {
    pub(super) async fn write_due(&mut self, due: Vec<Change>) -> Result<(), Failure> {
        self.save().await?;
        let replaces = due.iter().any(|change| change.replaces);
        let written = self.write_turns(self.setbacks.turns(due)).await;
        // What was written is read back at once.
        self.hurry = written.is_ok();
        if replaces && !matches!(written, Err(Failure::Journal(_))) {
            self.list_and_mend().await?;
        }
        written
    }

    /// It stops at an outage, so that one adds one entry to the journal.
    async fn write_turns(&mut self, Turns { fresh, suspects, retries }: Turns) -> Result<(), Failure> {
        let mut is_proven = false;
        // Each retry is a request of its own, so one batch of them is enough for a sync.
        let retries = journal::batches(retries).into_iter().take(1).map(|batch| (batch, true));
        for (batch, is_retry) in
            [fresh, suspects].into_iter().flat_map(journal::batches).map(|batch| (batch, false)).chain(retries)
        {
            let sieve = if is_retry { Sieve::one_by_one(batch.clone()) } else { Sieve::new(batch.clone(), is_proven) };
            let (sifted, cause) = self.write(batch, sieve, is_retry).await?;
            let now = Timestamp::now().as_second();
            self.setbacks.note_written(&sifted.taken);
            sifted.refused.iter().for_each(|change| self.setbacks.note(now, change, Setback::Rejected));
            sifted.untried.iter().for_each(|change| self.setbacks.note(now, change, Setback::Suspect));
            if sifted.is_outage {
                return Err(GateFault::Refused(cause).into());
            }
            is_proven |= !sifted.taken.is_empty();
        }
        Ok(())
    }

    /// For the names that a replacement has left empty.
    pub(super) async fn mend(&mut self, changes: Vec<Change>) -> Result<(), Failure> {
        for batch in journal::batches(changes) {
            self.write(batch.clone(), Sieve::new(batch, true), false).await?;
        }
        Ok(())
    }

    /// Returns the last failure too.
    async fn write(
        &mut self,
        changes: Vec<Change>,
        mut sieve: Sieve,
        is_retry: bool,
    ) -> Result<(Sifted, String), Failure> {
        self.listing = None;
        self.lookahead.discard().await;
        let (id, time) = (random_id(), Timestamp::now().as_millisecond());
        let is_repeat = self.store()?.append(Entry { id, time, result: Outcome::Unconfirmed, changes }).await?;
        let (mut started, mut cause, mut in_flight) = (Instant::now(), String::new(), None);
        while let Some(mut part) = sieve.next(started.elapsed()) {
            let body = self.envelope.body(&part).map_err(|error| refused_request(&error))?;
            let Err(error) = self.provider.apply(body.into()).await else {
                sieve.take(part);
                continue;
            };
            let is_first = std::mem::replace(&mut cause, error.to_string()).is_empty();
            let mut is_up = matches!(error, ProviderError::Status(_));
            if is_up && is_first {
                // It shows whether the provider is up, and what the batch has done in part.
                let listing =
                    self.fetch_listing().await.ok().filter(|listing| listing.missing_zone(&self.settings).is_none());
                (is_up, started) = (listing.is_some(), Instant::now());
                if let Some(listing) = listing {
                    sieve.take(part.extract_if(.., |change| has_landed(&listing, change)).collect());
                    let creations = part.iter_mut().filter(|change| change.before.is_empty());
                    creations.for_each(|change| change.marks_after.retain(|mark| !listing.has(mark)));
                }
            }
            if !is_up {
                in_flight = Some(part);
                break;
            }
            sieve.refuse(part);
        }
        let sifted = sieve.finish(in_flight);
        tracing::info!(
            taken = sifted.taken.len(),
            refused = sifted.refused.len(),
            left = sifted.untried.len(),
            "passed a batch on"
        );
        self.store()?.conclude(&sifted.taken, (is_repeat || !is_retry).then(random_id)).await?;
        self.ledger.note_applied(&sifted.taken);
        Ok((sifted, cause))
    }
}
