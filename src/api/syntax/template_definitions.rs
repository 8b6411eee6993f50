//! The named templates that `define` and `block` make.

use std::collections::{BTreeMap, BTreeSet};

use gotmpl::parse::{DefineNode, ListNode, Node, SmolStr};

use crate::api::report::quoted;

pub(super) struct Definitions(BTreeMap<SmolStr, ListNode>);

pub(super) fn is_blank(node: &Node) -> bool {
    match node {
        Node::Text(text) => text.text.trim().is_empty(),
        other => matches!(other, Node::Define(_)),
    }
}

impl Definitions {
    pub fn new(definitions: impl Iterator<Item = DefineNode>) -> Result<Self, String> {
        let mut bodies = BTreeMap::<SmolStr, ListNode>::new();
        let has_content = |body: &ListNode| !body.nodes.iter().all(is_blank);
        for DefineNode { name, body, .. } in definitions {
            if !bodies.get(&name).is_some_and(has_content) {
                bodies.insert(name, body);
            } else if has_content(&body) {
                return Err(format!("the template {} is defined twice; rename one", quoted(&name)));
            }
        }
        let definitions = Self(bodies);
        match definitions.0.keys().find(|name| definitions.always_calls_itself(name)) {
            Some(name) => Err(format!("the template {} calls itself without end", quoted(name))),
            None => Ok(definitions),
        }
    }

    pub fn body(&self, name: &str) -> Result<&ListNode, String> {
        self.0.get(name).ok_or_else(|| format!("no template named {} is defined", quoted(name)))
    }

    /// Follows the calls that stand outside any if, with or range.
    fn always_calls_itself(&self, name: &SmolStr) -> bool {
        let (mut reached, mut pending) = (BTreeSet::new(), vec![name]);
        while let Some(caller) = pending.pop() {
            for node in self.0.get(caller).into_iter().flat_map(|body| &body.nodes) {
                if let Node::Template(call) = node
                    && reached.insert(&call.name)
                {
                    pending.push(&call.name);
                }
            }
        }
        reached.contains(name)
    }
}
