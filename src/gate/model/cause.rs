//! Why a change is made.

use serde::{Deserialize, Serialize};

use super::Action;

#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize, PartialEq, Eq)]
pub enum Cause {
    /// The sources ask for something else than before, and no more is known.
    #[default]
    Sources,
    ObjectDeleted,
    NamespaceDeleted,
    HostRemoved,
    AddressLost,
    Filtered,
    MembersGone,
    TurnedPrivate,
    ResourceEdited,
    NamespaceLeft,
    NotAllowed,
    Drift,
    Undo,
    Purge,
    Handover,
    Ownership,
    Order,
    Rename,
    Clean,
    Restore,
    Sharing,
    Drain,
    Eviction,
}

impl Cause {
    #[allow(clippy::trivially_copy_pass_by_ref, reason = "serde passes a reference")]
    pub(super) fn is_default(&self) -> bool {
        *self == Self::default()
    }

    /// Whether a pin asks for it.
    pub fn is_pinned(self) -> bool {
        matches!(self, Self::Undo | Self::Restore)
    }

    /// Whether it only follows from settings or from other records, so that it is never undone on its own.
    pub fn is_derived(self) -> bool {
        matches!(self, Self::Ownership | Self::Rename | Self::Sharing | Self::Drain)
    }

    pub(super) fn words(self, action: Action) -> &'static str {
        match self {
            Self::Sources => match action {
                Action::Create => "an object asks for it",
                Action::Update | Action::Adopt | Action::Release => "its object asks for other values",
                Action::Delete => "nothing asks for it any more",
            },
            Self::ObjectDeleted => "the object was deleted",
            Self::NamespaceDeleted => "its namespace was deleted",
            Self::HostRemoved => "the host was removed from the object",
            Self::AddressLost => "the object lost its address",
            Self::Filtered => "a filter now hides the object",
            Self::MembersGone => "its nodes or pods have gone",
            Self::TurnedPrivate => "its addresses turn from public to private",
            Self::ResourceEdited => "the ExternalDNS or its operand changed, and the object did not",
            Self::NamespaceLeft => "its namespace is no longer chosen",
            Self::NotAllowed => "spec.tenants no longer allows it",
            Self::Drift => "someone else changed the record",
            Self::Undo => "an undo asks for it",
            Self::Purge => "the resource is purging",
            Self::Handover => "the name passes to another namespace",
            Self::Ownership => "only its ownership record is written",
            Self::Order => "an order moves its ownership",
            Self::Rename => "spec.registry has changed",
            Self::Clean => "a clean-up removes it",
            Self::Restore => "a restore asks for it",
            Self::Sharing => "the name is shared",
            Self::Drain => "spec.sharing.drain has changed",
            Self::Eviction if action == Action::Delete => "the member is evicted",
            Self::Eviction => "the member's eviction ends",
        }
    }
}
