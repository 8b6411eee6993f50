//! Guesses at which names a valid pattern reaches. They are good for a warning, and never for a refusal.

use std::cell::LazyCell;

use crate::syntax::pattern;

const MOST_BYTES: usize = 2048;
const MOST_MEMORY: usize = 256 * 1024;

/// The text that a pattern ends in, with its dots unescaped.
pub(super) fn plain_ending(pattern: &str) -> String {
    let plain = pattern.strip_suffix('$').unwrap_or(pattern).replace(r"\.", ".");
    plain.rsplit(|c: char| !c.is_ascii_alphanumeric() && c != '-' && c != '.').next().unwrap_or_default().into()
}

/// The `example.com` of a pattern that matches only names below it, such as `.*\.example\.com$`.
pub(super) fn excluded_parent(pattern: &str) -> Option<String> {
    let ending = plain_ending(pattern);
    ending.strip_prefix('.').filter(|parent| parent.contains('.')).map(str::to_owned)
}

/// Tells whether any of the patterns matches a name, or `None` if one is too large to compile during a review.
pub(super) fn matcher(patterns: &[&str]) -> impl Fn(&str) -> Option<bool> {
    let compile = |text: &&str| (text.len() <= MOST_BYTES).then(|| pattern::compile_within(text, MOST_MEMORY).ok())?;
    let compiled = LazyCell::new(move || patterns.iter().map(compile).collect::<Option<Vec<_>>>());
    move |name| Some(compiled.as_ref()?.iter().any(|pattern| pattern.is_match(name)))
}
