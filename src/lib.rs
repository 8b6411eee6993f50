//! Runs external-dns for each `ExternalDNS` resource, and refuses resources that would crash it or lose records.
//!
//! Data flows one way: `api` judges a spec, `render` turns it into objects, and `controller` applies those. This
//! library exists for the binary and its tests; the supported interface is the command line and the resource.

mod admission;
pub mod api;
pub mod cli;
mod client;
mod cluster;
mod controller;
mod health;
mod leader;
mod metrics;
mod queue;
pub mod render;
pub mod view;
mod watch;
