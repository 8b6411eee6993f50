//! The server's parts: its picture of the cluster, the webhook's answers, the reconciler and the metrics.

pub mod admission;
pub mod metrics;
pub mod reconcile;
pub mod state;
pub mod sync;
