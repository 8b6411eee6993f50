//! Sending one batch: its ordinary changes together, split if they are refused, and then each two-step replacement.

use std::collections::{HashSet, VecDeque};

use super::{
    Effect, ProviderFailure,
    bisect::{Bisect, Item},
    write::{Answer, Write},
};
use crate::{
    gate::{
        model::{Endpoint, Millis, Request, Zone},
        plan::{Config, Failure, Known, writes},
    },
    resource::providers::Errors,
};

/// Its writes are the last of those in flight, which each method takes.
#[allow(clippy::struct_excessive_bools, reason = "independent facts")]
pub(super) struct Batch {
    /// The place of its first write.
    pub first: usize,
    bisect: Bisect,
    replacements: VecDeque<Item>,
    stage: Stage,
    began: Millis,
    /// Whether it has a change that was refused for its own sake before, so that an error is no news.
    expects_error: bool,
    /// Whether the zone has been listed since the first refusal, and whether the provider has been probed.
    has_listed: bool,
    has_probed: bool,
    pub probed: Option<Endpoint>,
    /// The last failure, and whether the provider is down.
    cause: String,
    is_provider_down: bool,
}

enum Stage {
    Ready,
    Sending(Vec<Item>),
    /// After the first refusal, a listing shows whether the provider is up, and what the call has done in part.
    Listing(Vec<Item>),
    /// The probe waits for the ledger, which names the record that it puts at risk.
    Announcing(Request),
    Probing,
    Removing(Item, Request),
    Creating(Item),
}

impl Batch {
    pub fn new(writes: &[Write], first: usize, is_provider_up: bool, config: &Config, now: Millis) -> Self {
        let own = &writes[first..];
        let items = own.iter().zip(first..).map(|(write, index)| Item::new(index, &write.change));
        let (replacements, others): (Vec<_>, _) = items.partition(|item| writes[item.index].has_two_steps(config));
        let expects_error = own.iter().any(|write| write.is_in_round && write.earlier == Some(Failure::Rejected));
        Self {
            first,
            bisect: Bisect::new(others, is_provider_up || expects_error),
            replacements: replacements.into(),
            stage: Stage::Ready,
            began: now,
            expects_error,
            has_listed: false,
            has_probed: false,
            probed: None,
            cause: String::new(),
            is_provider_down: false,
        }
    }

    pub fn is_listing(&self) -> bool {
        matches!(self.stage, Stage::Listing(_))
    }

    pub fn is_probing(&self) -> bool {
        matches!(self.stage, Stage::Announcing(_) | Stage::Probing)
    }

    /// Whether the provider has shown that it takes writes.
    pub fn has_taken(&self) -> bool {
        self.bisect.has_taken
    }

    /// The next call, or `None` when the batch is over or [announces a probe](Self::is_probing). `now` includes the time that its calls have used up.
    pub fn next(
        &mut self,
        writes: &mut [Write],
        (config, zone, known): (&Config, &Zone, &Known),
        now: Millis,
    ) -> Option<Effect> {
        match &mut self.stage {
            Stage::Listing(_) => return Some(Effect::List),
            Stage::Removing(item, second) => {
                let request = std::mem::take(second);
                self.stage = Stage::Creating(*item);
                return Some(Effect::Apply(request));
            }
            Stage::Announcing(probe) => {
                let probe = std::mem::take(probe);
                self.stage = Stage::Probing;
                return Some(Effect::Apply(probe));
            }
            _ if self.is_provider_down => return None,
            _ => {}
        }
        while let Some(part) = self.bisect.next(now - self.began) {
            let mut request = Request::default();
            part.iter().for_each(|item| request.append(writes[item.index].request(config, zone)));
            if request.is_empty() {
                // Its record is there, so the refusal was for something else that it asks for.
                for item in part {
                    let write = &mut writes[item.index];
                    write.answer = if self.has_listed && !write.has_landed(config, zone) {
                        Answer::Suspect
                    } else {
                        Answer::Taken
                    };
                }
                continue;
            }
            self.stage = Stage::Sending(part);
            return Some(Effect::Apply(request));
        }
        if let Some(item) = self.bisect.unexplained().filter(|_| !self.has_probed) {
            let busy: HashSet<&str> = writes.iter().map(|write| write.name.as_str()).collect();
            let (probe, record) =
                writes::probe(&writes[item.index].change, |name| busy.contains(name), known, config, zone);
            (self.has_probed, self.probed) = (true, record);
            if !probe.is_empty() {
                self.stage = Stage::Announcing(probe);
                return None;
            }
        }
        let item = self.replacements.pop_front().filter(|_| !self.bisect.is_outage())?;
        let [first, second] = writes::two_steps(&writes[item.index].change, config, zone);
        writes[item.index].expect(first.written().chain(second.written()));
        self.stage = Stage::Removing(item, second);
        Some(Effect::Apply(first))
    }

    pub fn take_answer(&mut self, outcome: Result<(), ProviderFailure>, writes: &mut [Write], config: &Config) {
        let (is_taken, stage) = (outcome.is_ok(), std::mem::replace(&mut self.stage, Stage::Ready));
        if let Err(ProviderFailure { cause, has_answered }) = outcome {
            // A provider that only logs the errors of names fails a call only for its own sake.
            let is_down = !has_answered || config.provider.errors == Errors::Logged || matches!(stage, Stage::Probing);
            (self.cause, self.is_provider_down) = (cause, is_down);
        } else {
            self.bisect.note_taken();
        }
        match stage {
            Stage::Sending(part) if is_taken => part.iter().for_each(|item| writes[item.index].answer = Answer::Taken),
            Stage::Sending(_) if self.is_provider_down => {}
            Stage::Sending(part) if self.expects_error => {
                for item in part {
                    let write = &mut writes[item.index];
                    write.answer =
                        if write.earlier == Some(Failure::Rejected) { Answer::Refused } else { Answer::Taken };
                }
            }
            Stage::Sending(part) if !self.has_listed => self.stage = Stage::Listing(part),
            Stage::Sending(part) => self.bisect.note_refused(part),
            removing @ Stage::Removing(..) if is_taken => self.stage = removing,
            Stage::Removing(item, _) => self.bisect.note_refused(vec![item]),
            Stage::Creating(item) if is_taken => writes[item.index].answer = Answer::Taken,
            Stage::Creating(item) => writes[item.index].fail_second_step(),
            Stage::Ready | Stage::Listing(_) | Stage::Announcing(_) | Stage::Probing => {}
        }
    }

    /// `zone` is `None` if the listing failed.
    pub fn take_listing(&mut self, zone: Option<&Zone>, writes: &mut [Write], config: &Config, now: Millis) {
        let Stage::Listing(mut part) = std::mem::replace(&mut self.stage, Stage::Ready) else { return };
        (self.has_listed, self.began, self.is_provider_down) = (true, now, zone.is_none());
        let (Some(zone), is_alone) = (zone, part.len() == 1) else { return };
        part.retain(|item| {
            let write = &mut writes[item.index];
            if write.has_landed(config, zone) {
                write.answer = Answer::Taken;
            } else if write.can_leave_gap(config) && !writes::lost(&write.change, config, zone).is_empty() {
                write.fail_second_step();
            } else {
                return true;
            }
            self.bisect.note_taken();
            false
        });
        // Such a provider has tried each name on its own already, so the read-back will tell.
        let is_tried =
            |item: &mut Item| config.provider.errors == Errors::FailName && writes[item.index].is_visible(config);
        for item in part.extract_if(.., is_tried).collect::<Vec<_>>() {
            writes[item.index].answer = if is_alone { Answer::Refused } else { Answer::Suspect };
            self.bisect.note_refused(vec![item]);
        }
        if !part.is_empty() {
            self.bisect.note_refused(part);
        }
    }

    /// Returns the cause, if the provider takes no writes. Then no name is to blame.
    pub fn finish(self, writes: &mut [Write], config: &Config, now: Millis) -> Option<String> {
        let is_outage = self.is_provider_down || self.bisect.is_outage();
        for item in &self.bisect.refused {
            let answer = &mut writes[item.index].answer;
            *answer = match answer {
                _ if is_outage => Answer::Unknown,
                Answer::Suspect => Answer::Suspect,
                _ => Answer::Refused,
            };
        }
        writes[self.first..].iter_mut().for_each(|write| write.note_sent(config, now));
        is_outage.then_some(self.cause)
    }
}
