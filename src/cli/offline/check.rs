//! `check`: a report on each resource, as text or JSON.

use std::process::ExitCode;

use clap::Args;
use serde_json::json;

use super::Input;
use crate::cli::options::Format;

#[derive(Args)]
pub struct Options {
    #[command(flatten)]
    input: Input,
    /// The form of the report: text or json
    #[arg(long, short, default_value = "text")]
    output: Format,
}

pub fn run(options: &Options) -> anyhow::Result<ExitCode> {
    let outcome = options.input.check()?;
    let (resources, errors, warnings) = (outcome.resources, outcome.count("error"), outcome.count("warning"));
    crate::cli::print(&match options.output {
        Format::Text => format!("{}resources: {resources}, errors: {errors}, warnings: {warnings}\n", outcome.text()),
        Format::Json => {
            format!(
                "{:#}\n",
                json!({"resources": resources, "errors": errors, "warnings": warnings, "problems": outcome.findings})
            )
        }
    })?;
    Ok(outcome.exit_code())
}
