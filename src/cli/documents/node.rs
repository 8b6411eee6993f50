//! A YAML or JSON value that knows the line of each key and item.

use std::fmt;

use serde::{
    Deserialize, Deserializer,
    de::{MapAccess, SeqAccess, Visitor},
};
use serde_json::Value;
use serde_saphyr::Spanned;

pub(super) enum Node {
    Scalar(Value),
    List(Vec<Spanned<Node>>),
    Map(Vec<(Spanned<String>, Node)>),
}

impl Node {
    pub fn get(&self, key: &str) -> Option<&Self> {
        let Self::Map(entries) = self else { return None };
        entries.iter().find(|(name, _)| name.value == key).map(|(_, node)| node)
    }

    pub fn text(&self, key: &str) -> &str {
        if let Some(Self::Scalar(Value::String(text))) = self.get(key) { text } else { "" }
    }

    /// The items of a list, or of a `kind: List`.
    pub fn into_items(self) -> Vec<Spanned<Self>> {
        match self {
            Self::Scalar(_) => Vec::new(),
            Self::List(items) => items,
            Self::Map(entries) => entries
                .into_iter()
                .filter(|(key, _)| key.value == "items")
                .flat_map(|(_, node)| node.into_items())
                .collect(),
        }
    }

    /// The line of the deepest part of a path, such as `spec.zones[0]`, that is present.
    pub fn line_of(&self, path: &str) -> Option<u64> {
        let (line, child, rest) = match self {
            Self::Scalar(_) => return None,
            Self::List(items) => {
                let (index, rest) = path.strip_prefix('[')?.split_once(']')?;
                let item = items.get(index.parse::<usize>().ok()?)?;
                (item.referenced.line(), &item.value, rest)
            }
            // A key may hold dots itself.
            Self::Map(entries) => entries
                .iter()
                .filter_map(|(key, node)| Some((key.referenced.line(), node, path.strip_prefix(&key.value)?)))
                .filter(|(.., rest)| rest.is_empty() || rest.starts_with(['.', '[']))
                .min_by_key(|(.., rest)| rest.len())?,
        };
        child.line_of(rest.strip_prefix('.').unwrap_or(rest)).or(Some(line))
    }

    /// How many nodes it holds, and how many bytes of text.
    pub fn size(&self) -> (usize, usize) {
        let add = |sum: (usize, usize), more: (usize, usize)| (sum.0 + more.0, sum.1 + more.1);
        match self {
            Self::Scalar(value) => (1, value.as_str().map_or(0, str::len)),
            Self::List(items) => items.iter().map(|item| item.value.size()).fold((1, 0), add),
            Self::Map(entries) => {
                entries.iter().map(|(key, node)| add((1, key.value.len()), node.size())).fold((1, 0), add)
            }
        }
    }

    pub fn to_value(&self) -> Value {
        match self {
            Self::Scalar(value) => value.clone(),
            Self::List(items) => items.iter().map(|item| item.value.to_value()).collect(),
            Self::Map(entries) => entries.iter().map(|(key, node)| (&key.value, node.to_value())).collect(),
        }
    }
}

impl<'de> Deserialize<'de> for Node {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(NodeVisitor)
    }
}

struct NodeVisitor;

macro_rules! visit_scalars {
    ($($method:ident: $scalar:ty),*) => {
        $(fn $method<E>(self, value: $scalar) -> Result<Node, E> {
            Ok(Node::Scalar(value.into()))
        })*
    };
}

impl<'de> Visitor<'de> for NodeVisitor {
    type Value = Node;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a JSON value")
    }

    visit_scalars!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_str: &str);

    /// kubectl sends 443.0 as 443.
    fn visit_f64<E>(self, value: f64) -> Result<Node, E> {
        Ok(Node::Scalar(value.to_string().parse::<i64>().map_or_else(|_| value.into(), Value::from)))
    }

    fn visit_unit<E>(self) -> Result<Node, E> {
        Ok(Node::Scalar(Value::Null))
    }

    fn visit_none<E>(self) -> Result<Node, E> {
        Ok(Node::Scalar(Value::Null))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Node, A::Error> {
        std::iter::from_fn(|| items.next_element().transpose()).collect::<Result<_, _>>().map(Node::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Node, A::Error> {
        std::iter::from_fn(|| entries.next_entry().transpose()).collect::<Result<_, _>>().map(Node::Map)
    }
}
