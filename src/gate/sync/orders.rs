//! Taking in what people have asked of the gate.

use super::{Machine, journal::Stage};
use crate::{
    gate::{
        model::{
            Millis,
            history::{Entry, Page},
        },
        plan::{Memory, OpenOrder, Past, Undo},
    },
    resource::{gate::RELEASE, order::Task},
};

impl Machine {
    /// Without `pages`, an order that needs the history has it read first.
    pub(super) fn take_orders(&mut self, pages: Option<&[Page]>, now: Millis) {
        self.memory.ledger.approve(&self.journal.orders, &mut self.ids);
        let has_what_it_needs = [self.take_undo(pages), self.take_order(pages, now)] == [true; 2];
        self.journal.stage = if has_what_it_needs { Stage::Open } else { Stage::Recalling };
    }

    fn take_undo(&mut self, pages: Option<&[Page]>) -> bool {
        let Memory { ledger, undo, .. } = &mut self.memory;
        let open = ledger.pins.open_order(&self.journal.orders);
        let Some(order) = open.filter(|order| undo.as_ref().is_none_or(|undo| undo.order != *order)) else {
            return true;
        };
        match (order.split(['/', ' ']).next().unwrap_or_default(), pages) {
            (RELEASE, _) => *undo = Some(Undo { order: order.into(), changes: None }),
            (_, None) => return false,
            (id, Some(pages)) => {
                let entries: Vec<&Entry> = pages.iter().flat_map(|page| &page.entries).collect();
                match entries.iter().position(|entry| entry.id == id) {
                    Some(place) => *undo = Some(Undo::of_entry(order, entries[place], &entries[..place])),
                    None => ledger.pins.refuse(order, "the journal has no such entry"),
                }
            }
        }
        self.reading.needs_plan = true;
        true
    }

    fn take_order(&mut self, pages: Option<&[Page]>, now: Millis) -> bool {
        let Memory { ledger, order: open, .. } = &mut self.memory;
        let seen =
            [ledger.proposals.answer.as_ref().map(|answer| &answer.order), open.as_ref().map(|open| &open.order.id)];
        let Some(order) = self.journal.orders.order.as_ref().filter(|order| !seen.contains(&Some(&order.id))) else {
            return true;
        };
        let past = match (&order.task, pages) {
            (Task::Restore { to }, Some(pages)) => Past::since(*to, pages, ledger),
            (Task::Restore { .. }, None) => return false,
            _ => Past::default(),
        };
        if order.task == Task::Sync {
            self.writing.retries.next_round = now;
        }
        *open = Some(OpenOrder { order: order.clone(), since: now, past });
        self.reading.needs_plan = true;
        true
    }
}
