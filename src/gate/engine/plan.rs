//! The middle of a sync: what the planner may want, and what comes of its plan.

use std::collections::BTreeSet;

use axum::body::Bytes;

use super::{Engine, Failure, Phase, refused_request, step, unreadable};
use crate::{
    gate::{
        change::{self, Action, Change},
        endpoint::{Endpoint, parse_list},
        listing::{self, Listing, Row},
        states::{self, Fates, Notes, Surroundings},
    },
    names::namespace_of,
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
        let asks: Vec<Endpoint> = listing::each(asked)?.map(|item| Ok(item?.1)).collect::<serde_json::Result<_>>()?;
        let (wanted, mut notes) = states::screen(&around, asks);
        // The planner may not have seen yet that an object is shown again.
        let still_hidden = notes.hidden.clone();
        notes.hidden.extend(std::mem::replace(&mut self.books.hidden, still_hidden));
        // A holder that asks again keeps its name.
        self.released.retain(|name, _| notes.is_handed_over(name));
        self.notes = notes;
        let mut json = Vec::with_capacity(asked.len());
        serde_json::to_writer(&mut json, &wanted)?;
        Ok(json.into())
    }

    /// With `is_early`, more objects are arriving, and the plan is made again once they have.
    pub async fn apply(&mut self, body: &[u8], is_early: impl Fn() -> bool) -> Result<(), Failure> {
        let listing = self.listing_in(Phase::Adjusted)?;
        self.phase = Phase::Idle;
        let (envelope, mut plan) = change::parse(&self.settings, body).map_err(|error| refused_request(&error))?;
        self.envelope = envelope;
        self.notes.restrain((&self.settings, &self.territory), &listing, &mut plan);
        self.setbacks.review(step(&self.settings).now, &plan);
        if is_early() || self.is_outdated(listing, &plan).await? || is_early() {
            self.hurry = true;
            return Ok(());
        }
        self.pass_on(plan).await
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
        Ok(!names.is_empty() && before != touched(&self.list().await?.0))
    }

    /// `plan` must be whole, and have been reviewed by the setbacks unless it is empty.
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
        let outcome = if due.is_empty() { Ok(()) } else { self.write_due(due).await };
        if let Some((_, listing)) = listing.filter(|_| outcome.is_ok()) {
            self.account(&listing, &Fates::of(plan, &sent, &self.ledger, &self.setbacks)).await;
        }
        outcome?;
        (self.fault, self.failures) = (None, 0);
        Ok(self.save().await?)
    }
}
