//! What the rules find.

use std::fmt::{self, Display};

/// The family of a refusal. It labels metrics, so the set is closed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rule {
    #[default]
    Schema,
    Name,
    Provider,
    Domains,
    Source,
    Template,
    Namespaces,
    Ceiling,
    Registry,
    ExtraArgs,
    Workload,
    /// A setting that would have no effect. It is refused when written, but does not stop a stored resource.
    Ignored,
    Ownership,
    Guarded,
}

impl Rule {
    pub fn label(self) -> &'static str {
        match self {
            Self::Schema => "schema",
            Self::Name => "name",
            Self::Provider => "provider",
            Self::Domains => "domains",
            Self::Source => "source",
            Self::Template => "template",
            Self::Namespaces => "namespaces",
            Self::Ceiling => "ceiling",
            Self::Registry => "registry",
            Self::ExtraArgs => "extra_args",
            Self::Workload => "workload",
            Self::Ignored => "ignored",
            Self::Ownership => "ownership",
            Self::Guarded => "guarded",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    pub rule: Rule,
    pub field: String,
    /// What is wrong, then the fix.
    pub message: String,
}

impl Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.field, self.message)
    }
}

#[derive(Debug, Default)]
pub struct Report {
    pub errors: Vec<Problem>,
    pub warnings: Vec<Problem>,
    /// The family of the rules now running.
    pub(super) rule: Rule,
}

impl Report {
    pub fn refuse(&mut self, field: impl Display, message: impl Into<String>) {
        self.refuse_as(self.rule, field, message);
    }

    pub fn refuse_as(&mut self, rule: Rule, field: impl Display, message: impl Into<String>) {
        self.errors.push(Problem { rule, field: field.to_string(), message: message.into() });
    }

    pub fn warn(&mut self, field: impl Display, message: impl Into<String>) {
        self.warnings.push(Problem { rule: self.rule, field: field.to_string(), message: message.into() });
    }

    /// Refuses `field` if `outcome` is an error.
    pub fn check<T>(&mut self, field: impl Display, outcome: Result<T, String>) -> Option<T> {
        outcome.map_err(|message| self.refuse(field, message)).ok()
    }
}

/// User text for a message: quoted, on one line, and short.
pub(crate) fn quoted(text: &str) -> String {
    const LONGEST: usize = 80;
    let shown: String = text.chars().take(LONGEST).map(|c| if c.is_control() { '\u{fffd}' } else { c }).collect();
    if text.chars().nth(LONGEST).is_some() { format!("\"{shown}...\"") } else { format!("\"{shown}\"") }
}

/// A list for a message, cut short when it is long.
pub(crate) fn listed<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    const MOST: usize = 10;
    let mut items = items.into_iter();
    let shown = items.by_ref().take(MOST).map(|item| item.to_string()).collect::<Vec<_>>().join(", ");
    match items.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

/// Says that `word` is none of the `allowed`, with the nearest of them.
pub(crate) fn not_one_of(word: &str, allowed: &[&str]) -> String {
    format!("{} is not one of {}{}", quoted(word), allowed.join(", "), nearest(word, allowed.iter().copied()))
}

/// "; did you mean X?" when a candidate is close to `word`, or else nothing.
pub(crate) fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    let word: String = word.chars().take(80).flat_map(char::to_lowercase).collect();
    candidates
        .into_iter()
        .map(|candidate| (strsim::osa_distance(&word, &candidate.to_lowercase()), candidate))
        .min()
        .filter(|(distance, candidate)| *distance <= (candidate.len() / 3).max(2))
        .map(|(_, candidate)| format!("; did you mean {candidate}?"))
        .unwrap_or_default()
}
