//! What keeps the gate from syncing, when it tries again, and the figures that it exports.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use backon::{BackoffBuilder, ExponentialBackoff, ExponentialBuilder};

use crate::{
    gate::{
        model::{Millis, SECOND},
        plan::Config,
    },
    resource::gate::GateFault,
};

const FIRST_PAUSE: Duration = Duration::from_secs(2);
const LONGEST_PAUSE: Millis = 32 * SECOND;
/// The provider's container starts beside the gate. For this long, a closed port is no fault.
const START_UP: Millis = 10 * SECOND;
const START_UP_PAUSE: Millis = 100;

/// The counts of records by type.
pub type ByType = Arc<BTreeMap<String, u32>>;

#[derive(Clone, Debug, Default)]
pub struct Figures {
    /// When a plan was last made and stored, and when one was last tried. 0 for never.
    pub last_sync: Millis,
    pub last_attempt: Millis,
    pub consecutive_errors: u32,
    /// Whether the last try to read the provider failed.
    pub is_unreadable: bool,
    pub registry_errors: u32,
    pub source_errors: u32,
    pub plans_without_change: u32,
    pub listings: u32,
    pub writes: u32,
    pub wanted: ByType,
    pub listed: ByType,
    pub published: ByType,
}

pub(super) struct Health {
    started: Millis,
    longest_pause: Millis,
    /// It stands until a plan has been made.
    fault: Option<GateFault>,
    backoff: Option<ExponentialBackoff>,
    /// Nothing is read before this.
    pub retry_at: Millis,
    /// Why the provider takes no writes.
    pub outage: Option<String>,
    pub is_collector_silent: bool,
    /// Whether a plan has been made and not stored yet.
    has_planned: bool,
    pub figures: Figures,
}

/// Pauses that double or more, up to a limit, without end.
pub(super) fn backoff(first: Duration, factor: f32, longest: Millis) -> ExponentialBackoff {
    let longest = Duration::from_millis(longest.unsigned_abs());
    ExponentialBuilder::new()
        .with_min_delay(first)
        .with_factor(factor)
        .with_max_delay(longest)
        .without_max_times()
        .build()
}

pub(super) fn next_pause(backoff: &mut ExponentialBackoff) -> Millis {
    backoff.next().and_then(|pause| pause.as_millis().try_into().ok()).unwrap_or(LONGEST_PAUSE)
}

impl Health {
    pub fn new(config: &Config, now: Millis) -> Self {
        let interval = config.settings.interval();
        Self {
            started: now,
            // Any failure may be the provider's throttling.
            longest_pause: if config.provider.calls.limit.is_some() { interval } else { interval.min(LONGEST_PAUSE) },
            fault: None,
            backoff: None,
            retry_at: now,
            outage: None,
            is_collector_silent: false,
            has_planned: false,
            figures: Figures::default(),
        }
    }

    /// Whether the provider may still be starting. If so, it is asked again shortly.
    pub fn awaits_start(&mut self, now: Millis) -> bool {
        self.retry_at = now + START_UP_PAUSE;
        now < self.started + START_UP
    }

    pub fn fail(&mut self, fault: GateFault, now: Millis) {
        let pause = next_pause(self.backoff.get_or_insert_with(|| backoff(FIRST_PAUSE, 2.0, self.longest_pause)));
        let figures = &mut self.figures;
        let errors = if matches!(fault, GateFault::Request(_)) {
            &mut figures.source_errors
        } else {
            &mut figures.registry_errors
        };
        *errors += 1;
        (figures.consecutive_errors, figures.last_attempt) = (figures.consecutive_errors + 1, now);
        (self.fault, self.retry_at, self.has_planned) = (Some(fault), now + pause, false);
    }

    pub fn note_plan(&mut self, is_writing: bool, now: Millis) {
        self.figures.plans_without_change += u32::from(!is_writing);
        (self.fault, self.has_planned, self.figures.last_attempt) = (None, true, now);
    }

    /// A sync is over once its plan is stored.
    pub fn note_stored(&mut self, now: Millis) {
        if std::mem::take(&mut self.has_planned) {
            (self.backoff, self.figures.consecutive_errors) = (None, 0);
            if self.outage.is_none() {
                self.figures.last_sync = now;
            }
        }
    }

    /// As for a plain external-dns that has restarted. The operator then waits for a sync before it calls a crash over.
    pub fn note_collector_start(&mut self) {
        (self.figures.last_sync, self.has_planned) = (0, false);
    }

    pub fn fault(&self) -> Option<GateFault> {
        let silence = self.is_collector_silent.then_some(GateFault::NotCollected);
        silence.or_else(|| self.fault.clone()).or_else(|| self.outage.clone().map(GateFault::Refused))
    }

    pub fn figures(&self) -> Figures {
        let consecutive_errors = self.figures.consecutive_errors.max(self.outage.is_some().into());
        let is_unreadable = matches!(self.fault, Some(GateFault::Unreadable(_)));
        Figures { consecutive_errors, is_unreadable, ..self.figures.clone() }
    }
}
