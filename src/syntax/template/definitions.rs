//! The named templates that `define` and `block` make.

use std::collections::{BTreeMap, BTreeSet};

use gotmpl::parse::{DefineNode, ListNode, Node, SmolStr};

use super::Fault;

pub(super) struct Definitions(BTreeMap<SmolStr, ListNode>);

pub(super) fn is_blank(node: &Node) -> bool {
    match node {
        Node::Text(text) => text.text.trim().is_empty(),
        other => matches!(other, Node::Define(_)),
    }
}

impl Definitions {
    pub fn new(definitions: impl Iterator<Item = DefineNode>) -> Result<Self, Fault> {
        let mut bodies = BTreeMap::<SmolStr, ListNode>::new();
        let has_content = |body: &ListNode| !body.nodes.iter().all(is_blank);
        for DefineNode { name, body, .. } in definitions {
            if !bodies.get(&name).is_some_and(has_content) {
                bodies.insert(name, body);
            } else if has_content(&body) {
                return Err(Fault::DefinedTwice(name.to_string()));
            }
        }
        let definitions = Self(bodies);
        match definitions.0.keys().find(|name| definitions.always_calls_itself(name)) {
            Some(name) => Err(Fault::Endless(name.to_string())),
            None => Ok(definitions),
        }
    }

    pub fn body(&self, name: &str) -> Result<&ListNode, Fault> {
        self.0.get(name).ok_or_else(|| Fault::Undefined(name.into()))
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
