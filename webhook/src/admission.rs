//! What a user of this crate provides.

use serde::de::DeserializeOwned;
use serde_json::{Value, value::RawValue};

use crate::review::{Request, Verdict};

/// The rules for one kind of resource. They run on the server's one thread, so they must not block.
pub trait Admission: Send + Sync + 'static {
    /// What the validating hook reads of an object.
    type Object: DeserializeOwned;

    fn mutate(&self, request: &Request<'_, Value>) -> Verdict;

    fn validate(&self, request: &Request<'_, Self::Object>) -> Verdict;

    /// Takes the place of either when an object does not decode, so that it still gets a verdict.
    fn review_undecodable(&self, hook: Hook, request: &Request<'_, &RawValue>) -> Verdict;

    /// Reports a request that got no verdict from those.
    fn rejected(&self, rejection: Rejection);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hook {
    Mutate,
    Validate,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rejection {
    Malformed,
    TooLarge,
    Stalled,
    WrongKind,
}

/// The kind that is reviewed.
#[derive(Clone, Copy, Debug)]
pub struct Target {
    pub group: &'static str,
    pub version: &'static str,
    pub kind: &'static str,
}

impl Target {
    /// The route of a hook, as controller-runtime names it.
    pub fn path(&self, hook: Hook) -> String {
        let verb = match hook {
            Hook::Mutate => "mutate",
            Hook::Validate => "validate",
        };
        format!("/{verb}-{}-{}-{}", self.group.replace('.', "-"), self.version, self.kind.to_lowercase())
    }
}
