//! The parts of a pattern, as Go reads them.

pub(super) enum Token<'a> {
    /// A code point, which may be a surrogate.
    Literal(u32),
    Dot,
    /// `^`, `$`, or the letter of `\A`, `\z`, `\b` or `\B`.
    Anchor(char),
    Class {
        is_negated: bool,
        members: Vec<Member<'a>>,
    },
    Repeat {
        count: Count,
        is_lazy: bool,
    },
    Or,
    Open,
    Close,
    /// Such as `i-s`. They last to the end of the group.
    Flags(&'a str),
}

#[derive(Clone, Copy)]
pub(super) struct Count {
    pub least: u32,
    pub most: Option<u32>,
}

/// A part of a class.
pub(super) enum Member<'a> {
    Range(u32, u32),
    /// The letter of `\d`, `\s`, `\w` or their opposites.
    Perl(char),
    /// What stands between `[:` and `:]`.
    Posix(&'a str),
    Unicode {
        is_negated: bool,
        name: &'static str,
    },
}
