//! A parser for Go's regular expressions. Rust's grammar differs in both directions on plausible domain patterns.

mod compile;
mod error;
mod token;
mod unicode_classes;

pub use compile::compile;
pub(crate) use compile::compile_within;
pub use error::{Fault, PatternError};

use self::token::{Count, Member, Token};

const MOST_REPEATS: u32 = 1000;
const MOST_HEIGHT: u32 = 1000;
/// Well under Go's own bounds on a compiled program, and the kernel's on one argument.
const MOST_SIZE: u64 = 1_000_000;
const MOST_BYTES: usize = 32 * 1024;
const POSIX_CLASSES: &str = "alnum alpha ascii blank cntrl digit graph lower print punct space upper word xdigit";

/// Accepts what Go compiles, and returns warnings about what it will mean there.
pub fn parse(pattern: &str) -> Result<Vec<&'static str>, PatternError> {
    Ok(crate::syntax::text::distinct(Parser::read(pattern)?.warnings))
}

/// What Go bounds about a subexpression.
#[derive(Clone, Copy, Default)]
struct Cost {
    /// The largest product of nested counts.
    repeats: u32,
    height: u32,
    /// The height if no group captured, as in the translation.
    depth: u32,
    size: u64,
}

const ATOM: Cost = Cost { repeats: 1, height: 1, depth: 1, size: 1 };

#[derive(Default)]
struct Group {
    captures: bool,
    alternates: bool,
    items: u32,
    /// Everything before `last`.
    earlier: Cost,
    /// What a repetition would apply to.
    last: Option<Cost>,
}

impl Group {
    fn settle(&mut self) {
        if let Some(last) = self.last.take() {
            let Cost { repeats, height, depth, size } = self.earlier;
            self.earlier = Cost {
                repeats: repeats.max(last.repeats),
                height: height.max(last.height),
                depth: depth.max(last.depth),
                size: size + last.size,
            };
        }
    }

    fn push(&mut self, cost: Cost) {
        self.settle();
        self.last = Some(cost);
        self.items += 1;
    }

    fn close(mut self) -> Cost {
        self.settle();
        let levels = u32::from(self.alternates) + u32::from(self.items > 1);
        Cost {
            repeats: self.earlier.repeats.max(1),
            height: self.earlier.height.max(1) + levels + u32::from(self.captures),
            depth: self.earlier.depth.max(1) + levels,
            size: self.earlier.size + 2,
        }
    }
}

#[derive(Default)]
struct Parser<'a> {
    rest: &'a str,
    group: Group,
    outer: Vec<Group>,
    warnings: Vec<&'static str>,
    folds_case: bool,
    tokens: Vec<Token<'a>>,
    depth: u32,
}

impl<'a> Parser<'a> {
    fn read(pattern: &'a str) -> Result<Self, PatternError> {
        let mut parser = Self { rest: pattern, ..Self::default() };
        let outcome = if pattern.len() > MOST_BYTES { Err(Fault::TooLong) } else { parser.run() };
        match outcome {
            Ok(()) => Ok(parser),
            Err(_) if pattern.starts_with("*.") => Err(PatternError::Glob(pattern.into())),
            Err(fault) => Err(PatternError::Invalid(pattern.into(), fault)),
        }
    }

    fn next(&mut self) -> Option<char> {
        let mut chars = self.rest.chars();
        let next = chars.next();
        self.rest = chars.as_str();
        next
    }

    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn eat_one_of(&mut self, letters: &str) -> Option<char> {
        self.rest.starts_with(|c| letters.contains(c)).then(|| self.next())?
    }

    fn until(&mut self, end: &str) -> Option<&'a str> {
        let (inside, rest) = self.rest.split_once(end)?;
        self.rest = rest;
        Some(inside)
    }

    fn run(&mut self) -> Result<(), Fault> {
        if self.rest.ends_with(r"\.$") {
            self.warnings.push("names are matched without their final dot, so this never matches");
        }
        if self.rest.contains('\0') {
            return Err(Fault::Nul);
        }
        let mut after_repetition = false;
        while let Some(c) = self.next() {
            let repetition = match c {
                '*' => Some(Count { least: 0, most: None }),
                '+' => Some(Count { least: 1, most: None }),
                '?' => Some(Count { least: 0, most: Some(1) }),
                '{' => self.counts()?,
                _ => None,
            };
            match repetition {
                Some(_) if after_repetition => {
                    return Err(Fault::StackedRepetition);
                }
                Some(count) => self.repeat(c, count)?,
                None => self.item(c)?,
            }
            after_repetition = repetition.is_some();
        }
        if !self.outer.is_empty() {
            return Err(Fault::UnclosedGroup);
        }
        let whole = std::mem::take(&mut self.group).close();
        if whole.height > MOST_HEIGHT || whole.size > MOST_SIZE {
            return Err(Fault::TooComplex);
        }
        self.depth = whole.depth;
        Ok(())
    }

    fn item(&mut self, c: char) -> Result<(), Fault> {
        match c {
            '(' => self.open_group()?,
            ')' => {
                let outer = self.outer.pop().ok_or(Fault::UnopenedGroup)?;
                let cost = std::mem::replace(&mut self.group, outer).close();
                self.group.push(cost);
                self.tokens.push(Token::Close);
            }
            '|' => {
                self.group.settle();
                self.group.alternates = true;
                self.tokens.push(Token::Or);
            }
            '[' => self.class().map(|class| self.atom(class))?,
            '\\' if self.eat("Q") => {
                let literal = self.until(r"\E").unwrap_or_else(|| std::mem::take(&mut self.rest));
                literal.chars().for_each(|c| self.atom(Token::Literal(c.into())));
            }
            '\\' => self.escaped_atom().map(|token| self.atom(token))?,
            '.' => self.atom(Token::Dot),
            '^' | '$' => self.atom(Token::Anchor(c)),
            _ => {
                self.warnings.extend(match c {
                    '{' => Some("Go reads these braces as plain text; a count is {2}, {2,} or {2,5}, without spaces"),
                    'A'..='Z' if !self.folds_case => {
                        Some("names are matched in lower case, so an upper-case letter never matches")
                    }
                    ' ' | '\n' | '\t' => {
                        Some("a name has no spaces or line breaks, so one in the pattern never matches")
                    }
                    _ => None,
                });
                self.atom(Token::Literal(c.into()));
            }
        }
        Ok(())
    }

    fn atom(&mut self, token: Token<'a>) {
        self.group.push(ATOM);
        self.tokens.push(token);
    }

    /// Reads what follows a backslash outside a class.
    fn escaped_atom(&mut self) -> Result<Token<'a>, Fault> {
        if let Some(letter) = self.eat_one_of("AbBz") {
            return Ok(Token::Anchor(letter));
        }
        if let Some(member) = self.class_escape()? {
            return Ok(Token::Class { is_negated: false, members: vec![member] });
        }
        let code = self.escape()?;
        if matches!(code, 0x3c | 0x3e) {
            self.warnings.push(r"Go reads \< and \> as the characters < and >; a word boundary is \b");
        }
        Ok(Token::Literal(code))
    }

    /// Reads what follows a `{` as a count. `None` means that the brace is plain text.
    fn counts(&mut self) -> Result<Option<Count>, Fault> {
        let number = |text: &str| {
            let plain = text.bytes().all(|byte| byte.is_ascii_digit()) && (text == "0" || !text.starts_with('0'));
            (plain && !text.is_empty()).then(|| text.parse().unwrap_or(u32::MAX))
        };
        let (inside, rest) = self.rest.split_at(self.rest.find(|c: char| !c.is_ascii_digit() && c != ',').unwrap_or(0));
        let bounds = match inside.split_once(',') {
            None => number(inside).map(|count| (count, Some(count))),
            Some((least, "")) => number(least).map(|least| (least, None)),
            Some((least, most)) => number(least).zip(number(most).map(Some)),
        };
        let (Some((least, most)), Some(rest)) = (bounds, rest.strip_prefix('}')) else { return Ok(None) };
        if !(least..=MOST_REPEATS).contains(&most.unwrap_or(least)) {
            return Err(Fault::Count(inside.into()));
        }
        self.rest = rest;
        Ok(Some(Count { least, most }))
    }

    fn repeat(&mut self, operator: char, count: Count) -> Result<(), Fault> {
        let is_lazy = self.eat("?");
        self.tokens.push(Token::Repeat { count, is_lazy });
        let count = count.most.unwrap_or(count.least.max(1));
        let last = self.group.last.as_mut().ok_or(Fault::NothingToRepeat(operator))?;
        let size = ((last.size + 2) * u64::from(count.max(1))).min(MOST_SIZE + 1);
        *last = Cost { repeats: (last.repeats * count).max(1), height: last.height + 1, depth: last.depth + 1, size };
        if last.repeats > MOST_REPEATS {
            return Err(Fault::NestedCounts);
        }
        Ok(())
    }

    fn open_group(&mut self) -> Result<(), Fault> {
        let mut group_flags = None;
        if ["?=", "?!", "?<=", "?<!"].iter().any(|start| self.rest.starts_with(start)) {
            return Err(Fault::LookAround);
        } else if self.eat("?P<") || self.eat("?<") {
            let name = self.until(">").unwrap_or_default();
            if name.is_empty() || !name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') {
                return Err(Fault::GroupName);
            }
        } else if self.eat("?") {
            let flags = &self.rest[..self.rest.find([':', ')']).ok_or(Fault::UnclosedGroup)?];
            let (on, off) = flags.split_once('-').unwrap_or((flags, "i"));
            if off.is_empty() || !on.chars().chain(off.chars()).all(|flag| "imsU".contains(flag)) {
                return Err(Fault::GroupFlags);
            }
            self.folds_case |= on.contains('i');
            self.rest = &self.rest[flags.len()..];
            if self.next() == Some(')') {
                self.tokens.push(Token::Flags(flags));
                return Ok(());
            }
            group_flags = Some(flags);
        }
        self.tokens.push(Token::Open);
        self.tokens.extend(group_flags.map(Token::Flags));
        let captures = group_flags.is_none();
        self.outer.push(std::mem::replace(&mut self.group, Group { captures, ..Group::default() }));
        Ok(())
    }

    /// Reads what follows a `[`.
    fn class(&mut self) -> Result<Token<'a>, Fault> {
        let (is_negated, mut members) = (self.eat("^"), Vec::new());
        while members.is_empty() || !self.eat("]") {
            if ["&&", "--", "~~"].iter().any(|operator| self.rest.starts_with(operator)) {
                self.warnings.push("Go has no set operations in [...], so it reads && -- ~~ as characters and ranges");
            }
            if let Some((name, rest)) = self.rest.strip_prefix("[:").and_then(|rest| rest.split_once(":]")) {
                let bare = name.strip_prefix('^').unwrap_or(name);
                if !POSIX_CLASSES.split(' ').any(|known| known == bare) {
                    return Err(Fault::PosixClass(name.into()));
                }
                self.rest = rest;
                members.push(Member::Posix(name));
                continue;
            }
            let start = self.rest;
            if self.eat("\\")
                && let Some(member) = self.class_escape()?
            {
                members.push(member);
                continue;
            }
            self.rest = start;
            let low = self.class_character()?;
            let is_range = self.rest.len() > 1 && !self.rest.starts_with("-]") && self.eat("-");
            let high = if is_range { self.class_character()? } else { low };
            if high < low {
                return Err(Fault::BackwardRange);
            }
            members.push(Member::Range(low, high));
        }
        Ok(Token::Class { is_negated, members })
    }

    fn class_character(&mut self) -> Result<u32, Fault> {
        match self.next().ok_or(Fault::UnclosedClass)? {
            '\\' => self.escape(),
            c => Ok(c.into()),
        }
    }

    /// After a backslash, reads a class such as `d` or `p{Greek}`, if there is one.
    fn class_escape(&mut self) -> Result<Option<Member<'a>>, Fault> {
        let Some(letter) = self.eat_one_of("pP") else { return Ok(self.eat_one_of("dDsSwW").map(Member::Perl)) };
        let name = if self.eat("{") { self.until("}").map(str::to_owned) } else { self.next().map(String::from) };
        let name = name.unwrap_or_default();
        let is_negated = (letter == 'P') != name.starts_with('^');
        match unicode_classes::find(name.strip_prefix('^').unwrap_or(&name)) {
            Some(name) => Ok(Some(Member::Unicode { is_negated, name })),
            None => Err(Fault::UnicodeClass(name)),
        }
    }

    /// After a backslash, reads one character.
    fn escape(&mut self) -> Result<u32, Fault> {
        let is_octal = |c: char| c.is_digit(8);
        let c = self.next().ok_or(Fault::TrailingBackslash)?;
        let code = match c {
            '0'..='7' if c == '0' || self.rest.starts_with(is_octal) => {
                let (digits, rest) = self.rest.split_at(self.rest.chars().take(2).take_while(|&c| is_octal(c)).count());
                self.rest = rest;
                u32::from_str_radix(&format!("{c}{digits}"), 8).ok()
            }
            'x' => {
                let digits = if self.eat("{") {
                    self.until("}").map(str::to_owned)
                } else {
                    self.next().zip(self.next()).map(|(a, b)| format!("{a}{b}"))
                };
                let digits = digits.filter(|digits| !digits.starts_with('+'));
                digits.and_then(|digits| u32::from_str_radix(&digits, 16).ok()).filter(|code| *code <= char::MAX.into())
            }
            'a' => Some(7),
            't' => Some(9),
            'n' => Some(10),
            'v' => Some(11),
            'f' => Some(12),
            'r' => Some(13),
            _ => (c.is_ascii() && !c.is_ascii_alphanumeric()).then(|| c.into()),
        };
        code.ok_or(Fault::Escape(c))
    }
}
