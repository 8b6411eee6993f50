//! The binary. The library does all the work.

use std::process::ExitCode;

fn main() -> ExitCode {
    external_dns_operator::cli::run().unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::from(2)
    })
}
