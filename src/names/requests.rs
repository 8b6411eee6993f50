//! How an object stands with one name, which tells why a record of it has gone or changed.

use std::net::IpAddr;

use super::{Reader, Subject, reader::split_hosts};
use crate::resource::{domains::covers, sources::SourceType};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Request {
    /// It asks for the name, and has an address or takes one from a Gateway or the like.
    Stands,
    /// It asks for the name, with the addresses of nodes or pods.
    OfMembers,
    WithoutAddress,
    Filtered,
    Withdrawn,
}

impl Reader {
    pub fn request(&self, subject: &Subject<'_>, name: &str) -> Request {
        let (asks, spec) = (self.asks(subject), &subject.object["spec"]);
        let has_members = match subject.source {
            SourceType::Node | SourceType::Pod => true,
            SourceType::Service => spec["clusterIP"] == "None" || spec["type"] == "NodePort",
            _ => false,
        };
        // A route without hosts takes those of its listeners, and its wildcard narrows to theirs.
        let is_inherited = || {
            subject.source.traits().name.starts_with("gateway-")
                && (asks.is_empty()
                    || asks.iter().filter_map(|own| own.strip_prefix('*')).any(|end| name.ends_with(end)))
        };
        if self.filter_against(subject).is_some() || self.unread_names(subject).iter().any(|unread| unread.host == name)
        {
            Request::Filtered
        } else if has_members && (subject.source == SourceType::Pod || asks.iter().any(|own| covers(own, name))) {
            Request::OfMembers
        } else if !asks.iter().any(|own| own == name) && !is_inherited() {
            Request::Withdrawn
        } else if self.lack_of_address(subject).is_some() {
            Request::WithoutAddress
        } else {
            Request::Stands
        }
    }

    /// Whether the object itself gives this address or host as a target.
    pub fn has_target(&self, subject: &Subject<'_>, target: &str) -> bool {
        let address = target.parse::<IpAddr>().ok();
        let mut own = self.addresses(subject).into_iter().flatten().flat_map(split_hosts);
        own.any(|own| own == target || (address.is_some() && own.parse().ok() == address))
    }
}
