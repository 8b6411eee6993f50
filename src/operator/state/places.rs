//! Which shared bindings each resource has a place in, so that no reconcile searches them all.

use std::{collections::BTreeSet, sync::Arc};

use parking_lot::RwLock;

use crate::decide::observed::Binding;

/// A resource's name, and the key of a shared binding.
type Place = (Box<str>, Arc<str>);

#[derive(Default)]
pub struct Places(RwLock<BTreeSet<Place>>);

impl Places {
    pub fn of(&self, resource: &str) -> Vec<Arc<str>> {
        let places = self.0.read();
        let own = places.range((resource.into(), Arc::default())..).take_while(|(name, _)| **name == *resource);
        own.map(|(_, key)| key.clone()).collect()
    }

    /// Takes in a change of a binding, and returns the resources whose place it changes.
    pub(super) fn update<'a>(&self, key: &str, old: Option<&'a Binding>, new: Option<&'a Binding>) -> Vec<&'a str> {
        let members = |binding: Option<&'a Binding>| binding.into_iter().flat_map(|shared| &shared.members);
        let all: BTreeSet<&str> = members(old).chain(members(new)).map(|member| &**member).collect();
        let (mut places, mut changed) = (self.0.write(), Vec::new());
        for member in all {
            let [before, after] = [old, new].map(|shared| shared.filter(|shared| shared.has_member(member)));
            if before.zip(after).is_some_and(|(before, after)| before.has_same_share(after, member)) {
                continue;
            }
            let place = (member.into(), key.into());
            if after.is_some() {
                places.insert(place)
            } else {
                places.remove(&place)
            };
            changed.push(member);
        }
        changed
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shared(uid: &str, members: &[&str]) -> Binding {
        Binding { uid: uid.into(), members: members.iter().copied().map(Box::from).collect(), ..Binding::default() }
    }

    #[test]
    fn it_follows_the_members_and_names_only_those_whose_place_changed() {
        let places = Places::default();
        let [first, second, replaced] = [shared("1", &["a", "ab"]), shared("1", &["ab", "c"]), shared("2", &["ab"])];
        assert_eq!(places.update("x", None, Some(&first)), ["a", "ab"]);
        assert_eq!(places.update("y", None, Some(&first)), ["a", "ab"]);
        assert_eq!(places.update("x", Some(&first), Some(&second)), ["a", "c"]);
        assert_eq!(["a", "ab", "b", "c"].map(|name| places.of(name).join(" ")), ["y", "x y", "", "x"]);
        assert_eq!(places.update("x", Some(&second), Some(&replaced)), ["ab", "c"]);
        assert_eq!(places.update("y", Some(&first), None), ["a", "ab"]);
        assert_eq!(["a", "ab", "c"].map(|name| places.of(name).join(" ")), ["", "x", ""]);
    }
}
