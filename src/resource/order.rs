//! Orders that a gate answers with a proposed plan, and the record of who gave an order or an approval.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{
    CONFIRM, Confirmations,
    gate::{UNDO, has_match},
};
use crate::syntax::digest::digest;

/// On a resource: the JSON of an [`Order`].
pub const ORDER: &str = "externaldns.olm.openshift.io/order";
/// On a resource: [`Givers`], which only the webhook can write.
pub const GIVEN_BY: &str = "externaldns.olm.openshift.io/given-by";

#[derive(Clone, Debug, Deserialize, Serialize, PartialEq, Eq)]
pub struct Order {
    /// It is random, so that the same order can be given again.
    pub id: String,
    #[serde(flatten)]
    pub task: Task,
    /// Written as in `safety.protect`. With none, the order is for every name.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub hosts: Vec<String>,
    /// The operator fills it in from [`GIVEN_BY`].
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub by: Option<String>,
}

#[derive(Clone, Debug, Deserialize, Serialize, PartialEq, Eq)]
#[serde(tag = "command", rename_all = "camelCase")]
pub enum Task {
    /// It proposes nothing, and only has the gate list and plan.
    Sync,
    Adopt {
        from: Option<OtherOwner>,
    },
    Release,
    Clean {
        owner: Option<OtherOwner>,
    },
    Restore {
        /// In Unix milliseconds.
        to: i64,
    },
    Evict {
        member: String,
    },
    /// It ends an eviction.
    Readmit {
        member: String,
    },
}

#[derive(Clone, Debug, Default, Deserialize, Serialize, PartialEq, Eq)]
pub struct OtherOwner {
    pub id: String,
    /// Its prefix and its suffix, if it names its ownership records in another way than the resource.
    pub affixes: Option<[String; 2]>,
}

impl Order {
    /// The most bytes of an order or an undo. Both must fit the ledger's annotations.
    pub const MOST_BYTES: usize = 30_000;

    pub fn selects(&self, name: &str) -> bool {
        self.hosts.is_empty() || has_match(&self.hosts, name)
    }
}

/// What a gate has made of the last order.
#[derive(Clone, Debug, Default, Deserialize, Serialize, PartialEq, Eq)]
#[serde(default)]
pub struct OrderAnswer {
    pub order: String,
    pub refusal: Option<String>,
}

/// The users who gave a resource's approvals, its undo and its order, each by a digest of that text.
#[derive(Clone, Debug, Default, Deserialize, Serialize, PartialEq, Eq)]
pub struct Givers(BTreeMap<String, String>);

/// Gives the value of an annotation.
type Annotations<'a> = &'a dyn Fn(&str) -> Option<&'a str>;

impl Givers {
    /// Far more approvals than a person gives, and few enough to fit an annotation.
    const MOST: usize = 100;

    pub fn parse(annotation: Option<&str>) -> Self {
        annotation.and_then(|json| serde_json::from_str(json).ok()).unwrap_or_default()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn key(text: &str) -> String {
        digest(text.trim().to_lowercase())
    }

    pub fn of(&self, text: &str) -> Option<String> {
        self.0.get(&Self::key(text)).cloned()
    }

    /// For a write by `user`. What was there before keeps its giver, and whatever the write says of givers is dropped.
    pub fn after_write<'a>(before: Annotations<'a>, after: Annotations<'a>, user: &str) -> Self {
        let texts = |annotations: Annotations<'a>| -> Vec<&'a str> {
            let approvals = Confirmations::from(annotations(CONFIRM).unwrap_or_default()).values("plan");
            [UNDO, ORDER].into_iter().filter_map(annotations).chain(approvals).take(Self::MOST).collect()
        };
        let (earlier_texts, earlier) = (texts(before), Self::parse(before(GIVEN_BY)));
        let giver = |text: &str| if earlier_texts.contains(&text) { earlier.of(text) } else { Some(user.into()) };
        Self(texts(after).into_iter().filter_map(|text| Some((Self::key(text), giver(text)?))).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_write_cannot_name_another_giver() {
        let write = |before: [&str; 2], after: [&str; 2], user: &str| {
            let place = |key: &str| [CONFIRM, GIVEN_BY].iter().position(|own| *own == key);
            Givers::after_write(&|key| Some(before[place(key)?]), &|key| Some(after[place(key)?]), user)
        };
        let by_alice = serde_json::to_string(&write(["", ""], ["plan=a,plan=b", ""], "alice")).unwrap();
        let forged = write(["", ""], ["plan=a", &by_alice], "mallory");
        assert_eq!(["a", "b"].map(|id| forged.of(id)), [Some("mallory".into()), None]);
        let added = write(["plan=a", &by_alice], ["plan=a,plan=b", "{}"], "mallory");
        assert_eq!(["a", "b"].map(|id| added.of(id).unwrap()), ["alice", "mallory"]);
    }
}
