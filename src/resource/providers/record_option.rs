//! An option that a provider takes for one record, such as a Route 53 weight, and the values that it can read.

use itertools::Itertools;

/// The gate's own option, for a provider that lists no priority of an MX record. It holds the targets as they are
/// written, and the record's own have the priority 0.
pub const MX_TARGETS: &str = "gate/mx-targets";

#[derive(Debug)]
pub struct RecordOption {
    /// A `*` at either end stands for any text.
    name: &'static str,
    pub form: Form,
    pub is_listed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// An empty one counts as absent.
    Text,
    /// Only its presence counts.
    Switch,
    Boolean,
    /// The provider takes 0 for one that it cannot read.
    Integer,
    /// With commas, in no fixed order.
    List,
    /// Such a list of things that only one record at a time can have.
    ExclusiveList,
    /// The one zone to write to, of several that hold the name.
    Zone,
}

impl RecordOption {
    pub(super) const fn listed(name: &'static str, form: Form) -> Self {
        Self { name, form, is_listed: true }
    }

    pub(super) const fn unlisted(name: &'static str, form: Form) -> Self {
        Self { name, form, is_listed: false }
    }

    pub(super) fn matches(&self, name: &str) -> bool {
        match (self.name.strip_prefix('*'), self.name.strip_suffix('*')) {
            (Some(end), _) => name.ends_with(end),
            (_, Some(start)) => name.starts_with(start),
            _ => name == self.name,
        }
    }
}

impl Form {
    /// A value as the provider lists it. If it cannot read the value, the error is what it expects.
    pub fn read(self, value: &str) -> Result<String, &'static str> {
        match self {
            Self::Text | Self::Zone => Ok(value.into()),
            Self::Switch => Ok(String::new()),
            // The spellings of Go's ParseBool.
            Self::Boolean => match value {
                "1" | "t" | "T" | "true" | "True" | "TRUE" => Ok("true".into()),
                "0" | "f" | "F" | "false" | "False" | "FALSE" => Ok("false".into()),
                _ => Err("true or false"),
            },
            Self::Integer => value.parse::<i64>().map(|number| number.to_string()).map_err(|_| "a whole number"),
            Self::List | Self::ExclusiveList => {
                Ok(value.split(',').map(str::trim).filter(|item| !item.is_empty()).sorted().dedup().join(","))
            }
        }
    }
}
