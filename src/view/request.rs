//! Reading the path and the query of a request to the Kubernetes API.

use std::time::Duration;

use kube::core::{Selector, SelectorExt};

use super::entry::{Entry, Key};
use crate::syntax::{selector_text, text::quoted};

#[derive(Debug, PartialEq, Eq)]
pub enum Path<'a> {
    Discovery,
    Objects { resource: String, namespace: Option<&'a str>, name: Option<&'a str>, subresource: Option<&'a str> },
}

impl<'a> Path<'a> {
    /// `None` for anything else, and for any path that the API server might read differently.
    pub fn parse(path: &'a str) -> Option<Self> {
        let segments: Vec<&str> = path.strip_prefix('/')?.trim_end_matches('/').split('/').collect();
        let is_plain = |segment: &&str| {
            segment.starts_with(|c: char| c.is_ascii_alphanumeric())
                && segment.chars().all(|c| c.is_ascii_alphanumeric() || "-_.:".contains(c))
        };
        if !segments.iter().all(is_plain) {
            return None;
        }
        let (api_version, rest) = match segments[..] {
            ["version" | "api" | "apis"] | ["api" | "apis", _] | ["apis", _, _] => return Some(Self::Discovery),
            ["api", version, ref rest @ ..] => (version.to_owned(), rest),
            ["apis", group, version, ref rest @ ..] => (format!("{group}/{version}"), rest),
            _ => return None,
        };
        let (namespace, rest) = match rest {
            ["namespaces", namespace, rest @ ..] if !rest.is_empty() => (Some(*namespace), rest),
            _ => (None, rest),
        };
        let (plural, rest) = rest.split_first().filter(|(_, rest)| rest.len() <= 2)?;
        let (name, subresource) = (rest.first().copied(), rest.get(1).copied());
        Some(Self::Objects { resource: format!("{api_version}/{plural}"), namespace, name, subresource })
    }
}

#[derive(Debug, Default)]
pub struct Query {
    pub watch: bool,
    /// `None` stands for both "" and "0", as the latest state serves for either.
    pub version: Option<u64>,
    /// Whether a list must be of exactly that version.
    pub exact: bool,
    pub limit: Option<usize>,
    /// The version of a paged list, and the last key of the page before.
    pub resume: Option<(u64, Key)>,
    pub bookmarks: bool,
    pub initial_events: Option<bool>,
    pub timeout: Option<Duration>,
    labels: Selector,
    /// Whether it is about the name or the namespace, whether that must equal the value, and the value.
    fields: Vec<(Field, bool, String)>,
}

/// Why a query is refused.
#[derive(Clone, Debug, thiserror::Error, PartialEq, Eq)]
pub enum QueryError {
    #[error("sendInitialEvents is for a watch only")]
    InitialEventsOnList,
    #[error("resourceVersionMatch=Exact is for a list with a resourceVersion")]
    ExactWithoutVersion,
    #[error("{name} cannot be {}", quoted(value))]
    Value { name: String, value: String },
    #[error("only metadata.name and metadata.namespace can be selected on, not {}", quoted(.0))]
    Field(String),
    #[error(transparent)]
    Labels(#[from] selector_text::SelectorError),
}

#[derive(Debug)]
enum Field {
    Name,
    Namespace,
}

impl Query {
    pub fn parse(query: &str) -> Result<Self, QueryError> {
        let mut parsed = Self::default();
        for (name, value) in form_urlencoded::parse(query.as_bytes()).filter(|(_, value)| !value.is_empty()) {
            let invalid = || QueryError::Value { name: name.to_string(), value: value.to_string() };
            let number =
                || value.parse::<u64>().map(|number| Some(number).filter(|number| *number > 0)).map_err(|_| invalid());
            let flag = !value.eq_ignore_ascii_case("false") && value != "0";
            match &*name {
                "watch" => parsed.watch = flag,
                "allowWatchBookmarks" => parsed.bookmarks = flag,
                "sendInitialEvents" => parsed.initial_events = Some(flag),
                "resourceVersion" => parsed.version = number()?,
                "resourceVersionMatch" if value == "Exact" || value == "NotOlderThan" => {
                    parsed.exact = value == "Exact";
                }
                "resourceVersionMatch" => return Err(invalid()),
                "limit" => parsed.limit = number()?.and_then(|limit| limit.try_into().ok()),
                "timeoutSeconds" => parsed.timeout = number()?.map(|seconds| Duration::from_secs(seconds.min(86400))),
                "continue" => parsed.resume = Some(parse_token(&value).ok_or_else(invalid)?),
                "labelSelector" => parsed.labels = selector_text::parse(&value)?,
                "fieldSelector" => parsed.fields = value.split(',').map(parse_field).collect::<Result<_, _>>()?,
                _ => {}
            }
        }
        if parsed.initial_events.is_some() && !parsed.watch {
            return Err(QueryError::InitialEventsOnList);
        }
        if parsed.exact && (parsed.watch || parsed.version.is_none()) {
            return Err(QueryError::ExactWithoutVersion);
        }
        Ok(parsed)
    }

    pub(super) fn within(mut self, namespace: Option<&str>) -> Self {
        self.fields.extend(namespace.map(|namespace| (Field::Namespace, true, namespace.to_owned())));
        self
    }

    pub(super) fn selects(&self, entry: &Entry) -> bool {
        let holds = |(field, equal, value): &(Field, bool, String)| match field {
            Field::Namespace => (*entry.key.0 == **value) == *equal,
            Field::Name => (*entry.key.1 == **value) == *equal,
        };
        !entry.findings.is_hidden
            && self.fields.iter().all(holds)
            && (self.labels.selects_all() || self.labels.matches(&entry.labels()))
    }
}

pub(super) fn token(version: u64, (namespace, name): &Key) -> String {
    format!("{version}/{namespace}/{name}")
}

fn parse_token(token: &str) -> Option<(u64, Key)> {
    let (version, key) = token.split_once('/')?;
    let (namespace, name) = key.split_once('/')?;
    Some((version.parse().ok()?, (namespace.into(), name.into())))
}

fn parse_field(term: &str) -> Result<(Field, bool, String), QueryError> {
    let split = |operator, equal| term.split_once(operator).map(|(field, value)| (field, equal, value.to_owned()));
    match split("!=", false).or_else(|| split("==", true)).or_else(|| split("=", true)) {
        Some(("metadata.name", equal, value)) => Ok((Field::Name, equal, value)),
        Some(("metadata.namespace", equal, value)) => Ok((Field::Namespace, equal, value)),
        _ => Err(QueryError::Field(term.into())),
    }
}
