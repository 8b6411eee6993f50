//! User text and lists, as they appear in messages.

use std::fmt::Display;

/// On one line, without control characters or those that reorder text.
pub(crate) fn printable(text: &str) -> String {
    let shown = |c: char| match c {
        '\n' | '\t' => ' ',
        '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => '\u{fffd}',
        _ if c.is_control() => '\u{fffd}',
        _ => c,
    };
    text.chars().map(shown).collect()
}

/// User text for a message: quoted, on one line, and short.
pub(crate) fn quoted(text: &str) -> String {
    const LONGEST: usize = 80;
    let shown = printable(&text.chars().take(LONGEST).collect::<String>());
    if text.chars().nth(LONGEST).is_some() { format!("\"{shown}...\"") } else { format!("\"{shown}\"") }
}

/// A list for a message, cut short when it is long.
pub(crate) fn listed<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    const MOST: usize = 10;
    let mut items = items.into_iter();
    let shown = items.by_ref().take(MOST).map(|item| item.to_string()).collect::<Vec<_>>().join(", ");
    match items.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

/// Says that `word` is none of the `allowed`, with the nearest of them.
pub(crate) fn not_one_of(word: &str, allowed: &[&str]) -> String {
    format!("{} is not one of {}{}", quoted(word), allowed.join(", "), nearest(word, allowed.iter().copied()))
}

/// "; did you mean X?" when a candidate is close to `word`, or else nothing.
pub(crate) fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    let word: String = word.chars().take(80).flat_map(char::to_lowercase).collect();
    candidates
        .into_iter()
        .map(|candidate| (strsim::osa_distance(&word, &candidate.to_lowercase()), candidate))
        .min()
        .filter(|(distance, candidate)| *distance <= (candidate.len() / 3).max(2))
        .map(|(_, candidate)| format!("; did you mean {candidate}?"))
        .unwrap_or_default()
}

/// The items without repeats, in the order of their first appearance.
pub(crate) fn distinct<T: Ord + Clone>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items: Vec<T> = items.into_iter().collect();
    if items.len() > 1 {
        let mut seen = std::collections::BTreeSet::new();
        items.retain(|item| seen.insert(item.clone()));
    }
    items
}

/// Describes what a filter lets through no more. An empty filter lets everything through.
pub(crate) fn narrowed<T: PartialEq + Display>(old: &[T], new: &[T], what: &str) -> Option<String> {
    let removed: Vec<&T> = old.iter().filter(|item| !new.contains(item)).collect();
    match (old.is_empty(), new.is_empty()) {
        (true, false) => Some(format!("{what} other than {}", listed(new))),
        (false, false) if !removed.is_empty() => Some(format!("{what} {}", listed(removed))),
        _ => None,
    }
}
