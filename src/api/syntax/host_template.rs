//! Whether the fixed text of a template can be part of host names.

use gotmpl::parse::{Expr, ListNode, Node};

use super::names;
use crate::api::report::quoted;

/// Stands for whatever an action yields.
const VALUE: char = '\0';
/// Stands for an if, with or range, which may yield nothing, or several names.
const BLOCK: char = '\u{1}';

/// Checks the fixed text, and returns the domains that the names are sure to lie in.
pub fn endings(tree: &ListNode) -> Result<Vec<String>, String> {
    check_characters(tree)?;
    let mut endings = Vec::new();
    for name in outline(tree).split(',').map(str::trim) {
        check_name(name)?;
        let fixed = name.rsplit_once([VALUE, BLOCK]).map_or(Some(name), |(_, rest)| Some(rest.split_once('.')?.1));
        endings.extend(fixed.map(names::normal_domain).filter(|ending| !ending.is_empty()));
    }
    Ok(endings)
}

pub fn has_actions(tree: &ListNode) -> bool {
    tree.nodes.iter().any(|node| !matches!(node, Node::Text(_)))
}

/// Whether a Service can make a label too long, in the hosts of a template that yields `HOST:TARGET` pairs.
pub fn may_overflow_a_label(tree: &ListNode) -> bool {
    // Kubernetes holds each of these to the length of a label.
    let is_bounded = |fields: &[gotmpl::parse::SmolStr]| match fields {
        [field] => field == "Name" || field == "Namespace",
        [field, _] => field == "Labels",
        _ => false,
    };
    let longest = |node: &Node| match node {
        Node::Text(text) => text.text.to_string(),
        Node::Define(_) => String::new(),
        Node::Action(action) if !action.pipe.decl.is_empty() => String::new(),
        Node::Action(action) => match &action.pipe.commands[..] {
            [only] if matches!(&only.args[..], [Expr::Field(_, fields)] if is_bounded(fields)) => {
                "x".repeat(names::LABEL_LENGTH)
            }
            _ => "x".repeat(names::LABEL_LENGTH + 1),
        },
        _ => "x".repeat(names::LABEL_LENGTH + 1),
    };
    let pairs: String = tree.nodes.iter().map(longest).collect();
    let mut labels = pairs.split(',').filter_map(|pair| pair.split(':').next()).flat_map(|host| host.trim().split('.'));
    labels.any(|label| label.len() > names::LABEL_LENGTH)
}

/// The text that is always there.
fn outline(tree: &ListNode) -> String {
    let mut outline = String::new();
    for node in &tree.nodes {
        match node {
            Node::Text(text) => outline.push_str(&text.text),
            Node::Action(action) if !action.pipe.decl.is_empty() => {}
            Node::Define(_) => {}
            Node::Action(_) => outline.push(VALUE),
            _ => outline.push(BLOCK),
        }
    }
    outline
}

pub fn check_characters(tree: &ListNode) -> Result<(), String> {
    tree.nodes.iter().try_for_each(|node| match node {
        Node::Text(text) => {
            let allowed = |c: char| c.is_ascii_alphanumeric() || c.is_ascii_whitespace() || "-_.*,".contains(c);
            match text.text.chars().find(|&c| !allowed(c)) {
                Some(c) => Err(format!("{} cannot be part of a host name; remove it", quoted(&c.to_string()))),
                None if text.text.contains("..") => Err("two dots in a row make an empty label; remove one".into()),
                None => Ok(()),
            }
        }
        Node::List(list) => check_characters(list),
        Node::If(branch) | Node::With(branch) | Node::Range(branch) => {
            [&branch.body].into_iter().chain(&branch.else_body).try_for_each(check_characters)
        }
        _ => Ok(()),
    })
}

fn check_name(name: &str) -> Result<(), String> {
    if name.is_empty() {
        return Err("yields an empty name; remove the blank entry or the stray comma".into());
    }
    let mut filled = name.replace(VALUE, "x");
    if filled.contains(BLOCK) {
        // A block may yield a comma, so a space or an asterisk next to one can be right.
        filled = filled.replace("\u{1}*.", "\u{1}.").split(BLOCK).map(str::trim).collect::<Vec<_>>().join("x");
    }
    let filled = filled.strip_suffix('.').unwrap_or(&filled);
    if names::domain(filled.strip_prefix("*.").unwrap_or(filled)).is_ok() {
        return Ok(());
    }
    Err(format!(
        "{} cannot be a host name; if Helm has already evaluated a {{{{ }}}} in it, escape that",
        quoted(&name.replace([VALUE, BLOCK], "{{...}}"))
    ))
}
