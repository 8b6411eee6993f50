//! An object as the collector is to see it: stamped, and without what would crash it or be dropped in silence.

use serde_json::{Value, json};

use super::{
    filters::Unread,
    plain,
    reader::{HOST_ANNOTATIONS, Reader, Subject, Templates},
    stamp::Stamp,
    validity::{endpoint_fault, has_long_label, name_fault},
};
use crate::{
    resource::sources::{Kind, SourceType},
    syntax::hash::hash,
};

/// What the view keeps beside an object.
#[derive(Debug, Default)]
pub struct Findings {
    pub flaws: Box<[Flaw]>,
    /// Whether the collector must not see it. Its records stay as they are.
    pub is_hidden: bool,
    /// A digest of its names and addresses. It is 0 if it lacks either.
    pub request: u64,
    /// The names that it asks for, if it has no address.
    pub without_address: Box<[String]>,
    /// See [`Subject::revision`].
    pub revision: u64,
}

/// A fault of an object that the gate will not hear of from the collector.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Flaw {
    /// Empty if a template fails.
    pub name: String,
    pub message: String,
    pub kind: FlawKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FlawKind {
    InvalidName,
    /// A setting has no effect, and the names are published all the same.
    Ignored,
    /// A wrong class or annotation prefix is taken for a mistake. A filter on labels is not.
    Filtered {
        is_mistake: bool,
    },
    NoTarget,
}

/// A flaw, with its object.
#[derive(Clone, Debug, Hash)]
pub struct Flawed {
    pub source: String,
    pub flaw: Flaw,
    pub is_hidden: bool,
}

fn flaw(name: &str) -> Option<Flaw> {
    Some(Flaw {
        name: name.into(),
        message: name_fault(name).filter(|_| has_long_label(name))?,
        kind: FlawKind::InvalidName,
    })
}

impl Reader {
    pub fn present(&self, (source, kind): (SourceType, &'static Kind), object: &mut Value) -> Findings {
        let subject = Subject { source, kind, object };
        let label = subject.label();
        let findings = match self.filter_against(&subject) {
            Some(message) => {
                let kind = FlawKind::Filtered { is_mistake: self.class_against(&subject).as_ref() == Some(&message) };
                let flaw = |name| Flaw { name, message: message.clone(), kind };
                Findings { flaws: self.own_names(&subject).into_iter().map(flaw).collect(), ..Findings::default() }
            }
            None => self.examine(&subject),
        };
        for key in HOST_ANNOTATIONS.map(|name| self.key(name)) {
            if let Some(Value::String(hosts)) =
                object.pointer_mut("/metadata/annotations").and_then(|all| all.get_mut(key))
                && has_long_label(hosts)
            {
                *hosts = hosts.split(',').filter(|host| !has_long_label(host.trim())).collect::<Vec<_>>().join(",");
            }
        }
        if source == SourceType::CRD {
            let endpoints = object.pointer_mut("/spec/endpoints").and_then(Value::as_array_mut).into_iter().flatten();
            endpoints.filter(|endpoint| endpoint.is_object()).for_each(|endpoint| stamp_endpoint(&label, endpoint));
        } else if source.traits().traceable {
            let set_identifier = self.annotation(object, "set-identifier").unwrap_or_default();
            let stamp = Stamp { source: &label, set_identifier, is_wrapped: false }.text();
            object["metadata"]["annotations"][self.key("set-identifier")] = stamp.into();
        }
        findings
    }

    fn examine(&self, subject: &Subject<'_>) -> Findings {
        let names = self.asks(subject);
        let request = hash((&names, self.addresses(subject)));
        // The collector passes on every name of a DNSEndpoint.
        let dropped = names.iter().filter(|_| subject.source != SourceType::CRD);
        let mut flaws: Vec<Flaw> = dropped.filter_map(|name| flaw(name)).collect();
        let own = self.own_names(subject);
        // An object without an address yields no record, and the collector then tries the templates on it.
        let fallback = || self.templates.get(&subject.source).filter(|_| self.lack_of_address(subject).is_some());
        let mut is_hidden = subject.source == SourceType::Node && !flaws.is_empty();
        if let Some(Templates { names, targets, pairs }) = self.templates_for(subject).or_else(fallback) {
            let panics = targets.is_some() || pairs.is_some() || !subject.source.traits().traceable;
            is_hidden |= panics && flaws.iter().any(|flaw| !own.contains(&flaw.name));
            let mut runners = [names, targets, pairs].into_iter().flatten();
            if let Some(cause) = runners.find_map(|runner| runner.run(subject.kind.name, subject.object).err()) {
                let message = format!("a template fails on this object ({cause}); give it what the template reads");
                flaws.push(Flaw {
                    name: own.first().cloned().unwrap_or_default(),
                    message,
                    kind: FlawKind::InvalidName,
                });
                is_hidden = true;
            }
        }
        if subject.source != SourceType::CRD {
            let warning = |message| Flaw { name: String::new(), message, kind: FlawKind::Ignored };
            flaws.extend(self.unreadable_annotations(subject.object).into_iter().map(warning));
        }
        let mistaken = self.unread_names(subject).into_iter().filter(|unread| unread.is_mistake);
        let kind = FlawKind::Filtered { is_mistake: true };
        flaws.extend(mistaken.map(|Unread { host, cause, .. }| Flaw { name: host, message: cause, kind }));
        let lack = self.lack_of_address(subject);
        let is_idle = names.is_empty() || lack.is_some();
        // A Node or a Pod has no address for a while as a matter of course.
        let is_member = [SourceType::Node, SourceType::Pod].contains(&subject.source);
        let without_address: Box<[String]> = if is_idle && !is_member { names.into() } else { Box::default() };
        let unaddressed =
            |name: &String| Some(Flaw { name: name.clone(), message: lack.clone()?, kind: FlawKind::NoTarget });
        flaws.extend(without_address.iter().filter_map(unaddressed));
        let request = if is_idle { 0 } else { request };
        Findings { flaws: flaws.into(), is_hidden, request, without_address, revision: 0 }
    }
}

/// The collector drops a record with a faulty target, and then deletes the live one. So that goes through as text.
fn stamp_endpoint(source: &str, endpoint: &mut Value) {
    let mut targets = endpoint["targets"].as_array().into_iter().flatten().filter_map(Value::as_str);
    let has_refused_dot =
        ["NS", "PTR"].iter().any(|kind| endpoint["recordType"] == *kind) && targets.any(|target| target.ends_with('.'));
    let is_wrapped = has_refused_dot || endpoint_fault(endpoint).is_some();
    let set_identifier = endpoint["setIdentifier"].as_str().unwrap_or_default();
    let stamp = Stamp { source, set_identifier, is_wrapped }.text();
    if is_wrapped {
        let name = plain(endpoint["dnsName"].as_str().unwrap_or_default());
        *endpoint = json!({"dnsName": name, "recordType": "TXT", "targets": [endpoint.to_string()]});
    }
    endpoint["setIdentifier"] = stamp.into();
}
