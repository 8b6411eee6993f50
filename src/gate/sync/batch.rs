//! Sending one batch: its ordinary changes together, split if they are refused, and then each two-step replacement.

use std::collections::VecDeque;

use super::{
    Effect, ProviderFailure,
    bisect::{Bisect, Item},
    in_flight::{Answer, Write},
};
use crate::gate::{
    model::{Millis, Request, Zone},
    plan::{Config, writes},
};

pub(super) struct Batch {
    bisect: Bisect,
    replacements: VecDeque<usize>,
    stage: Stage,
    began: Millis,
    /// Whether the zone has been listed since the first refusal.
    has_listed: bool,
    /// The last failure, and whether the provider is down.
    cause: String,
    is_provider_down: bool,
    pub has_taken: bool,
}

enum Stage {
    Ready,
    Sending(Vec<Item>),
    /// After the first refusal, a listing shows whether the provider is up, and what the call has done in part.
    Listing(Vec<Item>),
    Removing(usize, Request),
    Creating(usize),
}

impl Batch {
    /// `writes` here and below are those of this batch.
    pub fn new(writes: &[Write], is_retry: bool, is_provider_up: bool, config: &Config, now: Millis) -> Self {
        let (replacements, others): (Vec<_>, Vec<_>) =
            writes.iter().enumerate().partition(|(_, write)| write.has_two_steps(config));
        let items = others.into_iter().map(|(index, write)| Item::new(index, &write.change)).collect();
        Self {
            bisect: if is_retry { Bisect::one_by_one(items) } else { Bisect::new(items, is_provider_up) },
            replacements: replacements.into_iter().map(|(index, _)| index).collect(),
            stage: Stage::Ready,
            began: now,
            has_listed: is_retry,
            cause: String::new(),
            is_provider_down: false,
            has_taken: false,
        }
    }

    pub fn is_listing(&self) -> bool {
        matches!(self.stage, Stage::Listing(_))
    }

    /// The next call, or `None` when the batch is over.
    pub fn next(&mut self, writes: &mut [Write], config: &Config, zone: &Zone, now: Millis) -> Option<Effect> {
        match &mut self.stage {
            Stage::Listing(_) => return Some(Effect::List),
            Stage::Removing(index, second) => {
                let request = std::mem::take(second);
                self.stage = Stage::Creating(*index);
                return Some(Effect::Apply(request));
            }
            _ if self.is_provider_down => return None,
            _ => {}
        }
        while let Some(part) = self.bisect.next(now - self.began) {
            let mut request = Request::default();
            part.iter().for_each(|item| request.append(writes[item.index].request(config, zone)));
            if request.is_empty() {
                part.iter().for_each(|item| writes[item.index].answer = Answer::Taken);
                continue;
            }
            self.stage = Stage::Sending(part);
            return Some(Effect::Apply(request));
        }
        let index = self.replacements.pop_front().filter(|_| !self.bisect.is_outage())?;
        let [first, second] = writes::two_steps(&writes[index].change, config, zone);
        writes[index].expect(first.written().chain(second.written()));
        self.stage = Stage::Removing(index, second);
        Some(Effect::Apply(first))
    }

    pub fn take_answer(&mut self, outcome: Result<(), ProviderFailure>, writes: &mut [Write]) {
        let (is_taken, stage) = (outcome.is_ok(), std::mem::replace(&mut self.stage, Stage::Ready));
        self.has_taken |= is_taken;
        if let Err(ProviderFailure { cause, has_answered }) = outcome {
            (self.cause, self.is_provider_down) = (cause, !has_answered);
        }
        match stage {
            Stage::Sending(part) if is_taken => {
                part.iter().for_each(|item| writes[item.index].answer = Answer::Taken);
                self.bisect.note_taken();
            }
            Stage::Sending(_) if self.is_provider_down => {}
            Stage::Sending(part) if !self.has_listed => self.stage = Stage::Listing(part),
            Stage::Sending(part) => self.bisect.note_refused(part),
            removing @ Stage::Removing(..) if is_taken => self.stage = removing,
            Stage::Removing(index, _) => writes[index].answer = Answer::Refused,
            Stage::Creating(index) if is_taken => writes[index].answer = Answer::Taken,
            Stage::Creating(index) => writes[index].fail_second_step(),
            Stage::Ready | Stage::Listing(_) => {}
        }
    }

    /// `zone` is `None` if the listing failed.
    pub fn take_listing(&mut self, zone: Option<&Zone>, writes: &mut [Write], config: &Config, now: Millis) {
        let Stage::Listing(mut part) = std::mem::replace(&mut self.stage, Stage::Ready) else { return };
        (self.has_listed, self.began, self.is_provider_down) = (true, now, zone.is_none());
        let Some(zone) = zone else { return };
        for item in part.extract_if(.., |item| writes[item.index].has_landed(config, zone)).collect::<Vec<_>>() {
            writes[item.index].answer = Answer::Taken;
            self.bisect.note_taken();
        }
        if !part.is_empty() {
            self.bisect.note_refused(part);
        }
    }

    /// Returns the cause, if the provider takes no writes. Then no name is to blame.
    pub fn finish(self, writes: &mut [Write], now: Millis) -> Option<String> {
        let is_outage = self.is_provider_down || self.bisect.is_outage();
        for item in self.bisect.refused.iter().filter(|_| !is_outage) {
            writes[item.index].answer = Answer::Refused;
        }
        writes.iter_mut().for_each(|write| write.note_sent(now));
        is_outage.then_some(self.cause)
    }
}
