//! `spec.safety`: the limits that the gate keeps.

use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Policy, Spec};

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema, PartialEq)]
#[serde(rename_all = "camelCase")]
pub struct Safety {
    /// With false, external-dns writes to DNS by itself, with no delay, hold or journal. A change to false must be
    /// confirmed with the annotation externaldns.olm.openshift.io/confirm. Default: true.
    pub enabled: Option<bool>,
    /// The most deletions in an hour without approval: a count, or a share of the records owned, which always allows
    /// 3. With 0, every deletion needs approval. Default: 30%.
    pub max_deletions: Option<IntOrString>,
    /// The same for changed records. Default: no limit.
    pub max_updates: Option<IntOrString>,
    /// Seconds that a deletion waits, in case its object comes back. Default: 120.
    #[schemars(range(min = 0, max = 86400))]
    pub deletion_delay_seconds: Option<i32>,
    /// Names that are never deleted or changed without approval. "*.example.com" stands for every name below
    /// example.com.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 200))]
    pub protect: Vec<String>,
    /// Names that come and go, such as those of previews, written as in protect. Their deletions count toward no limit.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 200))]
    pub transient: Vec<String>,
    /// Deletes every record that this resource owns, except protected ones. It must be confirmed with the annotation
    /// externaldns.olm.openshift.io/confirm. The condition Purged tells when it is done.
    pub purge: Option<bool>,
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize, PartialEq, Eq)]
#[serde(rename_all = "camelCase")]
pub enum Limit {
    Count(usize),
    Percent(usize),
}

#[derive(Debug, thiserror::Error)]
#[error("must be a count from 0, or a whole share from 0% to 100%")]
pub struct LimitError;

impl Limit {
    /// Without this, a small zone could never lose a record.
    const ALWAYS_ALLOWED: usize = 3;

    pub fn parse(written: &IntOrString) -> Result<Self, LimitError> {
        let limit = match written {
            IntOrString::Int(count) => usize::try_from(*count).ok().map(Self::Count),
            IntOrString::String(text) => match text.trim().strip_suffix('%') {
                Some(share) => share.trim().parse().ok().filter(|share| *share <= 100).map(Self::Percent),
                None => text.trim().parse().ok().map(Self::Count),
            },
        };
        limit.ok_or(LimitError)
    }

    pub fn allowance(self, owned: usize) -> usize {
        match self {
            Self::Count(count) => count,
            Self::Percent(0) => 0,
            Self::Percent(share) => (owned.saturating_mul(share) / 100).max(Self::ALWAYS_ALLOWED),
        }
    }
}

impl Safety {
    /// Whether anything is set that only a gate can do.
    pub fn is_tuned(&self) -> bool {
        *self != Self { enabled: self.enabled, purge: self.purge.filter(|purge| !purge), ..Self::default() }
    }

    pub fn max_deletions(&self) -> Limit {
        self.max_deletions.as_ref().map_or(Limit::Percent(30), strictly)
    }

    pub fn max_updates(&self) -> Option<Limit> {
        self.max_updates.as_ref().map(strictly)
    }

    pub fn deletion_delay_seconds(&self) -> i64 {
        self.deletion_delay_seconds.unwrap_or(120).into()
    }
}

/// A limit that cannot be read allows nothing.
pub(super) fn strictly(written: &IntOrString) -> Limit {
    Limit::parse(written).unwrap_or(Limit::Count(0))
}

impl Spec {
    pub fn safety(&self) -> &Safety {
        static DEFAULTS: std::sync::LazyLock<Safety> = std::sync::LazyLock::new(Safety::default);
        self.safety.as_deref().unwrap_or(&DEFAULTS)
    }

    pub fn has_gate(&self) -> bool {
        self.safety().enabled != Some(false) && self.registry_kind().obstacle_to_gate().is_none()
    }

    pub fn is_purging(&self) -> bool {
        self.has_gate() && self.safety().purge == Some(true)
    }

    pub fn effective_policy(&self) -> Policy {
        if self.is_purging() { Policy::Sync } else { self.policy() }
    }

    /// Whether the gate stands before it and lets nothing through.
    pub fn cannot_write(&self) -> bool {
        self.has_gate() && self.is_dry_run()
    }
}
