//! What people ask of the rig's gate.

use external_dns_operator::{
    gate::{plan::Proposal, sync::Event},
    resource::{
        gate::Orders,
        order::{Order, OtherOwner, Task},
    },
};

use super::{Rig, host, journal::Content};

pub fn adopt_from(owner: &str, prefix: Option<&str>) -> Task {
    Task::Adopt {
        from: Some(OtherOwner { id: owner.into(), affixes: prefix.map(|prefix| [prefix.into(), String::new()]) }),
    }
}

impl Rig {
    fn note_ledger_change(&mut self) {
        self.journal.has_changed = true;
        self.tell(Event::OrdersChanged);
    }

    pub fn order(&mut self, edit: impl FnOnce(&mut Orders)) {
        edit(&mut self.journal.orders);
        self.invariants.is_taking_over = self.journal.orders.takeover;
        self.note_ledger_change();
    }

    /// `approval` is an id, and then any hosts and namespaces.
    pub fn approve(&mut self, approval: &str) {
        self.invariants.note_approval(approval, &self.settings, self.now);
        self.order(|orders| orders.approved = vec![approval.into()]);
    }

    /// Approves the present plan, and then that of its protected names.
    pub fn approve_everything(&mut self) {
        self.approve_plan();
        self.run(1);
        self.approve_plan();
    }

    /// Approves the present plan, if there is one.
    pub fn approve_plan(&mut self) {
        self.report().plan.clone().into_iter().for_each(|plan| self.approve(&plan.id));
    }

    /// `entry` is an id, `release`, or a whole order.
    pub fn undo(&mut self, entry: &str) {
        self.invariants.note_undo(&self.journal, entry, self.now);
        self.journal.orders.undo =
            Some(if entry.contains('/') { entry.into() } else { format!("{entry}/{}", self.now) });
        self.note_ledger_change();
    }

    /// Puts other content in the place of the stored journal. The gate is told only of a new ConfigMap.
    pub fn overwrite_journal(&mut self, content: Content, is_new: bool) {
        (self.journal.content, self.journal.has_changed) = (content, true);
        if is_new {
            self.note_ledger_change();
        }
    }

    pub fn give(&mut self, task: Task, labels: &[&str]) {
        let order = Order {
            id: self.now.to_string(),
            task,
            hosts: labels.iter().map(|label| host(label)).collect(),
            by: Some("alice".into()),
        };
        self.order(|orders| orders.order = Some(order));
    }

    /// That of the last order.
    pub fn proposal(&self) -> Option<&Proposal> {
        let order = &self.journal.orders.order.as_ref()?.id;
        self.journal.content.ledger.proposals.all().iter().find(|proposal| proposal.order == *order)
    }

    pub fn approve_proposal(&mut self) {
        self.proposal().map(|proposal| proposal.id.clone()).inspect(|id| self.approve(id));
    }

    /// Returns the changes, such as `Adopt h0`, and then the names that are left out, each with the cause.
    #[track_caller]
    pub fn propose(&mut self, task: Task, labels: &[&str]) -> Vec<String> {
        let calls = self.provider.calls;
        self.give(task, labels);
        self.run(20);
        assert_eq!(self.provider.calls, calls, "an order writes nothing");
        let proposal = self.proposal().unwrap_or_else(|| panic!("no proposal: {:?}", self.report().order));
        let changes = proposal.items.iter().map(|item| format!("{:?} {}", item.change.action(), item.change.name()));
        let left_out = proposal.left_out_examples.iter().map(|(name, cause)| format!("{name}: {cause}"));
        changes.chain(left_out).map(|line| line.replace(".example.com", "")).collect()
    }

    /// The same, and then approves it and waits.
    #[track_caller]
    pub fn carry_out_order(&mut self, task: Task, labels: &[&str]) -> Vec<String> {
        let lines = self.propose(task, labels);
        self.approve_proposal();
        self.run(50);
        assert_eq!(self.report().under_way, 0);
        lines
    }
}
