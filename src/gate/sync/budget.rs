//! Keeping within the provider's rate limit. The gate cannot see the provider's calls to its API, so it estimates them.
//!
//! Only listings wait, since every write follows one. The gate never waits for longer than the interval, which is the
//! pace of plain external-dns.

use std::collections::{HashSet, VecDeque};

use crate::{
    gate::{
        model::{Millis, Request, SECOND, Zone},
        plan::Config,
    },
    resource::providers::{Calls, Errors, RateLimit},
};

/// In hundredths of the limit, the steady rate and the burst. The rest is left for errors of the estimate, and for
/// whatever else uses the account.
const STEADY_SHARE: Millis = 40;
const BURST_SHARE: Millis = 10;
/// SDKs try a failed call about so often.
const SDK_TRIES: usize = 3;

/// Records written, and records deleted.
type Records = [usize; 2];

pub(super) struct Budget {
    calls: &'static Calls,
    /// Whether a failed batch is sent again record by record.
    retries_singly: bool,
    page_size: usize,
    /// The time that one call uses up, and that a burst may use up in advance.
    call_time: Millis,
    burst_time: Millis,
    interval: Millis,
    /// When the calls so far would all have been made at the steady rate.
    paid_until: Millis,
    zones: usize,
    values: usize,
    /// How many records it had.
    last_write: usize,
    /// The calls that count toward the limit on records, with their times.
    recent: VecDeque<(Millis, Records)>,
}

fn window(limit: RateLimit) -> Millis {
    Millis::from(limit.seconds) * SECOND
}

/// The provider makes no call for a record in no zone, and there may be any number of those.
fn records(request: &Request, config: &Config, zone: &Zone) -> Records {
    [request.written().filter(|record| !config.may_lack_zone(&record.name(), zone)).count(), request.delete.len()]
}

impl Budget {
    pub fn new(Config { settings, provider, .. }: &Config) -> Self {
        let per_call = |limit: RateLimit| window(limit) * 100 / STEADY_SHARE / Millis::from(limit.calls);
        Self {
            calls: &provider.calls,
            retries_singly: provider.errors == Errors::FailName,
            page_size: settings.page_size.unwrap_or(provider.calls.page_size).max(1),
            call_time: provider.calls.limit.map_or(0, per_call) * Millis::from(settings.sharers),
            burst_time: provider.calls.limit.map_or(0, |limit| window(limit) * BURST_SHARE / STEADY_SHARE),
            interval: settings.interval(),
            paid_until: 0,
            zones: 1,
            values: 0,
            last_write: 0,
            recent: VecDeque::new(),
        }
    }

    /// After a listing that differs from the last. Where the zones are not known, each registered domain counts as one.
    pub fn measure(&mut self, config: &Config, zone: &Zone) {
        if self.call_time == 0 {
            return;
        }
        let domain = |name: &'_ str| name.rmatch_indices('.').nth(1).map_or(0, |(dot, _)| dot + 1);
        let domains: HashSet<&str> = zone.rows().iter().map(|row| &row.name()[domain(row.name())..]).collect();
        self.zones = config.filter.zones.len().max(domains.len()).max(1);
        self.values = zone.rows().iter().map(|row| row.record.targets.len()).sum();
    }

    /// When the next listing may begin.
    pub fn ready_at(&self) -> Millis {
        if self.call_time == 0 { 0 } else { self.paid_until - self.burst_time }
    }

    /// The time, or if the calls so far have run ahead of the budget, the time that they have used up.
    pub fn spent_until(&self, now: Millis) -> Millis {
        now.max(self.ready_at())
    }

    fn spend(&mut self, calls: usize, now: Millis) {
        let time = self.call_time.saturating_mul(calls.try_into().unwrap_or(Millis::MAX));
        self.paid_until = self.paid_until.max(now).saturating_add(time).min(now + self.burst_time + self.interval);
    }

    fn listing_calls(&self) -> usize {
        self.calls.to_find_zones + self.zones * self.calls.per_zone + self.values / self.page_size
    }

    pub fn spend_on_listing(&mut self, now: Millis) {
        self.spend(self.listing_calls(), now);
    }

    pub fn spend_on_write(&mut self, request: &Request, config: &Config, zone: &Zone, now: Millis) {
        let (count, lists) = (request.written().count() + request.delete.len(), self.calls.lists_before_write);
        let before = if lists { self.listing_calls() } else { self.calls.to_find_zones };
        self.spend(before + self.zones.min(count) + count / self.calls.batch_size, now);
        self.last_write = count;
        self.recent.extend(self.calls.record_limit.map(|_| (now, records(request, config, zone))));
    }

    /// For the write that was sent last.
    pub fn spend_on_failure(&mut self, now: Millis) {
        let singly = if self.retries_singly { self.last_write } else { 0 };
        self.spend(singly + SDK_TRIES - 1, now);
    }

    /// What may be sent now, if the provider limits records.
    pub fn room(&mut self, now: Millis) -> Option<Room> {
        let limit = self.calls.record_limit?;
        self.recent.retain(|(at, records)| at + window(limit) > now && *records != [0, 0]);
        let left =
            |kind: usize| (limit.calls as usize).saturating_sub(self.recent.iter().map(|(_, all)| all[kind]).sum());
        let grows_at = self.recent.front().map_or(now, |(at, _)| *at) + window(limit);
        Some(Room { left: [left(0), left(1)], grows_at })
    }
}

pub(super) struct Room {
    left: Records,
    pub grows_at: Millis,
}

impl Room {
    /// Returns whether the call fits.
    pub fn take(&mut self, request: &Request, config: &Config, zone: &Zone) -> bool {
        let ([written, deleted], [to_write, to_delete]) = (records(request, config, zone), &mut self.left);
        let fits = written <= *to_write && deleted <= *to_delete;
        if fits {
            (*to_write, *to_delete) = (*to_write - written, *to_delete - deleted);
        }
        fits
    }
}
