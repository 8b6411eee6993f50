//! What Go's lexer refuses inside a template's actions, and gotmpl lets through.

use crate::api::report::quoted;

const SEPARATORS: [char; 5] = ['|', ')', ',', ':', '}'];

/// Checks a template that gotmpl has parsed.
pub(super) fn check(mut text: &str) -> Result<(), String> {
    let (mut blocks, mut words) = (Vec::new(), Vec::new());
    while let Some((_, action)) = text.split_once("{{") {
        let action =
            action.strip_prefix('-').filter(|rest| rest.starts_with(is_space)).map_or(action, |rest| &rest[1..]);
        text = match action.strip_prefix("/*") {
            Some(comment) => after_comment(comment)?,
            None => after_action(action, &mut words)?,
        };
        match words[..] {
            ["define", ..] if !blocks.is_empty() => return Err("define belongs outside every other block".into()),
            [keyword @ ("if" | "with" | "range" | "define" | "block"), ..] => blocks.push(keyword),
            ["else", ..] if matches!(blocks.last(), Some(&("define" | "block"))) => {
                return Err("an else has no if, with or range before it".into());
            }
            ["else", keyword, ..] if blocks.last() != Some(&keyword) => {
                return Err(format!("else {keyword} can only follow {keyword}"));
            }
            ["end"] => blocks.truncate(blocks.len().saturating_sub(1)),
            _ => {}
        }
        let commas = words.iter().filter(|word| **word == ",").count();
        if commas > usize::from(matches!(words[..], ["range", _, ",", second, ..] if second.starts_with('$'))) {
            return Err("only range takes a comma, between its two variables".into());
        }
        words.clear();
    }
    Ok(())
}

fn is_space(c: char) -> bool {
    " \t\r\n".contains(c)
}

fn closing(text: &str) -> Option<&str> {
    text.strip_prefix("}}").or_else(|| text.strip_prefix(is_space)?.strip_prefix("-}}"))
}

fn after_comment(comment: &str) -> Result<&str, String> {
    comment.split_once("*/").and_then(|(_, rest)| closing(rest)).ok_or_else(|| "a comment must fill its {{ }}".into())
}

/// Adds the action's words and punctuation to `words`.
fn after_action<'a>(mut rest: &'a str, words: &mut Vec<&'a str>) -> Result<&'a str, String> {
    loop {
        if let Some(after) = closing(rest) {
            return Ok(after);
        }
        let first = rest.chars().next().ok_or("an action is not closed")?;
        let length = match first {
            '"' | '\'' | '`' => literal_length(rest, first),
            // A field may follow a parenthesis.
            ')' => 1 + if rest[1..].starts_with('.') { word_length(&rest[1..]) } else { 0 },
            _ if is_space(first) || "(=".contains(first) || SEPARATORS.contains(&first) => {
                words.extend(",:=".contains(first).then(|| &rest[..1]));
                rest = &rest[1..];
                continue;
            }
            _ => word_length(rest).max(first.len_utf8()),
        };
        let (word, after) = rest.split_at(length);
        let is_keyword = ["if", "with", "range"].contains(&word) && after.starts_with('(');
        if !(is_keyword || after.starts_with(is_space) || after.starts_with(SEPARATORS)) {
            return Err(format!("a space is missing after {}", quoted(word)));
        }
        let is_sound = match first {
            '"' | '\'' => word
                .split(r"\\")
                .flat_map(|part| part.split('\\').skip(1))
                .all(|escaped| escaped.starts_with([first, 'n', 'r', 't'])),
            '`' => true,
            _ => is_word(word.trim_start_matches(')')),
        };
        if !is_sound {
            return Err(format!("{} is not a name, a decimal number, or a string with plain escapes", quoted(word)));
        }
        words.push(word);
        rest = after;
    }
}

fn literal_length(text: &str, quote: char) -> usize {
    let mut chars = text.char_indices().skip(1);
    while let Some((index, c)) = chars.next() {
        if c == quote {
            return index + 1;
        } else if c == '\\' && quote != '`' {
            chars.next();
        }
    }
    text.len()
}

fn word_length(text: &str) -> usize {
    text.find(|c: char| !c.is_alphanumeric() && !"_.$+-".contains(c)).unwrap_or(text.len())
}

/// A name, a variable or nothing, then fields; or a decimal number.
fn is_word(word: &str) -> bool {
    let is_name = |name: &str| name.chars().all(|c| c.is_alphanumeric() || c == '_');
    let is_identifier = |name: &str| is_name(name) && name.starts_with(|c: char| !c.is_numeric());
    let mut parts = word.split('.');
    let head = parts.next().unwrap_or_default();
    let takes_fields = head.is_empty() || head.strip_prefix('$').is_some_and(is_name);
    let is_number = word.parse::<f32>().is_ok_and(|number| number.abs() < 1e18)
        && !word
            .trim_start_matches(['-', '+'])
            .strip_prefix('0')
            .is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
    word == "." || is_number || is_identifier(word) || (takes_fields && parts.all(is_identifier))
}
