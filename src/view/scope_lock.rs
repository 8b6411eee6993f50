//! The collector reads its sources, or the scope changes, but never both at once. So no plan comes of half a change.

use std::{
    pin::pin,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use tokio::sync::{Mutex, MutexGuard, OwnedMutexGuard};

/// A collector that has died with the lock may be unable to start again until the scope has changed.
const LONGEST_READING: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct ScopeLock {
    /// It is fair, so neither side can starve the other.
    mutex: Arc<Mutex<()>>,
    reading: parking_lot::Mutex<Option<OwnedMutexGuard<()>>>,
    was_cut_short: AtomicBool,
}

impl ScopeLock {
    pub async fn begin_reading(&self) {
        self.end_reading();
        let guard = self.mutex.clone().lock_owned().await;
        *self.reading.lock() = Some(guard);
        self.was_cut_short.store(false, Ordering::Relaxed);
    }

    pub fn end_reading(&self) {
        self.reading.lock().take();
    }

    /// Whether the scope changed during the last reading, whose plan must then be dropped.
    pub fn was_cut_short(&self) -> bool {
        self.was_cut_short.load(Ordering::Relaxed)
    }

    pub(super) async fn begin_change(&self) -> MutexGuard<'_, ()> {
        let mut waiting = pin!(self.mutex.lock());
        loop {
            if let Ok(guard) = tokio::time::timeout(LONGEST_READING, &mut waiting).await {
                return guard;
            }
            self.was_cut_short.fetch_or(self.reading.lock().take().is_some(), Ordering::Relaxed);
        }
    }
}

#[cfg(test)]
mod tests {
    use futures::poll;

    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_change_waits_for_a_reading_and_goes_before_the_next() {
        let lock = ScopeLock::default();
        lock.begin_reading().await;
        let (mut change, mut next) = (pin!(lock.begin_change()), pin!(lock.begin_reading()));
        assert!(poll!(&mut change).is_pending());
        assert!(poll!(&mut next).is_pending());
        let guard = change.await;
        assert!(poll!(&mut next).is_pending() && !lock.was_cut_short());
        drop(guard);
        assert!(poll!(&mut next).is_ready());
    }

    #[tokio::test(start_paused = true)]
    async fn a_reading_that_never_ends_is_cut_short() {
        let (lock, began) = (ScopeLock::default(), tokio::time::Instant::now());
        lock.begin_reading().await;
        drop(lock.begin_change().await);
        assert_eq!(began.elapsed(), LONGEST_READING);
        lock.end_reading();
        assert!(lock.was_cut_short());
        lock.begin_reading().await;
        assert!(!lock.was_cut_short());
    }
}
