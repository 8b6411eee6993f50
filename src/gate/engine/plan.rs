//! The middle of a sync: what the planner may want, and what comes of its plan.

use std::collections::BTreeSet;

use axum::body::Bytes;

use super::{Engine, Failure, Phase, refused_request, step, unreadable};
use crate::{
    gate::{
        change::{self, Action, Change},
        endpoint::{Endpoint, parse_list},
        listing::{Listing, Row},
        portion::first_portion,
        states::{self, Fates, Notes, Surroundings},
    },
    names::namespace_of,
    resource::gate::GateFault,
};

impl Engine {
    pub async fn adjust(&mut self, asked: Bytes) -> Result<Bytes, Failure> {
        let listing = self.listing_in(Phase::Listed)?;
        self.wanted = Bytes::new();
        let screened = self.screen(&asked, &listing).map_err(|error| refused_request(&error))?;
        drop(asked);
        let mut adjusted = self.provider.adjust(screened).await.map_err(unreadable)?;
        if self.settings.purge {
            (adjusted, self.notes) = (Bytes::from_static(b"[]"), Notes::default());
        } else if !self.ledger.pins.is_empty() || self.notes.has_handovers() {
            let mut wanted = parse_list(&adjusted).map_err(unreadable)?;
            self.ledger.pins.apply(&mut wanted);
            self.notes.mark_handovers(&mut wanted, &listing);
            adjusted = serde_json::to_vec(&wanted).map_err(unreadable)?.into();
        }
        (self.wanted, self.phase) = (adjusted.clone(), Phase::Adjusted);
        Ok(adjusted)
    }

    fn screen(&mut self, asked: &[u8], listing: &Listing) -> serde_json::Result<Bytes> {
        let holds = |row: &Row, holder: &str| row.source().and_then(namespace_of) == Some(holder);
        self.released.retain(|name, holder| listing.ours(name).any(|row| holds(row, holder)));
        let flaws = self.objects.flaws();
        let around = Surroundings {
            settings: &self.settings,
            territory: &self.territory,
            tenancy: self.tenancy.as_ref(),
            listing,
            labels: &|namespace| self.objects.namespace_labels(namespace),
            created: &|source| Some(self.objects.find(source)?.1),
            flaws: &flaws,
            released: &self.released,
        };
        let (wanted, mut notes) = states::screen(&around, asked)?;
        // The planner may not have seen yet that an object is shown again.
        let still_hidden = notes.hidden.clone();
        notes.hidden.extend(std::mem::replace(&mut self.books.hidden, still_hidden));
        // A holder that asks again keeps its name.
        self.released.retain(|name, _| notes.is_handed_over(name));
        self.notes = notes;
        Ok(wanted.into())
    }

    /// With `is_early`, more objects are arriving, and the plan is made again once they have.
    pub async fn apply(&mut self, body: Bytes, is_early: impl Fn() -> bool) -> Result<(), Failure> {
        let listing = self.listing_in(Phase::Adjusted)?;
        self.phase = Phase::Idle;
        let plan = match self.portion_of(&body, &listing) {
            Some(portion) => portion,
            None => self.decode(&body, &listing)?.0,
        };
        drop(body);
        self.setbacks.review(step(&self.settings).now, &plan);
        if is_early() || self.is_outdated(listing, &plan).await? || is_early() {
            self.hurry = true;
            return Ok(());
        }
        self.pass_on(plan).await
    }

    /// Returns too whether every change of the planner's is left.
    fn decode(&mut self, body: &[u8], listing: &Listing) -> Result<(Vec<Change>, bool), GateFault> {
        let (envelope, mut plan) = change::parse(&self.settings, body).map_err(|error| refused_request(&error))?;
        let count = plan.len();
        self.envelope = envelope;
        self.notes.restrain((&self.settings, &self.territory), listing, &mut plan);
        let is_intact = plan.len() == count;
        Ok((plan, is_intact))
    }

    /// There is none unless all of it is sure to be sent, or the rest of the plan might never have its turn.
    fn portion_of(&mut self, body: &[u8], listing: &Listing) -> Option<Vec<Change>> {
        if self.settings.dry_run || !self.setbacks.is_empty() || !self.ledger.pins.is_empty() {
            return None;
        }
        let portion = first_portion(body, listing.owned().count())?;
        let (plan, _) = self.decode(&portion, listing).ok().filter(|(_, is_intact)| *is_intact)?;
        self.books.postpone();
        Some(plan)
    }

    /// Whether the zone has changed under what this plan would write. Someone may have made one of its records by hand
    /// since a listing that an earlier sync fetched.
    async fn is_outdated(&mut self, listing: std::sync::Arc<Listing>, plan: &[Change]) -> Result<bool, Failure> {
        if !self.is_listing_reused {
            return Ok(false);
        }
        let due = self.ledger.clone().admit(&step(&self.settings), plan.to_vec(), &self.setbacks);
        let records = due.iter().flat_map(|c| [&c.before, &c.after, &c.marks_before, &c.marks_after]).flatten();
        let names: BTreeSet<String> = records.map(Endpoint::name).collect();
        let touched = |listing: &Listing| -> BTreeSet<String> {
            names.iter().flat_map(|name| listing.named(name)).map(|row| listing.record(row).essence()).collect()
        };
        let before = touched(&listing);
        drop(listing);
        self.lookahead.note_need(!names.is_empty());
        Ok(!names.is_empty() && before != touched(&self.list().await?.0))
    }

    /// `plan` must be whole or a portion, and have been reviewed by the setbacks unless it is empty.
    pub(super) async fn pass_on(&mut self, plan: Vec<Change>) -> Result<(), Failure> {
        let step = step(&self.settings);
        if plan.is_empty() {
            self.setbacks.review(step.now, &plan);
        }
        let mut due = self.ledger.admit(&step, plan.clone(), &self.setbacks);
        let sent = due.iter().map(Change::id).collect();
        // The name goes to the namespace that waits for it, with no moment in which it has no record.
        let handovers = due.extract_if(.., |change| {
            change.action() == Action::Delete && self.notes.contested.contains_key(&change.name())
        });
        for name in handovers.map(|change| change.name()) {
            self.released.extend(self.notes.contested.get(&name).map(|holder| (name, holder.clone())));
            self.hurry = true;
        }
        let listing = self.listing.clone().filter(|_| due.is_empty() || self.books.is_overdue());
        // Without a listing this frees the plan, before the write needs the memory.
        let to_account = listing.map(|(_, listing)| (listing, plan));
        let outcome = if due.is_empty() { Ok(()) } else { self.write_due(due).await };
        if let Some((listing, plan)) = to_account.filter(|_| outcome.is_ok()) {
            self.account(&listing, &Fates::of(plan, &sent, &self.ledger, &self.setbacks)).await;
        }
        outcome?;
        (self.fault, self.failures) = (None, 0);
        Ok(self.save().await?)
    }
}
