//! From a Go pattern to a regex that matches the same text.
//!
//! Each token is written anew, in a form that has only one reading. Groups capture nothing, and Unicode classes follow
//! the regex crate's version of Unicode.

use regex::{Regex, RegexBuilder};

use super::{
    Parser, PatternError,
    token::{Count, Member, Token},
};

/// Enough for the largest count of a large class, `\pL{1000}`.
const MOST_MEMORY: usize = 64 << 20;
/// The regex crate compiles by recursion, and Go's 1,000 levels would overflow the stack.
const MOST_DEPTH: u32 = 100;
/// A class without members.
const NOTHING: &str = r"[^\x00-\x{10FFFF}]";

/// A regex whose `is_match` agrees with Go. It refuses what [`super::parse`] does, and what is too large or deep.
pub fn compile(pattern: &str) -> Result<Regex, PatternError> {
    compile_within(pattern, MOST_MEMORY)
}

/// The same, if that takes no more than so many bytes.
pub(crate) fn compile_within(pattern: &str, bytes: usize) -> Result<Regex, PatternError> {
    let Parser { tokens, depth, .. } = Parser::read(pattern)?;
    if depth > MOST_DEPTH {
        return Err(PatternError::TooLarge(pattern.into()));
    }
    let mut translated = translate(&tokens);
    if tokens.iter().any(|token| matches!(token, Token::Anchor('B'))) {
        // An ASCII \B also holds between the bytes of one character, and the crate then skips a match that spans it.
        translated = format!(r"\A(?s:.)*?(?:{translated})");
    }
    // The crate's own limit also counts groups that add no depth.
    let built = RegexBuilder::new(&translated).nest_limit(u32::MAX).size_limit(bytes).build();
    built.map_err(|_| PatternError::TooLarge(pattern.into()))
}

/// Flags are written on each token: Go lets them stand between a token and its repetition, as in `a(?i)*`.
fn translate(tokens: &[Token<'_>]) -> String {
    let (mut text, mut flags, mut outer) = (String::new(), String::new(), Vec::new());
    for token in tokens {
        let flagged = |flag, atom: String| if flags.contains(flag) { format!("(?{flag}:{atom})") } else { atom };
        let part = match token {
            Token::Literal(code) => flagged('i', range(*code, *code)),
            Token::Dot => flagged('s', ".".into()),
            Token::Anchor(sign @ ('^' | '$')) => flagged('m', sign.to_string()),
            // Go's words are ASCII.
            Token::Anchor(letter) => format!(r"(?-u:\{letter})"),
            Token::Class { is_negated, members } => {
                let members: String = members.iter().map(member).collect();
                flagged('i', format!("[{}{members}]", if *is_negated { "^" } else { "" }))
            }
            Token::Repeat { count: Count { least, most }, is_lazy } => {
                let most = most.map(|most| most.to_string()).unwrap_or_default();
                format!("{{{least},{most}}}{}", if *is_lazy == flags.contains('U') { "" } else { "?" })
            }
            Token::Or => "|".into(),
            Token::Open => {
                outer.push(flags.clone());
                "(?:".into()
            }
            Token::Close => {
                flags = outer.pop().unwrap_or_default();
                ")".into()
            }
            Token::Flags(change) => {
                let (on, off) = change.split_once('-').unwrap_or((change, ""));
                let is_set = |flag: &char| (flags.contains(*flag) || on.contains(*flag)) && !off.contains(*flag);
                flags = "imsU".chars().filter(is_set).collect();
                continue;
            }
        };
        text.push_str(&part);
    }
    text
}

fn member(member: &Member<'_>) -> String {
    match *member {
        Member::Range(low, high) => range(low, high),
        Member::Perl(letter) => {
            let ascii = match letter.to_ascii_lowercase() {
                'd' => "0-9",
                's' => r"\t\n\f\r ",
                _ => "0-9A-Za-z_",
            };
            format!("[{}{ascii}]", if letter.is_ascii_uppercase() { "^" } else { "" })
        }
        Member::Posix(name) => format!("[:{name}:]"),
        // The surrogates, which no text contains.
        Member::Unicode { is_negated: false, name: "cs" } => NOTHING.into(),
        Member::Unicode { is_negated: true, name: "cs" } => r"\p{any}".into(),
        Member::Unicode { is_negated, name } => format!(r"\{}{{{name}}}", if is_negated { 'P' } else { 'p' }),
    }
}

/// Valid both inside a class and outside. Only Go lets an end be a surrogate.
fn range(low: u32, high: u32) -> String {
    let (low, high) = (char::from_u32(low).unwrap_or('\u{e000}'), char::from_u32(high).unwrap_or('\u{d7ff}'));
    match low.cmp(&high) {
        std::cmp::Ordering::Less => format!("[{}-{}]", low.escape_unicode(), high.escape_unicode()),
        std::cmp::Ordering::Equal if low.is_ascii_alphanumeric() => low.into(),
        std::cmp::Ordering::Equal => low.escape_unicode().to_string(),
        std::cmp::Ordering::Greater => NOTHING.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn memory_is_bounded() {
        assert!(compile_within("a{100}", 1 << 16).is_ok());
        assert!(matches!(compile_within(r"\pL{100}", 1 << 16), Err(PatternError::TooLarge(_))));
    }
}
