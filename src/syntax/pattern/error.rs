//! Why a pattern is refused.

use super::{MOST_BYTES, MOST_REPEATS};
use crate::syntax::text::quoted;

/// A refused pattern.
#[derive(Clone, Debug, thiserror::Error, PartialEq, Eq)]
pub enum PatternError {
    #[error("{} is a glob, not a regular expression; use matchType Exact with {}", quoted(.0), quoted(&.0[2..].replace(r"\.", ".")))]
    Glob(String),
    #[error("{} is not a valid Go regular expression: {}", quoted(.0), .1)]
    Invalid(String, Fault),
    #[error("{} is too large to match; use smaller counts, or fewer nested groups", quoted(.0))]
    TooLarge(String),
}

/// What is wrong inside it.
#[derive(Clone, Debug, thiserror::Error, PartialEq, Eq)]
pub enum Fault {
    #[error("it is over {MOST_BYTES} bytes")]
    TooLong,
    #[error("a NUL character cannot be passed in an argument")]
    Nul,
    #[error("one repetition follows another; put the first in (?:...)")]
    StackedRepetition,
    #[error("it is too large or nests too deeply")]
    TooComplex,
    #[error("a ) has no ( before it")]
    UnopenedGroup,
    #[error("nested counts multiply to over {MOST_REPEATS}; use + for one of them")]
    NestedCounts,
    #[error("Go has no look-ahead or look-behind; use an Exclude entry")]
    LookAround,
    #[error("a group's name takes only ASCII letters, digits and _")]
    GroupName,
    #[error("(? takes only the flags i, m, s and U")]
    GroupFlags,
    #[error("a range in [...] runs backwards; put a plain - last")]
    BackwardRange,
    #[error("a [ is not closed")]
    UnclosedClass,
    #[error("it ends in a backslash")]
    TrailingBackslash,
    #[error("a ( is not closed")]
    UnclosedGroup,
    #[error("the count {{{0}}} must be in order and at most {MOST_REPEATS}")]
    Count(String),
    #[error("{0} has nothing before it to repeat")]
    NothingToRepeat(char),
    #[error("there is no class named {}", quoted(.0))]
    PosixClass(String),
    #[error("{} is not a known Unicode category or script; use a range", quoted(.0))]
    UnicodeClass(String),
    #[error("Go has no such escape as {}", quoted(&format!("\\{}", .0)))]
    Escape(char),
}
