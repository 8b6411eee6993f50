//! What follows `plan=` in the confirm annotation: an id, then any hosts and `namespace/NAME` that narrow it.

use std::{collections::BTreeSet, fmt};

use super::gate::ID_SEPARATOR;

const NAMESPACE: &str = "namespace/";

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Approval {
    /// One for each gate that has a plan.
    pub ids: Vec<String>,
    /// With neither, it is for the whole plan. With both, it is for those hosts in those namespaces.
    pub hosts: BTreeSet<String>,
    pub namespaces: BTreeSet<String>,
}

impl Approval {
    /// The most bytes of all approvals together. They must fit the ledger's annotations.
    pub const MOST_BYTES: usize = 60_000;

    pub fn parse(text: &str) -> Self {
        let (text, mut approval) = (text.to_lowercase(), Self::default());
        let mut words = text.split_whitespace();
        approval.ids = words.next().unwrap_or_default().split(ID_SEPARATOR).map(String::from).collect();
        for word in words {
            match word.strip_prefix(NAMESPACE) {
                Some(namespace) => approval.namespaces.insert(namespace.into()),
                None => approval.hosts.insert(word.trim_end_matches('.').into()),
            };
        }
        approval
    }

    pub fn has_id(&self, id: &str) -> bool {
        self.ids.iter().any(|own| own == id)
    }

    pub fn is_whole(&self) -> bool {
        self.hosts.is_empty() && self.namespaces.is_empty()
    }

    pub fn selects(&self, name: &str, namespace: Option<&str>) -> bool {
        (self.hosts.is_empty() || self.hosts.contains(name))
            && (self.namespaces.is_empty() || namespace.is_some_and(|own| self.namespaces.contains(own)))
    }
}

impl fmt::Display for Approval {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.ids.join(ID_SEPARATOR))?;
        self.hosts.iter().try_for_each(|host| write!(f, " {host}"))?;
        self.namespaces.iter().try_for_each(|namespace| write!(f, " {NAMESPACE}{namespace}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_is_read_as_people_type_it() {
        let approval = Approval::parse(" AB-cd  Shop.Example.com.\tnamespace/web ");
        assert_eq!(approval.to_string(), "ab-cd shop.example.com namespace/web");
        assert!(approval.has_id("cd") && approval.selects("shop.example.com", Some("web")));
        assert!(!approval.selects("shop.example.com", None) && !approval.selects("example.com", Some("web")));
    }
}
