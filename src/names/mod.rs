//! Which names an object asks for, and whether it may have them. The sidecar and `why` both judge by these.

pub mod annotations;
pub mod domains;
mod filters;
mod inventory;
mod presentation;
mod reader;
mod requests;
pub mod stamp;
mod templates;
pub mod tenancy;
pub mod validity;

pub use inventory::{Inventory, Presence};
pub use presentation::{Findings, Flaw, FlawKind, Flawed};
pub use reader::{LAST_APPLIED, Reader, Reading, Subject};
pub use requests::Request;

/// A name as it is compared: in lower case, with no final dot, and if it is international, in its xn-- form.
pub fn plain(name: &str) -> String {
    let name = name.trim().trim_end_matches('.');
    if name.is_ascii() {
        name.to_ascii_lowercase()
    } else {
        idna::domain_to_ascii(name).unwrap_or_else(|_| name.to_lowercase())
    }
}

/// The name, then each domain above it.
pub fn ancestry(name: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(name), |name| Some(name.split_once('.')?.1))
}

/// The name, then each wildcard that could answer for it, the nearest first.
pub fn covering_names(name: &str) -> Vec<String> {
    [name.to_owned()].into_iter().chain(ancestry(name).skip(1).map(|parent| format!("*.{parent}"))).collect()
}

/// The namespace in a source such as `ingress/team-a/shop`. A Node has none.
pub fn namespace_of(source: &str) -> Option<&str> {
    Some(source.split_once('/')?.1.split_once('/')?.0)
}
