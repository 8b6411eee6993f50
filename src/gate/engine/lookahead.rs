//! Fetching the listing that a write is checked against while the planner is still at work.

use axum::body::Bytes;
use tokio::task::JoinHandle;

use crate::gate::provider::{Provider, ProviderError};

#[derive(Default)]
pub(super) struct Lookahead {
    fetch: Option<JoinHandle<Result<Bytes, ProviderError>>>,
    /// The view's count of arrivals at the last sync.
    arrivals: u64,
    /// Whether the last one was not needed. Names that lead to no write must not cost a listing each.
    was_wasted: bool,
}

impl Lookahead {
    /// Whether a sync that begins now is likely to write.
    pub fn expects_write(&mut self, arrivals: u64, has_orders: bool) -> bool {
        (std::mem::replace(&mut self.arrivals, arrivals) != arrivals || has_orders) && !self.was_wasted
    }

    pub fn note_need(&mut self, is_needed: bool) {
        self.was_wasted &= !is_needed;
    }

    pub fn start(&mut self, provider: Provider) {
        self.fetch = Some(tokio::spawn(provider.list()));
    }

    pub async fn take(&mut self) -> Option<Result<Bytes, ProviderError>> {
        self.fetch.take()?.await.ok()
    }

    /// It waits, so that the provider never has two listings or a write beside one.
    pub async fn discard(&mut self) {
        self.was_wasted |= self.take().await.is_some();
    }
}
