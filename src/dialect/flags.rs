//! Every flag of each dialect, and the values that its parser takes.

use super::Dialect;
use crate::syntax::{
    pattern,
    text::{nearest, quoted},
};

/// One row of a table: name, kind and detail, separated by tabs.
#[derive(Clone, Copy, Debug)]
pub struct Flag {
    pub name: &'static str,
    kind: &'static str,
    detail: &'static str,
}

/// Why external-dns would refuse an argument.
#[derive(Clone, Debug, thiserror::Error, PartialEq, Eq)]
pub enum FlagError {
    #[error("external-dns {dialect} has no flag {}{hint}", quoted(name))]
    Unknown { dialect: Dialect, name: String, hint: String },
    #[error("{} takes no value; write {} or --no-{}", .0, .0, &.0[2..])]
    TakesNoValue(&'static str),
    #[error("{0} needs a value; write {0}=VALUE as one item")]
    NeedsValue(&'static str),
    #[error("{name} takes {expected}, not {}", quoted(value))]
    Value { name: String, expected: String, value: String },
    #[error(transparent)]
    Pattern(#[from] pattern::PatternError),
}

pub fn table(dialect: Dialect) -> impl Iterator<Item = Flag> {
    let rows = match dialect {
        Dialect::V014 => include_str!("v0.14.tsv"),
        Dialect::V022 => include_str!("v0.22.tsv"),
    };
    rows.lines().map(|row| {
        let mut cells = row.split('\t');
        let mut cell = || cells.next().unwrap_or_default();
        Flag { name: cell(), kind: cell(), detail: cell() }
    })
}

/// Splits `--name=value`.
pub fn split(argument: &str) -> (&str, Option<&str>) {
    argument.split_once('=').map_or((argument, None), |(name, value)| (name, Some(value)))
}

/// The flag that `name` sets, which for `--no-x` is the switch `--x`.
pub fn find(dialect: Dialect, name: &str) -> Result<Flag, FlagError> {
    let negated = name.strip_prefix("--no-");
    table(dialect)
        .find(|flag| flag.name == name || (flag.kind == "bool" && Some(&flag.name[2..]) == negated))
        .ok_or_else(|| {
            let hint = nearest(name, table(dialect).map(|flag| flag.name));
            FlagError::Unknown { dialect, name: name.into(), hint }
        })
}

/// The flag of this very name, given without its dashes.
pub fn named(dialect: Dialect, name: &str) -> Option<Flag> {
    table(dialect).find(|flag| flag.name[2..] == *name)
}

/// Whether the value of a flag, given without its dashes, is a credential. It must be a variable, not an argument.
pub fn holds_secret(flag: &str) -> bool {
    const ENDINGS: [&str; 8] =
        ["-password", "secret", "-token", "-apikey", "-api-key", "-aes-key", "-external-id", "-wapi-username"];
    ENDINGS.iter().any(|ending| flag.ends_with(ending))
}

/// The variable that external-dns reads in place of a flag, given without its dashes.
pub fn variable(flag: &str) -> String {
    format!("EXTERNAL_DNS_{}", flag.to_ascii_uppercase().replace('-', "_"))
}

/// The reverse of [`variable`].
pub fn of_variable(variable: &str) -> Option<String> {
    Some(variable.strip_prefix("EXTERNAL_DNS_")?.to_ascii_lowercase().replace('_', "-"))
}

impl Flag {
    /// What it allows, if it is an enum.
    pub fn values(self) -> impl Iterator<Item = &'static str> {
        self.detail.split(',').filter(move |_| self.kind.ends_with("enum")).map(|value| value.trim_matches('"'))
    }

    pub fn is_switch(&self) -> bool {
        self.kind == "bool"
    }

    pub fn is_repeatable(&self) -> bool {
        self.kind.starts_with("repeatable")
    }

    pub fn accepts(&self, value: Option<&str>) -> Result<(), FlagError> {
        let name = self.name;
        let value = match (self.kind, value) {
            ("bool", None) => return Ok(()),
            ("bool", Some(_)) => return Err(FlagError::TakesNoValue(name)),
            (_, None) => return Err(FlagError::NeedsValue(name)),
            (_, Some(value)) => value,
        };
        let expected = match (self.kind, self.detail) {
            ("int", _) if value.parse::<i32>().is_err() => "a whole number".into(),
            ("duration", _) if !is_duration(value) => "a duration with a unit, such as 30s".into(),
            ("enum" | "repeatable-enum", values) if !self.values().any(|allowed| allowed == value) => {
                format!("one of {values}")
            }
            (_, "key=value") if !value.contains('=') => "KEY=VALUE".into(),
            (_, "regexp") => return Ok(pattern::parse(value).map(drop)?),
            _ => return Ok(()),
        };
        Err(FlagError::Value { name: name.into(), expected, value: value.into() })
    }
}

/// Go's syntax with days and weeks, without signs, and with numbers too short to overflow.
fn is_duration(text: &str) -> bool {
    let mut rest = text;
    while !rest.is_empty() {
        let (number, tail) = rest.split_at(rest.find(|c: char| c.is_ascii_alphabetic()).unwrap_or(rest.len()));
        let (unit, tail) = tail.split_at(tail.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(tail.len()));
        let most = if matches!(unit, "d" | "w") { 1e3 } else { 1e5 };
        let number_fits =
            number.starts_with(|c: char| c.is_ascii_digit()) && number.parse().is_ok_and(|n: f64| n <= most);
        if !number_fits || !["ns", "us", "ms", "s", "m", "h", "d", "w"].contains(&unit) {
            return text == "0";
        }
        rest = tail;
    }
    (1..=32).contains(&text.len())
}
