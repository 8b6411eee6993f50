//! Why a template would make external-dns exit.

use super::{MOST_BYTES, MOST_CALLS};
use crate::syntax::text::quoted;

#[derive(Clone, Debug, thiserror::Error, PartialEq, Eq)]
#[error("{} is not a valid template: {fault}", quoted(text))]
pub struct TemplateError {
    pub text: String,
    pub fault: Fault,
}

/// What is wrong inside it.
#[derive(Clone, Debug, thiserror::Error, PartialEq, Eq)]
pub enum Fault {
    #[error("it must be text of at most {MOST_BYTES} bytes")]
    NotText,
    #[error("an end or an else has no if, with or range before it")]
    StrayEnd,
    #[error("break and continue belong inside range")]
    StrayBreak,
    #[error("it calls named templates in over {MOST_CALLS} ways")]
    TooManyCalls,
    #[error("nil is not a command")]
    Nil,
    #[error("only a function takes arguments or piped input")]
    NotAFunction,
    #[error("a named template reads a field, but is given no data; call it as {{{{template \"NAME\" .}}}}")]
    NoData,
    #[error("define belongs outside every other block")]
    NestedDefine,
    #[error("an else has no if, with or range before it")]
    StrayElse,
    #[error("only range takes a comma, between its two variables")]
    Comma,
    #[error("a comment must fill its {{{{ }}}}")]
    Comment,
    #[error("an action is not closed")]
    UnclosedAction,
    #[error("{0}")]
    Syntax(String),
    #[error("an action is empty")]
    EmptyAction,
    #[error("the variable {0} is not declared")]
    Undeclared(String),
    #[error("{name} takes {takes} arguments, not {given}")]
    ArgumentCount { name: String, takes: usize, given: usize },
    #[error("{name} cannot take {given} arguments")]
    ArgumentRange { name: String, given: usize },
    #[error("{program} has no function {name}{hint}")]
    NoFunction { program: &'static str, name: String, hint: String },
    #[error("{0} takes the text first, unlike Helm's; write {0} .Name \"part\" without a pipe")]
    SubjectFirst(String),
    #[error("objects have no field .{name}{hint}")]
    NoField { name: String, hint: String },
    #[error(".{0} has no field .{1}")]
    NoFieldIn(String, String),
    #[error(".{0} is a list and has no field .{1}; use index or range")]
    FieldOfList(String, String),
    #[error("the value of .{0} has no field .{1}")]
    FieldOfValue(String, String),
    #[error("there is no field .{0}; fields have their Go names, which start with a capital")]
    LowerCaseField(String),
    #[error("else {0} can only follow {0}")]
    ElseAfterOther(String),
    #[error("a space is missing after {}", quoted(.0))]
    NoSpaceAfter(String),
    #[error("{} is not a name, a decimal number, or a string with plain escapes", quoted(.0))]
    Word(String),
    #[error("the template {} is defined twice; rename one", quoted(.0))]
    DefinedTwice(String),
    #[error("the template {} calls itself without end", quoted(.0))]
    Endless(String),
    #[error("no template named {} is defined", quoted(.0))]
    Undefined(String),
}
