//! One reading of one external-dns process's metrics.

use std::{net::SocketAddr, time::Duration};

use axum::http::{Request, header};
use http_body_util::{BodyExt, Limited};
use hyper_util::rt::TokioIo;
use tokio::net::TcpStream;

use super::{Figures, SyncState};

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
    registry_endpoints: f64,
}

impl Sample {
    pub async fn scrape(address: SocketAddr) -> Result<Self, String> {
        let text = tokio::time::timeout(TIMEOUT, fetch(address)).await.map_err(|_| "no answer in time".to_owned())?;
        let sample = Self::parse(&String::from_utf8_lossy(&text.map_err(|error| error.to_string())?));
        sample.last_sync.map(|_| sample).ok_or_else(|| "they hold no sync time".into())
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
                "registry_endpoints_total" => sample.registry_endpoints += value,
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

    pub fn figures(&self) -> Figures {
        let (source_endpoints, registry_endpoints) = (self.source_endpoints, self.registry_endpoints);
        Figures { last_sync: self.last_sync.unwrap_or_default(), source_endpoints, registry_endpoints }
    }
}

async fn fetch(address: SocketAddr) -> Result<axum::body::Bytes, axum::BoxError> {
    let stream = TokioIo::new(TcpStream::connect(address).await?);
    let (mut sender, connection) = hyper::client::conn::http1::handshake(stream).await?;
    let request = Request::get("/metrics").header(header::HOST, address.to_string()).body(String::new())?;
    let exchange = async move {
        let response = sender.send_request(request).await?;
        if !response.status().is_success() {
            return Err(format!("the answer was {}", response.status()).into());
        }
        Ok(Limited::new(response.into_body(), MOST_BYTES).collect().await?.to_bytes())
    };
    // The connection ends once the exchange has dropped its sender.
    futures::join!(exchange, connection).0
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
