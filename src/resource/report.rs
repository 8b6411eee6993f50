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
    Safety,
    Tenants,
    Sharing,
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
            Self::Safety => "safety",
            Self::Tenants => "tenants",
            Self::Sharing => "sharing",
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
    pub(crate) rule: Rule,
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
    pub fn check<T>(&mut self, field: impl Display, outcome: Result<T, impl Display>) -> Option<T> {
        outcome.map_err(|fault| self.refuse(field, fault.to_string())).ok()
    }
}
