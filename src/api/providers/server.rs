//! Where a provider keeps its records, so far as two of those places can be told apart.

use std::net::IpAddr;

use serde::{Deserialize, Serialize};

use crate::api::syntax::names;

/// A server, an account or a project.
#[derive(Clone, Debug, Deserialize, Serialize, PartialEq, Eq)]
pub struct Server {
    name: String,
    /// Only where another port means another server.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    port: Option<i64>,
}

impl Server {
    pub(super) fn new(name: &str, port: Option<i64>) -> Self {
        let name = names::normal_domain(name.trim().trim_matches(['[', ']']));
        Self { name: name.parse::<IpAddr>().map_or(name, |address| address.to_canonical().to_string()), port }
    }

    /// A name may stand for any address or number, and a host may have an address of each family.
    pub fn may_be(&self, other: &Self) -> bool {
        let form = |name: &str| (name.contains(':'), name.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.'));
        self.port == other.port && (self.name == other.name || form(&self.name) != form(&other.name))
    }
}
