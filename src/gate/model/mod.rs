//! The things that the gate works on: records, changes, ownership records, the zone and the history.

mod cause;
mod change;
pub mod claim;
mod encryption;
mod endpoint;
pub mod history;
mod list;
mod listing;
pub mod options;
mod ownership;
mod request;
mod row;
mod sorted;
pub mod text;
mod transfer;
pub mod value;
mod zone;

pub use cause::Cause;
pub use change::{Action, Change};
pub use encryption::looks_encrypted;
pub use endpoint::{Endpoint, Fingerprint, Key, OWNED_RECORD, OWNER, ProviderOption, SOURCE, parse_list};
pub use list::RecordList;
pub use listing::Listing;
pub use ownership::{Ownership, Registry};
pub use request::Request;
pub use row::Row;
pub use sorted::insert_sorted;
pub use transfer::Transfer;
pub use zone::Zone;

/// A moment, in Unix milliseconds.
pub type Millis = i64;
pub const SECOND: Millis = 1000;
