//! How many writes are under way at once. Each takes a connection, which then stays open.

use std::sync::Arc;

use futures::{StreamExt, future::BoxFuture, stream::BoxStream};
use tokio::sync::Semaphore;

/// A worker can always have one write, and all workers share so many further ones.
const SHARED: usize = 7;

pub(super) struct WriteLimit {
    shared: Semaphore,
}

impl WriteLimit {
    pub fn new() -> Self {
        Self { shared: Semaphore::new(SHARED) }
    }

    /// Runs one worker's writes, and gives their outcomes as they come.
    pub fn run<'a, T: Send + 'a>(
        &'a self,
        writes: impl Iterator<Item = BoxFuture<'a, T>> + Send + 'a,
    ) -> BoxStream<'a, T> {
        let own = Arc::new(Semaphore::new(1));
        let limited = writes.map(move |write| {
            let own = own.clone();
            async move {
                let _permit = tokio::select! {
                    biased;
                    permit = own.acquire() => permit,
                    permit = self.shared.acquire() => permit,
                };
                write.await
            }
        });
        futures::stream::iter(limited).buffer_unordered(1 + SHARED).boxed()
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use futures::FutureExt;
    use itertools::Itertools;
    use tokio::time::{Instant, sleep};

    use super::*;

    /// In which second each of so many writes of one second ends.
    async fn ends(limit: &WriteLimit, count: usize) -> Vec<u64> {
        let start = Instant::now();
        let write = move |_| async move { sleep(Duration::from_secs(1)).map(|()| start.elapsed().as_secs()).await };
        limit.run((0..count).map(write).map(FutureExt::boxed)).collect().await
    }

    #[tokio::test(start_paused = true)]
    async fn a_worker_never_waits_for_another_and_takes_what_that_one_leaves() {
        let limit = WriteLimit::new();
        let (first, second) = futures::join!(ends(&limit, 8), ends(&limit, 17));
        assert_eq!(first, [1; 8]);
        assert_eq!(second.into_iter().dedup_with_count().collect_vec(), [(1, 1), (8, 2), (8, 3)]);
    }
}
