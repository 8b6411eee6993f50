//! The client, watches, the work queue and the Lease. Nothing here knows what an `ExternalDNS` is.

pub mod authorize;
pub mod backoff;
pub mod cache;
pub mod client;
pub mod connection_pool;
pub mod events;
mod follower;
pub mod http;
pub mod items;
pub mod leader;
pub mod probes;
pub mod queue;
pub mod takeover;
pub mod watch;

/// The user agent, the field manager and the name of the Lease.
const PROGRAM: &str = env!("CARGO_PKG_NAME");
