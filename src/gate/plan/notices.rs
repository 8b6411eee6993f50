//! Which objects are yet to be told of a problem, or of its end. Each is told once, until the state changes.

use std::collections::{BTreeMap, HashMap, HashSet};

use crate::{
    gate::model::{Millis, SECOND},
    names::namespace_of,
    resource::{NameReason, NameState},
    syntax::text::printable,
};

const SHARED: &str = "NameShared";
const IGNORED: &str = "SettingIgnored";
const PUBLISHED: &str = "Published";
/// The time that another resource gets to report a name, and a controller to give its object an address.
const RIVALS_TIME: Millis = 10 * SECOND;
const CONTROLLERS_TIME: Millis = 20 * SECOND;

/// One Event, for one or more names of an object.
#[derive(Debug, PartialEq, Eq)]
pub struct Notice {
    pub source: String,
    pub reason: String,
    /// Each with its message.
    pub names: Vec<(String, String)>,
    /// Whether it is void for a name that another resource publishes.
    pub may_be_for_another: bool,
}

impl Notice {
    pub fn is_warning(&self) -> bool {
        self.reason != PUBLISHED
    }

    pub fn note(&self) -> Option<String> {
        let ((name, message), alike) = self.names.split_first()?;
        let more = if alike.is_empty() { String::new() } else { format!(" (and {} more of its names)", alike.len()) };
        let name = if name.is_empty() { "its name" } else { name };
        Some(printable(&format!("{}{more}: {message}", &name[..name.floor_char_boundary(300)])))
    }
}

/// A source, a name and a reason.
type Topic = (String, String, String);

struct Due {
    message: String,
    at: Millis,
    may_be_for_another: bool,
}

#[derive(Default)]
pub struct Notices {
    told: HashSet<Topic>,
    /// By namespace.
    due: BTreeMap<String, BTreeMap<Topic, Due>>,
    /// The namespace that was served last.
    last_served: String,
}

impl Notices {
    fn topic(state: &NameState, now: Millis) -> Option<(Topic, Due)> {
        let (reason, message) = match state {
            _ if state.is_problem() || (state.is_uncollected() && !state.is_quiet) => {
                (format!("{:?}", state.reason), state.message.as_str())
            }
            NameState { warning: Some(warning), .. } => (IGNORED.into(), warning.as_str()),
            NameState { shared: true, .. } => {
                (SHARED.into(), "another namespace asks for it too, so its addresses may be mixed in; keep it in one")
            }
            _ => return None,
        };
        let (lacks_address, may_be_for_another) =
            (state.reason == NameReason::NoTarget, state.reason.may_be_for_another());
        let wait = if lacks_address { CONTROLLERS_TIME } else { RIVALS_TIME * Millis::from(may_be_for_another) };
        let due = Due { message: message.into(), at: now + wait, may_be_for_another };
        Some(((state.source.clone()?, state.name.clone(), reason), due))
    }

    /// For the states that an earlier gate stored.
    pub fn assume_told<'a>(&mut self, states: impl Iterator<Item = &'a NameState>) {
        self.told.extend(states.filter_map(|state| Self::topic(state, 0)).map(|(topic, _)| topic));
    }

    pub fn update(&mut self, states: &[NameState], now: Millis) {
        let mut topics: BTreeMap<Topic, Due> = states.iter().filter_map(|state| Self::topic(state, now)).collect();
        let mut earlier: BTreeMap<Topic, Due> = std::mem::take(&mut self.due).into_values().flatten().collect();
        let ends = earlier.keys().filter(|topic| topic.2 == PUBLISHED).cloned();
        let gone: Vec<Topic> =
            self.told.iter().filter(|topic| !topics.contains_key(topic)).cloned().chain(ends).collect();
        let mut of_source: HashMap<&str, Vec<&NameState>> =
            gone.iter().map(|topic| (topic.0.as_str(), Vec::new())).collect();
        for state in states.iter().filter(|_| !gone.is_empty()) {
            state
                .source
                .as_deref()
                .and_then(|source| of_source.get_mut(source))
                .into_iter()
                .for_each(|own| own.push(state));
        }
        for topic @ (source, name, reason) in &gone {
            let states = &of_source[source.as_str()];
            // A new try has not changed the state yet.
            if states.iter().any(|state| state.reason == NameReason::Pending) {
                continue;
            }
            self.told.remove(topic);
            // A name that was mistyped is now another one.
            let is_mended = !states.iter().any(|state| state.is_problem() || state.name == *name);
            let published = states.iter().find(|state| state.published && (is_mended || state.name == *name));
            if let Some(state) = published.filter(|_| ![SHARED, IGNORED].contains(&reason.as_str())) {
                let due = Due { message: "it is published now".into(), at: now, may_be_for_another: false };
                topics.insert((source.clone(), state.name.clone(), PUBLISHED.into()), due);
            }
        }
        for (topic, due) in topics.into_iter().filter(|(topic, _)| !self.told.contains(topic)) {
            let at = earlier.remove(&topic).map_or(due.at, |earlier| earlier.at);
            if let Some(namespace) = namespace_of(&topic.0) {
                self.due.entry(namespace.into()).or_default().insert(topic, Due { at, ..due });
            }
        }
    }

    /// When the first is due.
    pub fn next_at(&self) -> Option<Millis> {
        self.due.values().flat_map(BTreeMap::values).map(|due| due.at).min()
    }

    /// The namespaces take turns, so that one team's thousand mistakes do not delay the news of another's one.
    pub fn take(&mut self, now: Millis) -> Option<Notice> {
        let ripe = |topics: &BTreeMap<Topic, Due>| {
            topics.iter().find(|(_, due)| due.at <= now).map(|(topic, _)| topic.clone())
        };
        let (later, earlier): (Vec<_>, Vec<_>) = self.due.iter().partition(|(name, _)| **name > self.last_served);
        let (namespace, (source, _, reason)) =
            later.into_iter().chain(earlier).find_map(|(name, topics)| Some((name.clone(), ripe(topics)?)))?;
        let is_alike = |topic: &Topic, due: &mut Due| (&topic.0, &topic.2) == (&source, &reason) && due.at <= now;
        let alike: Vec<(Topic, Due)> = self.due.get_mut(&namespace)?.extract_if(.., is_alike).collect();
        self.last_served = namespace;
        self.told.extend(alike.iter().map(|(topic, _)| topic.clone()).filter(|topic| topic.2 != PUBLISHED));
        let may_be_for_another = alike.iter().any(|(_, due)| due.may_be_for_another);
        let names = alike.into_iter().map(|(topic, due)| (topic.1, due.message)).collect();
        Some(Notice { source, reason, names, may_be_for_another })
    }
}
