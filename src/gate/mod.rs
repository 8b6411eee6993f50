//! The gate stands between the two halves of external-dns, and decides which of the planner's changes the provider sees.
//!
//! `decisions` and `states` do no I/O. docs/safety.md has the behaviour, and the journal's format.

pub mod change;
pub mod decisions;
pub mod endpoint;
mod engine;
mod herald;
pub mod journal;
pub mod listing;
pub mod options;
pub mod ownership;
mod pace;
mod portion;
mod protocol;
mod provider;
pub mod scope;
pub mod states;

pub use protocol::{Config, run};
