//! What an audit finds in a zone.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Deserialize, Serialize, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum FindingKind {
    OrphanedOwnership,
    Unwanted,
    Dangling,
    Unowned,
    OwnedByOther,
}

impl FindingKind {
    pub const ALL: [Self; 5] =
        [Self::OrphanedOwnership, Self::Unwanted, Self::Dangling, Self::Unowned, Self::OwnedByOther];

    /// The other kinds are only information.
    pub fn is_leftover(self) -> bool {
        self <= Self::Dangling
    }
}

/// A gate's journal stores these.
#[derive(Clone, Debug, Deserialize, Serialize, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Finding {
    pub finding: FindingKind,
    pub name: String,
    #[serde(rename = "type")]
    pub record_type: String,
    #[serde(rename = "setIdentifier", default, skip_serializing_if = "String::is_empty")]
    pub set_identifier: String,
    pub owner: Option<String>,
    /// The name that is missing: the record of an orphan, or the target of a CNAME.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub missing: Option<String>,
}
