//! Finding the cause of a crash in a log, without carrying a secret into the status.

use serde_json::Value;

const HIDDEN: &str = "[redacted]";
/// Hiding a shorter value would garble the line, and show the value by its gaps.
const SHORTEST_SECRET: usize = 4;
const LONGEST_LINE: usize = 600;

pub(super) fn has_cause(log: &str) -> bool {
    ["level=fatal", r#""level":"fatal""#, "panic: ", "error: "].iter().any(|mark| log.contains(mark))
}

/// The log's last fatal line, or else its last line, less the `secrets` and any part of a file among them.
pub(super) fn crash_cause<'a>(log: &str, secrets: impl Iterator<Item = &'a [u8]>) -> String {
    let lines = || log.lines().rev().map(str::trim).filter(|line| !line.is_empty());
    let is_fatal = |line: &&str| has_cause(line);
    let line = lines().find(is_fatal).or_else(|| lines().next()).unwrap_or_default();
    let mut message = message_of(line);
    // The start-up line prints the whole configuration, and the kubelet may have cut it inside a secret.
    if message.starts_with("config: ") || (!is_fatal(&line) && log.len() >= 2000 && log.trim_start().starts_with(line))
    {
        return "it logged no cause".into();
    }

    let mut pieces = Vec::new();
    for secret in secrets {
        split(&String::from_utf8_lossy(secret), &mut pieces);
    }
    pieces.sort_by_key(|piece| std::cmp::Reverse(piece.len()));
    for piece in pieces.iter().filter(|piece| piece.len() >= SHORTEST_SECRET) {
        let escaped = Value::from(piece.as_str()).to_string();
        let in_url: String = form_urlencoded::byte_serialize(piece.as_bytes()).collect();
        for spelling in [piece, &escaped[1..escaped.len() - 1], &in_url] {
            message = message.replace(spelling, HIDDEN);
        }
    }
    let words = message.split_whitespace().map(|word| match word.split_once("://").zip(word.rsplit_once('@')) {
        Some(((scheme, _), (_, host))) => format!("{scheme}://{HIDDEN}@{host}"),
        None => word.to_owned(),
    });
    words.collect::<Vec<_>>().join(" ").chars().take(LONGEST_LINE).collect()
}

/// The message of a logrus line, in its text or its JSON form. The rest holds a time, which would never repeat.
fn message_of(line: &str) -> String {
    let from_json = || serde_json::from_str::<Value>(line).ok()?["msg"].as_str().map(str::to_owned);
    let from_text = || {
        let (_, quoted) = line.split_once(" msg=")?;
        let first = serde_json::Deserializer::from_str(quoted).into_iter::<String>().next()?;
        Some(first.unwrap_or_else(|_| quoted.to_owned()))
    };
    from_json().or_else(from_text).unwrap_or_else(|| line.to_owned())
}

/// A value, and the values inside it if it is a JSON, INI or PEM file.
fn split(secret: &str, pieces: &mut Vec<String>) {
    fn leaves(value: &Value, pieces: &mut Vec<String>) {
        match value {
            Value::String(text) => pieces.extend(text.lines().map(str::to_owned)),
            Value::Array(items) => items.iter().for_each(|item| leaves(item, pieces)),
            Value::Object(fields) => fields.values().for_each(|field| leaves(field, pieces)),
            _ => {}
        }
    }
    leaves(&serde_json::from_str(secret).unwrap_or_default(), pieces);
    for line in secret.lines() {
        pieces.push(line.trim().to_owned());
        pieces.extend(line.split_once('=').map(|(_, value)| value.trim().to_owned()));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(log: &str, secrets: &[&str]) -> String {
        crash_cause(log, secrets.iter().map(|secret| secret.as_bytes()))
    }

    #[test]
    fn the_fatal_message_is_found_in_both_log_formats() {
        let text = "time=\"1\" level=info msg=up\ntime=\"2\" level=fatal msg=\"bad \\\"key\\\"\"\nexit\n";
        assert_eq!(words(text, &[]), r#"bad "key""#);
        assert_eq!(words(r#"{"level":"fatal","msg":"refused","time":"2"}"#, &[]), "refused");
    }

    #[test]
    fn secrets_are_taken_out_in_every_spelling() {
        let secrets = ["p@ss \"word\"", r#"{"a":{"key":"inner-value"}}"#, "[default]\nid = AKIDEXAMPLE\n"];
        let log =
            r#"a p@ss "word" b p@ss \"word\" c p%40ss+%22word%22 d inner-value e AKIDEXAMPLE f http://u:pw@proxy:1"#;
        let expected = "a [redacted] b [redacted] c [redacted] d [redacted] e [redacted] f http://[redacted]@proxy:1";
        assert_eq!(words(log, &secrets), expected);
    }

    #[test]
    fn the_configuration_line_is_never_shown() {
        assert_eq!(words("time=\"1\" level=info msg=\"config: {Password:x}\"", &[]), "it logged no cause");
    }
}
