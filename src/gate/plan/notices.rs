//! Which objects are yet to be told of a problem. Each is told once, until the state changes.

use std::collections::{BTreeMap, HashSet};

use crate::{
    names::namespace_of,
    resource::{NameReason, NameState},
    syntax::text::printable,
};

const SHARED: &str = "NameShared";
const IGNORED: &str = "SettingIgnored";

/// One Event.
#[derive(Debug, PartialEq, Eq)]
pub struct Notice {
    pub source: String,
    pub reason: String,
    pub note: String,
}

/// A source, a name and a reason.
type Topic = (String, String, String);

#[derive(Default)]
pub struct Notices {
    told: HashSet<Topic>,
    /// With the message, by namespace.
    due: BTreeMap<String, BTreeMap<Topic, String>>,
    /// The namespace that was served last.
    last_served: String,
}

impl Notices {
    fn topic(state: &NameState) -> Option<(Topic, String)> {
        let (reason, message) = match state {
            _ if state.is_problem() => (format!("{:?}", state.reason), state.message.as_str()),
            NameState { warning: Some(warning), .. } => (IGNORED.into(), warning.as_str()),
            NameState { shared: true, .. } => {
                (SHARED.into(), "another namespace asks for it too, so its addresses may be mixed in; keep it in one")
            }
            _ => return None,
        };
        Some(((state.source.clone()?, state.name.clone(), reason), message.into()))
    }

    /// For the states that an earlier gate stored.
    pub fn assume_told<'a>(&mut self, states: impl Iterator<Item = &'a NameState>) {
        self.told.extend(states.filter_map(Self::topic).map(|(topic, _)| topic));
    }

    pub fn update(&mut self, states: &[NameState]) {
        let topics: BTreeMap<Topic, String> = states.iter().filter_map(Self::topic).collect();
        // A new try has not changed the state yet.
        let pending = states.iter().filter(|state| state.reason == NameReason::Pending);
        let pending: HashSet<&str> = pending.map(|state| state.name.as_str()).collect();
        self.told.retain(|topic| topics.contains_key(topic) || pending.contains(topic.1.as_str()));
        self.due.clear();
        for (topic, message) in topics.into_iter().filter(|(topic, _)| !self.told.contains(topic)) {
            if let Some(namespace) = namespace_of(&topic.0) {
                self.due.entry(namespace.into()).or_default().insert(topic, message);
            }
        }
    }

    /// The namespaces take turns, so that one team's thousand mistakes do not delay the news of another's one.
    pub fn take(&mut self) -> Option<Notice> {
        self.due.retain(|_, topics| !topics.is_empty());
        self.last_served = self.due.keys().find(|name| **name > self.last_served).or(self.due.keys().next())?.clone();
        let topics = self.due.get_mut(&self.last_served)?;
        let (first, message) = topics.pop_first()?;
        let alike: Vec<_> = topics.extract_if(.., |topic, _| (&topic.0, &topic.2) == (&first.0, &first.2)).collect();
        let more = if alike.is_empty() { String::new() } else { format!(" (and {} more of its names)", alike.len()) };
        let name = if first.1.is_empty() { "its name" } else { &first.1 };
        let note = printable(&format!("{}{more}: {message}", &name[..name.floor_char_boundary(300)]));
        let notice = Notice { source: first.0.clone(), reason: first.2.clone(), note };
        self.told.extend(alike.into_iter().map(|(topic, _)| topic).chain([first]));
        Some(notice)
    }
}
