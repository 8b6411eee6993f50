//! Why the sources no longer ask for a record as it is.

use super::{Inputs, origins::Origins, wanted::Objects};
use crate::{
    gate::model::{Action, Cause, Change, Endpoint},
    names::{Presence, Reader, Request, Subject, namespace_of},
    resource::{NameReason, sources::SourceType},
};

pub(super) struct Causes<'a> {
    inputs: Inputs<'a>,
    objects: &'a Objects,
    origins: &'a Origins,
    before_deletions: Vec<Option<Reader>>,
    before_updates: Vec<Option<Reader>>,
}

impl<'a> Causes<'a> {
    pub fn new(inputs: Inputs<'a>, origins: &'a Origins) -> Self {
        let [before_deletions, before_updates] = origins.earlier_readers();
        Self { inputs, objects: &inputs.wanted.objects, origins, before_deletions, before_updates }
    }

    /// The namespace of the object that last asked for the change's record.
    pub fn namespace<'c>(&'c self, change: &'c Change) -> Option<&'c str> {
        namespace_of(self.origins.asker(change.before.first()?)?)
    }

    /// `was_edit` is whether an earlier plan has put the change down to an edit of the resource.
    pub fn of(&self, change: &Change, was_edit: bool) -> Cause {
        let Some(old) = change.before.first().filter(|_| change.changes_targets()) else { return Cause::Sources };
        let (name, source, is_deletion) = (old.name(), self.origins.asker(old), change.action() == Action::Delete);
        let earlier = if is_deletion { &self.before_deletions } else { &self.before_updates };
        let is_after_edit = was_edit || !earlier.is_empty();
        let update = if change.turns_private() { Cause::TurnedPrivate } else { Cause::Sources };
        if !is_deletion && !is_after_edit && change.after.iter().all(|new| new.source() == source) {
            return update;
        }
        if self.is_forbidden(old, source) {
            return Cause::NotAllowed;
        }
        let presence = source.map_or(Presence::Unseen, |source| self.objects.inventory.find(source));
        let cause = match &presence {
            Presence::NamespaceUnread => {
                let exists = self.namespace(change).and_then(|own| self.inputs.orders.namespaces.get(own));
                return if exists == Some(&false) { Cause::NamespaceDeleted } else { Cause::NamespaceLeft };
            }
            Presence::Unseen if is_after_edit => return Cause::ResourceEdited,
            // The records of Pods do not name them.
            Presence::Unseen if source.is_none() && self.reads(SourceType::Pod) => Cause::MembersGone,
            Presence::Unseen => Cause::Sources,
            Presence::Absent if source.and_then(namespace_of).is_none() => Cause::MembersGone,
            Presence::Absent => Cause::ObjectDeleted,
            Presence::Found { source, kind, object } => {
                let subject = Subject { source: *source, kind, object };
                if was_edit || earlier.iter().any(|reader| self.was_published(change, &subject, reader.as_ref())) {
                    return Cause::ResourceEdited;
                }
                match self.objects.reader.request(&subject, &name) {
                    Request::Filtered => Cause::Filtered,
                    Request::Withdrawn => Cause::HostRemoved,
                    Request::OfMembers => Cause::MembersGone,
                    Request::Stands | Request::WithoutAddress if self.is_asked(&name) => Cause::Sources,
                    Request::Stands | Request::WithoutAddress => Cause::AddressLost,
                }
            }
        };
        match cause {
            _ if !is_deletion => update,
            _ if !self.is_asked(&name) && self.is_awaited(&name, source) => Cause::AddressLost,
            cause => cause,
        }
    }

    fn reads(&self, source: SourceType) -> bool {
        self.objects.reader.kinds().iter().any(|(own, _)| *own == source)
    }

    fn is_asked(&self, name: &str) -> bool {
        self.inputs.wanted.named(name).iter().any(|ask| ask.fault.is_none())
    }

    /// Whether any object asks for the name and has no address. Under tenants, a stranger's cannot hold a name.
    fn is_awaited(&self, name: &str, source: Option<&str>) -> bool {
        let mut namespaces = self.objects.without_address.get(name).into_iter().flatten();
        namespaces.any(|own| self.inputs.config.tenancy.is_none() || own.as_deref() == source.and_then(namespace_of))
    }

    fn is_forbidden(&self, old: &Endpoint, source: Option<&str>) -> bool {
        self.inputs.wanted.named(&old.name()).iter().any(|ask| {
            ask.fault.as_ref().is_some_and(|fault| fault.0 == NameReason::NotAllowed)
                && ask.record.has_key_of(old)
                && ask.record.source() == source
        })
    }

    /// Whether the object, as it is now, would have kept its record under earlier settings. In doubt, it would.
    fn was_published(&self, change: &Change, subject: &Subject<'_>, earlier: Option<&Reader>) -> bool {
        let (Some(earlier), mut object) = (earlier, subject.object.clone()) else { return true };
        earlier.resolve_aliases(&mut object);
        let subject = Subject { object: &object, ..*subject };
        let is_old = |value: &String| change.before.iter().any(|old| old.values().contains(value));
        let mut new_values = change.after.iter().flat_map(Endpoint::values).filter(|value| !is_old(value));
        matches!(earlier.request(&subject, &change.name()), Request::Stands | Request::OfMembers)
            && !(earlier.has_flags_of(&self.objects.reader) && new_values.any(|new| earlier.has_target(&subject, &new)))
    }
}
