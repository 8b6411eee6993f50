//! Text for a terminal. Names and targets are other people's, so none of it may steer the terminal.

use std::io::Write;

use super::Connection;
use crate::syntax::text::printable;

/// Progress and warnings go to standard error, which leaves standard output to the result.
pub fn tell(line: &str) {
    let _ = writeln!(std::io::stderr(), "{}", printable(line));
}

pub fn lines(lines: impl IntoIterator<Item = String>) -> String {
    lines.into_iter().map(|line| printable(line.trim_end()) + "\n").collect()
}

/// Lines with aligned columns.
pub fn table<const N: usize>(rows: &[[String; N]]) -> Vec<String> {
    // One long TXT record must not push every other row off the screen.
    const WIDEST: usize = 64;
    let widths: [usize; N] = std::array::from_fn(|column| {
        let lengths = rows.iter().map(|row| row[column].chars().count());
        lengths.filter(|length| *length <= WIDEST).max().unwrap_or_default()
    });
    let line = |row: &[String; N]| {
        let cells: Vec<_> = row.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}")).collect();
        cells.join("  ").trim_end().to_owned()
    };
    rows.iter().map(line).collect()
}

/// Such as "1 change" or "2 changes".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// How this program was called, so that a command which it suggests goes to the same cluster.
pub struct Call {
    program: String,
    flags: Vec<String>,
}

impl Call {
    pub fn new(program: &str, connection: &Connection) -> Self {
        let kubeconfig = connection.kubeconfig.as_ref().map(|path| path.display().to_string());
        let flags = [("kubeconfig", kubeconfig), ("context", connection.context.clone())].into_iter();
        let flags = flags.filter_map(|(flag, value)| Some(format!("--{flag}={}", shell_word(&value?))));
        Self { program: program.into(), flags: flags.collect() }
    }

    pub fn command(&self, words: &[&str]) -> String {
        let words = words.iter().map(|word| shell_word(word)).chain(self.flags.iter().cloned());
        [self.program.clone()].into_iter().chain(words).collect::<Vec<_>>().join(" ")
    }
}

fn shell_word(text: &str) -> String {
    // Only a NUL could fail, and `printable` replaces that before anything is shown.
    shlex::Quoter::new().allow_nul(true).quote(text).unwrap_or_default().into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_steers_the_terminal() {
        assert_eq!(printable("a\u{1b}[2J\r\nb\u{9b}\u{202e}é"), "a\u{fffd}[2J\u{fffd} b\u{fffd}\u{fffd}é");
    }

    #[test]
    fn a_suggested_command_goes_to_the_same_cluster() {
        let connection = Connection { kubeconfig: Some("/home/o'neil/k 1".into()), context: Some("prod".into()) };
        assert_eq!(
            Call::new("kubectl externaldns", &connection).command(&["plan", "public"]),
            r#"kubectl externaldns plan public --kubeconfig="/home/o'neil/k 1" --context=prod"#
        );
    }
}
