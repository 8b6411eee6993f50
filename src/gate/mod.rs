//! The gate compares what the sources ask for with what the provider lists, and decides every write.
//!
//! Each folder imports only from those above it, and only `io` does I/O or reads a clock:
//!
//! - `model`: records, changes, ownership records and the zone.
//! - `plan`: from the wanted set, the zone and the ledger to changes, holds and the state of each name.
//! - `sync`: when to collect, list, write, retry and read back.
//! - `io`: the driver, which carries out what `sync` asks for.
//!
//! docs/safety.md has the behaviour and the journal's format.

pub mod io;
pub mod model;
pub mod plan;
pub mod sync;
