//! The pauses between attempts at the API server.

use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBackoff, ExponentialBuilder};

const FIRST_PAUSE: Duration = Duration::from_millis(100);

/// Pauses that double up to a cap, and never run out.
pub struct Backoff(ExponentialBackoff);

impl Backoff {
    pub fn up_to(longest: Duration) -> Self {
        Self(ExponentialBuilder::new().with_min_delay(FIRST_PAUSE).with_max_delay(longest).without_max_times().build())
    }

    pub fn next_pause(&mut self) -> Duration {
        self.0.next().unwrap_or(FIRST_PAUSE)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pauses_double_and_stay_at_the_cap() {
        let mut backoff = Backoff::up_to(Duration::from_secs(1));
        let pauses: Vec<_> = (0..100).map(|_| backoff.next_pause().as_millis()).collect();
        assert_eq!(pauses[..4], [100, 200, 400, 800]);
        assert_eq!(pauses[4..], [1000; 96]);
    }
}
