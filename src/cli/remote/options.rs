//! The flags that the commands share.

use std::{path::PathBuf, time::Duration};

use clap::Args;
use k8s_openapi::jiff::Timestamp;

use crate::{
    cli::options::Format,
    names::plain,
    syntax::{names, text::quoted},
};

#[derive(Args, Clone, Default)]
pub struct Connection {
    /// The kubeconfig file, if not the one that kubectl would use
    #[arg(long, value_name = "FILE", global = true)]
    pub kubeconfig: Option<PathBuf>,
    /// The context of the kubeconfig, if not its current one
    #[arg(long, value_name = "NAME", global = true)]
    pub context: Option<String>,
}

#[derive(Args)]
pub struct Common {
    #[command(flatten)]
    pub connection: Connection,
    /// The form of the result: text or json
    #[arg(long, short, default_value = "text")]
    pub output: Format,
}

#[derive(Args)]
pub struct Patience {
    /// How long to wait for the gate, such as 90s or 5m
    #[arg(long, default_value = "3m", value_name = "TIME", value_parser = duration)]
    pub timeout: Duration,
}

#[derive(Debug, thiserror::Error)]
pub(super) enum ValueError {
    #[error("{} holds no host name; give one such as shop.example.com", quoted(.0))]
    Host(String),
    #[error("{} is neither a name nor *. before one", quoted(.0))]
    Pattern(String),
    #[error("must be a time such as 2026-01-02T09:04:05Z, or an age such as 10m")]
    Time,
    #[error("it lies in the future; check the time and its zone")]
    Future,
}

/// A name or a URL. An invalid name passes, since that may be the very thing to explain.
pub(super) fn host(text: &str) -> Result<String, ValueError> {
    let rest = text.split_once("://").map_or(text, |(_, rest)| rest);
    let authority = rest.split(['/', '?', '#']).next().and_then(|authority| authority.rsplit('@').next());
    let host = authority.and_then(|authority| authority.split(':').next()).map(plain);
    host.filter(|host| !host.is_empty() && host.len() <= 1024).ok_or_else(|| ValueError::Host(text.into()))
}

/// As in `safety.protect`.
pub(super) fn pattern(text: &str) -> Result<String, ValueError> {
    let name = plain(text);
    let rest = name.strip_prefix("*.").unwrap_or(&name);
    let is_sound =
        |label: &str| !label.is_empty() && label.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
    rest.split('.').all(is_sound).then_some(name).ok_or_else(|| ValueError::Pattern(text.into()))
}

pub(super) fn namespace(text: &str) -> Result<String, names::NameError> {
    let name = text.trim().to_lowercase();
    names::namespace(&name).map(|()| name)
}

/// In Unix milliseconds.
pub(super) fn moment(text: &str) -> Result<i64, ValueError> {
    let (text, now) = (text.trim(), Timestamp::now());
    // A bare number may as well be a year or a Unix time.
    let age = duration(text).ok().filter(|_| text.ends_with(char::is_alphabetic));
    let time = age.map_or_else(|| text.parse(), |age| now.checked_sub(age)).map_err(|_| ValueError::Time)?;
    if time > now { Err(ValueError::Future) } else { Ok(time.as_millisecond()) }
}

#[derive(Debug, thiserror::Error)]
#[error("must be a whole number of seconds, minutes or hours, such as 90s, 5m or 1h")]
struct DurationError;

fn duration(text: &str) -> Result<Duration, DurationError> {
    let with_unit = |(unit, seconds)| Some((text.strip_suffix(unit)?, seconds));
    let (number, seconds) =
        [('s', 1), ('m', 60), ('h', 3600), ('d', 86_400)].into_iter().find_map(with_unit).unwrap_or((text, 1));
    number.parse::<u32>().map(|number| Duration::from_secs(u64::from(number) * seconds)).map_err(|_| DurationError)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations() {
        let seconds =
            ["90", "90s", "5m", "1h", "", "m", "-1s", "1d"].map(|text| duration(text).ok().map(|d| d.as_secs()));
        assert_eq!(seconds, [Some(90), Some(90), Some(300), Some(3600), None, None, None, Some(86_400)]);
    }
}
