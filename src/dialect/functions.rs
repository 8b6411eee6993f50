//! The functions that each dialect offers its templates.

use super::Dialect;
use crate::syntax::template::{Function, Functions};

const MANY: usize = usize::MAX;
/// How many of the table's functions v0.14 has.
const IN_V014: usize = 20;

#[rustfmt::skip]
static FUNCTIONS: [Function; 30] = [
    ("and", 1..=MANY), ("or", 1..=MANY), ("not", 1..=1), ("eq", 2..=MANY), ("ne", 2..=2), ("lt", 2..=2), ("le", 2..=2),
    ("gt", 2..=2), ("ge", 2..=2), ("len", 1..=1), ("index", 1..=MANY), ("slice", 1..=4), ("print", 0..=MANY),
    ("printf", 1..=MANY), ("println", 0..=MANY), ("call", 1..=MANY), ("html", 0..=MANY), ("js", 0..=MANY),
    ("urlquery", 0..=MANY), ("trimPrefix", 2..=2),
    ("replace", 3..=3), ("isIPv4", 1..=1), ("isIPv6", 1..=1), ("trimSuffix", 2..=2), ("contains", 2..=2), ("trim", 1..=1),
    ("toLower", 1..=1), ("hasKey", 2..=2), ("fromJson", 1..=1), ("isSource", 1..=1),
];

impl From<Dialect> for Functions {
    fn from(dialect: Dialect) -> Self {
        match dialect {
            Dialect::V014 => Self { program: "external-dns v0.14", offered: &FUNCTIONS[..IN_V014] },
            Dialect::V022 => Self { program: "external-dns v0.22", offered: &FUNCTIONS },
        }
    }
}
