//! How a cache stores its summaries.

use std::{collections::BTreeMap, ops::Bound, sync::Arc};

use smol_str::SmolStr;

/// Summaries by key, each with its resource version.
pub trait Items<T: 'static>: Default + Send + Sync + 'static {
    fn get(&self, key: &str) -> Option<(u64, Arc<T>)>;
    fn insert(&mut self, key: &str, version: u64, item: Arc<T>);
    fn remove(&mut self, key: &str);
    /// Those whose key begins with `prefix`.
    fn scan(&self, prefix: &str) -> impl Iterator<Item = (Arc<str>, Arc<T>)>;
    fn all(&self) -> impl Iterator<Item = &T>;
}

fn with_prefix<'a, V>(map: &'a BTreeMap<Arc<str>, V>, prefix: &str) -> impl Iterator<Item = (&'a Arc<str>, &'a V)> {
    let from = map.range::<str, _>((Bound::Included(prefix), Bound::Unbounded));
    from.take_while(move |(key, _)| key.starts_with(prefix))
}

pub type ByKey<T> = BTreeMap<Arc<str>, (u64, Arc<T>)>;

impl<T: Send + Sync + 'static> Items<T> for ByKey<T> {
    fn get(&self, key: &str) -> Option<(u64, Arc<T>)> {
        Self::get(self, key).cloned()
    }

    fn insert(&mut self, key: &str, version: u64, item: Arc<T>) {
        Self::insert(self, key.into(), (version, item));
    }

    fn remove(&mut self, key: &str) {
        Self::remove(self, key);
    }

    fn scan(&self, prefix: &str) -> impl Iterator<Item = (Arc<str>, Arc<T>)> {
        with_prefix(self, prefix).map(|(key, (_, item))| (key.clone(), item.clone()))
    }

    fn all(&self) -> impl Iterator<Item = &T> {
        self.values().map(|(_, item)| &**item)
    }
}

/// A small summary whose objects come in groups with nearly the same key.
pub trait GroupMember: Clone + Send + Sync + 'static {
    /// The start that the group shares, and the rest.
    fn split_key(key: &str) -> (&str, &str);
}

/// It takes one allocation for a group, where [`ByKey`] takes two for each item. A prefix to scan must not reach beyond
/// what a group shares.
pub struct ByGroup<T> {
    groups: BTreeMap<Arc<str>, Vec<(SmolStr, u64, T)>>,
}

impl<T> Default for ByGroup<T> {
    fn default() -> Self {
        Self { groups: BTreeMap::new() }
    }
}

impl<T: GroupMember> Items<T> for ByGroup<T> {
    fn get(&self, key: &str) -> Option<(u64, Arc<T>)> {
        let (group, rest) = T::split_key(key);
        let (_, version, item) = self.groups.get(group)?.iter().find(|(own, ..)| own == rest)?;
        Some((*version, Arc::new(item.clone())))
    }

    fn insert(&mut self, key: &str, version: u64, item: Arc<T>) {
        let (group, rest) = T::split_key(key);
        let members = self.groups.entry(group.into()).or_default();
        members.retain(|(own, ..)| own != rest);
        members.reserve_exact(1);
        members.push((rest.into(), version, Arc::unwrap_or_clone(item)));
    }

    fn remove(&mut self, key: &str) {
        let (group, rest) = T::split_key(key);
        let Some(members) = self.groups.get_mut(group) else { return };
        members.retain(|(own, ..)| own != rest);
        if members.is_empty() {
            self.groups.remove(group);
        }
    }

    fn scan(&self, prefix: &str) -> impl Iterator<Item = (Arc<str>, Arc<T>)> {
        with_prefix(&self.groups, prefix).flat_map(|(group, members)| {
            members.iter().map(move |(rest, _, item)| (format!("{group}{rest}").into(), Arc::new(item.clone())))
        })
    }

    fn all(&self) -> impl Iterator<Item = &T> {
        self.groups.values().flatten().map(|(.., item)| item)
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;

    impl GroupMember for u8 {
        fn split_key(key: &str) -> (&str, &str) {
            key.split_at(key.find('/').unwrap_or(key.len()))
        }
    }

    #[test]
    fn groups_hold_what_a_plain_map_does() {
        let keys = ["a", "a/1", "a/2", "ab/1", "b/", "b/a-rest-that-is-too-long-to-be-inline"];
        let (mut random, mut grouped, mut plain) = (fastrand::Rng::with_seed(1), ByGroup::default(), ByKey::default());
        for version in 0..2000 {
            let (key, item) = (random.choice(keys).unwrap(), Arc::new(random.u8(..)));
            if random.bool() {
                grouped.insert(key, version, item.clone());
                Items::insert(&mut plain, key, version, item);
            } else {
                grouped.remove(key);
                Items::remove(&mut plain, key);
            }
            assert_eq!(keys.map(|key| grouped.get(key)), keys.map(|key| Items::get(&plain, key)));
            assert_eq!(grouped.all().sorted().collect_vec(), plain.all().sorted().collect_vec());
            for prefix in ["", "a", "ab", "c"] {
                assert_eq!(grouped.scan(prefix).sorted().collect_vec(), plain.scan(prefix).collect_vec());
            }
        }
        keys.iter().for_each(|key| grouped.remove(key));
        assert!(grouped.groups.is_empty());
    }
}
