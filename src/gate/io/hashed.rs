//! The hashes by which the journal and the reports find the states that have changed.

use crate::{resource::NameState, syntax::hash::hash};

/// They are taken in one pass over the states. Once those are grouped, each would be a cache miss.
pub struct Hashed<'a> {
    pub state: &'a NameState,
    pub digest: u64,
    pub name: u64,
    pub source: u64,
}

impl<'a> Hashed<'a> {
    pub fn new(state: &'a NameState) -> Self {
        let source = state.source.as_deref().map_or(0, hash);
        Self { state, digest: hash(state), name: hash(&state.name), source }
    }
}
