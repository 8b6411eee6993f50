//! The status of the resource.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What the operator last saw.
#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema, PartialEq)]
#[serde(rename_all = "camelCase")]
// A new resource must not look finished to kstatus.
#[schemars(extend("default" = {"observedGeneration": -1}))]
pub struct Status {
    /// Ready sums up the others. Reconciling and Stalled appear only while true. Synced tells whether external-dns
    /// reaches its provider.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(extend("x-kubernetes-list-type" = "map", "x-kubernetes-list-map-keys" = ["type"]))]
    pub conditions: Vec<Condition>,
    /// The generation of the spec that this status describes.
    pub observed_generation: Option<i64>,
    /// The zone ids that external-dns was last given.
    pub zones: Option<Vec<String>>,
    /// The namespaces that external-dns reads now. Absent when it reads all.
    pub namespaces: Option<Vec<String>>,
    /// The namespace where external-dns runs.
    pub operand_namespace: Option<String>,
    /// The kinds of source in the spec, separated by commas.
    pub sources: Option<String>,
    /// Namespaces outside the operator's list where external-dns still has a RoleBinding, which the operator has no
    /// right to delete.
    pub leftover_access: Option<Vec<String>>,
    /// How many of the wanted records are published. Only a gate knows.
    pub records: Option<super::Records>,
    /// The changes that the gate holds.
    pub plan: Option<Plan>,
    /// The names that an undo keeps at an earlier value.
    pub pins: Option<Pins>,
    /// The entries of the annotation externaldns.olm.openshift.io/confirm that have been used, and confirm no more.
    pub spent_confirmations: Option<Vec<String>>,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema, PartialEq)]
pub struct Plan {
    /// The annotation externaldns.olm.openshift.io/confirm: plan=ID releases what this plan lists, and nothing else.
    /// Protected names are left out, unless it lists only such names.
    pub id: String,
    /// The weightiest reason why they are held.
    pub reason: HoldReason,
    /// When the oldest was first held.
    #[schemars(extend("format" = "date-time"))]
    pub since: String,
    /// Records to create.
    pub create: u32,
    /// Records to change.
    pub update: u32,
    /// Records to delete.
    pub delete: u32,
    /// Further held changes, which a later plan lists.
    pub unlisted: Option<u32>,
    /// At most 20 of the changes. The command plan shows all.
    #[serde(default)]
    pub examples: Vec<String>,
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize, JsonSchema, PartialEq, Eq, PartialOrd, Ord)]
pub enum HoldReason {
    // The weightiest comes first.
    DryRun,
    RecordsLost,
    FirstContact,
    ResourceEdited,
    AddressLost,
    TooManyDeletions,
    TooManyUpdates,
    Contested,
    Protected,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema, PartialEq)]
pub struct Pins {
    /// How many names are pinned.
    pub count: u32,
    /// At most 20 of them.
    pub examples: Vec<String>,
}

/// One aspect of the resource's state.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema, PartialEq)]
#[serde(rename_all = "camelCase")]
pub struct Condition {
    /// The aspect, such as Ready.
    #[serde(rename = "type")]
    pub kind: String,
    /// Whether it holds.
    pub status: ConditionStatus,
    /// The cause, as one CamelCase word.
    pub reason: String,
    /// The cause, for people.
    #[schemars(length(max = 32768))]
    pub message: String,
    /// When the status last changed.
    #[schemars(extend("format" = "date-time"))]
    pub last_transition_time: String,
    /// The generation of the spec that this condition describes.
    pub observed_generation: Option<i64>,
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize, JsonSchema, PartialEq, Eq)]
pub enum ConditionStatus {
    True,
    False,
    Unknown,
}

impl Status {
    pub fn condition(&self, kind: &str) -> Option<&Condition> {
        self.conditions.iter().find(|condition| condition.kind == kind)
    }
}
