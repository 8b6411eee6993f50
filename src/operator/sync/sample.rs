//! One reading of one external-dns process's metrics.

use std::{net::SocketAddr, time::Duration};

use axum::{
    BoxError,
    body::Bytes,
    http::{Request, StatusCode},
};

use super::Figures;
use crate::{decide::SyncState, k8s::http};

const TIMEOUT: Duration = Duration::from_secs(3);
const MOST_BYTES: usize = 1024 * 1024;
/// Seconds after which a sync that began and has not succeeded is taken to have failed, if any has failed before.
const LONGEST_SYNC: f64 = 30.0;

#[derive(Debug, Default, PartialEq)]
pub(super) struct Sample {
    started: f64,
    last_attempt: f64,
    last_sync: Option<f64>,
    errors: f64,
    /// Not in v0.14.
    consecutive_errors: Option<f64>,
    source_endpoints: f64,
    registry_endpoints: Option<f64>,
    /// Not in v0.14.
    name_server_sets: Option<f64>,
}

#[derive(Debug, thiserror::Error)]
pub(super) enum ScrapeError {
    #[error("no answer in time")]
    Silent,
    #[error("the answer was {0}")]
    Status(StatusCode),
    #[error("they hold no sync time")]
    NoSyncTime,
    #[error("{0}")]
    Connection(#[from] BoxError),
}

impl Sample {
    pub async fn scrape(address: SocketAddr) -> Result<Self, ScrapeError> {
        let request = Request::get("/metrics").body(Bytes::new()).map_err(BoxError::from)?;
        let answer = tokio::time::timeout(TIMEOUT, http::exchange(address, request, MOST_BYTES)).await;
        let answer = answer.map_err(|_| ScrapeError::Silent)??;
        if !answer.status().is_success() {
            return Err(ScrapeError::Status(answer.status()));
        }
        let sample = Self::parse(&String::from_utf8_lossy(answer.body()));
        sample.last_sync.map(|_| sample).ok_or(ScrapeError::NoSyncTime)
    }

    fn parse(text: &str) -> Self {
        let mut sample = Self::default();
        for line in text.lines().filter(|line| !line.starts_with('#')) {
            let (name, rest) = line.split_at(line.find(['{', ' ']).unwrap_or(0));
            let value = rest.rsplit('}').next().and_then(|rest| rest.split_whitespace().next()?.parse::<f64>().ok());
            let Some(value) = value.filter(|value| value.is_finite()) else { continue };
            match name.strip_prefix("external_dns_").unwrap_or(name) {
                "process_start_time_seconds" => sample.started = value,
                "controller_last_reconcile_timestamp_seconds" => sample.last_attempt = value,
                "controller_last_sync_timestamp_seconds" => sample.last_sync = Some(value),
                "controller_consecutive_soft_errors" => sample.consecutive_errors = Some(value),
                "registry_errors_total" | "source_errors_total" => sample.errors += value,
                "source_endpoints_total" => sample.source_endpoints += value,
                "registry_endpoints_total" => sample.registry_endpoints = Some(value),
                "registry_records" if rest.to_lowercase().contains("\"ns\"") => sample.name_server_sets = Some(value),
                _ => {}
            }
        }
        sample
    }

    pub fn state(&self, now: f64, interval: f64) -> SyncState {
        let last_sync = self.last_sync.unwrap_or_default();
        let unfinished = self.last_attempt > last_sync && now - self.last_attempt > LONGEST_SYNC;
        let failing =
            self.consecutive_errors.map_or(self.errors > 0.0 && (last_sync == 0.0 || unfinished), |count| count > 0.0);
        let quiet_since = last_sync.max(self.started);
        if failing {
            SyncState::Failing
        } else if quiet_since > 0.0 && now - quiet_since > 3.0 * interval + LONGEST_SYNC {
            SyncState::Stale
        } else if last_sync > 0.0 {
            SyncState::Synced
        } else {
            SyncState::Starting
        }
    }

    /// Every zone has NS records, so fewer sets of those than zones means that one was not read.
    pub fn lists_fewer_than(&self, zones: usize) -> bool {
        let zones = f64::from(u32::try_from(zones).unwrap_or(u32::MAX));
        self.name_server_sets.or(self.registry_endpoints).is_some_and(|listed| listed < zones)
    }

    pub fn figures(&self) -> Figures {
        let (source_endpoints, registry_endpoints) =
            (self.source_endpoints, self.registry_endpoints.unwrap_or_default());
        Figures { last_sync: self.last_sync.unwrap_or_default(), source_endpoints, registry_endpoints }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn state(last_sync: u32, last_attempt: u32, more: &str) -> SyncState {
        let text = format!(
            "# HELP x y\nprocess_start_time_seconds 1e+03\n\
             external_dns_controller_last_sync_timestamp_seconds {last_sync}\n\
             external_dns_controller_last_reconcile_timestamp_seconds{{a=\"b }} c\"}} {last_attempt} 17\n{more}"
        );
        Sample::parse(&text).state(1100.0, 20.0)
    }

    #[test]
    fn a_zone_without_name_servers_was_not_read() {
        let two_zones = "external_dns_registry_endpoints_total 9\nexternal_dns_registry_records{record_type=\"ns\"} 2";
        assert_eq!([2, 3].map(|zones| Sample::parse(two_zones).lists_fewer_than(zones)), [false, true]);
        assert!(Sample::parse("external_dns_registry_endpoints_total 0").lists_fewer_than(1));
    }

    #[test]
    fn the_state_follows_times_and_errors() {
        const ERROR: &str = "external_dns_registry_errors_total 1\n";
        assert_eq!(state(1090, 1090, ""), SyncState::Synced);
        assert_eq!(state(1090, 1090, ERROR), SyncState::Synced);
        assert_eq!(state(1040, 1099, ERROR), SyncState::Synced);
        assert_eq!(state(1040, 1060, ERROR), SyncState::Failing);
        assert_eq!(state(0, 1099, ERROR), SyncState::Failing);
        assert_eq!(state(1090, 1099, "external_dns_controller_consecutive_soft_errors 1"), SyncState::Failing);
        assert_eq!(state(1005, 1005, ""), SyncState::Stale);
        assert_eq!(state(0, 0, ""), SyncState::Stale);
        assert_eq!(state(0, 0, "process_start_time_seconds 1095"), SyncState::Starting);
    }
}
