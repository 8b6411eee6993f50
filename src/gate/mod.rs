//! The gate stands between the two halves of external-dns, and decides which of the planner's changes the provider sees.
//!
//! `decisions` does no I/O. docs/safety.md has the behaviour, and the journal's format.

pub mod change;
pub mod decisions;
pub mod endpoint;
mod engine;
pub mod journal;
pub mod options;
pub mod ownership;
mod pace;
mod protocol;
mod provider;

pub use protocol::{Config, run};
