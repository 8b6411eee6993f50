//! The flags that the commands share.

use std::{path::PathBuf, time::Duration};

use clap::Args;

use crate::cli::options::Format;

#[derive(Args, Default)]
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
#[error("must be a whole number of seconds, minutes or hours, such as 90s, 5m or 1h")]
struct DurationError;

fn duration(text: &str) -> Result<Duration, DurationError> {
    let with_unit = |(unit, seconds)| Some((text.strip_suffix(unit)?, seconds));
    let (number, seconds) = [('s', 1), ('m', 60), ('h', 3600)].into_iter().find_map(with_unit).unwrap_or((text, 1));
    number.parse::<u32>().map(|number| Duration::from_secs(u64::from(number) * seconds)).map_err(|_| DurationError)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations() {
        let seconds =
            ["90", "90s", "5m", "1h", "", "m", "-1s", "1d"].map(|text| duration(text).ok().map(|d| d.as_secs()));
        assert_eq!(seconds, [Some(90), Some(90), Some(300), Some(3600), None, None, None, None]);
    }
}
