//! Why an object's name never reaches the collector.

use std::net::IpAddr;

use kube::core::SelectorExt;
use serde_json::Value;

use super::{
    plain,
    reader::{HOST_ANNOTATIONS, Reader, Subject, split_hosts},
    validity::{endpoint_fault, target_fault},
};
use crate::{
    resource::sources::SourceType,
    syntax::{
        selector,
        text::{listed, quoted},
    },
};

/// A name that an object mentions where it is not read.
pub struct Unread {
    pub host: String,
    /// With the fix.
    pub cause: String,
    /// It is none if a setting chooses so, or if the annotation is not meant for DNS at all.
    pub is_mistake: bool,
}

impl Reader {
    /// The filter that hides the whole object, and the fix.
    pub fn filter_against(&self, subject: &Subject<'_>) -> Option<String> {
        let (source, object) = (self.source(), subject.object);
        if !self.kinds().contains(&(subject.source, subject.kind)) {
            return Some(format!(
                "the source type is {}; add {} to additionalTypes",
                listed(source.types()),
                subject.source
            ));
        }
        for (field, filter, map) in [
            ("labelFilter", &source.label_filter, "labels"),
            ("annotationFilter", &source.annotation_filter, "annotations"),
        ] {
            let present = serde_json::from_value(object["metadata"][map].clone()).unwrap_or_default();
            if let Some(filter) = filter.as_ref().and_then(selector::compile).filter(|filter| !filter.matches(&present))
            {
                return Some(format!("the {field} wants {filter}; give the object such {map}"));
            }
        }
        if let Some(other) = self.annotation(object, "controller").filter(|name| *name != "dns-controller") {
            return Some(format!(
                "the annotation {} gives it to {}; remove that",
                self.key("controller"),
                quoted(other)
            ));
        }
        self.class_against(subject)
    }

    pub(super) fn class_against(&self, subject: &Subject<'_>) -> Option<String> {
        let (source, object) = (self.source(), subject.object);
        let class = || {
            let annotated = &object["metadata"]["annotations"]["kubernetes.io/ingress.class"];
            object["spec"]["ingressClassName"].as_str().or(annotated.as_str()).into_iter().collect()
        };
        let (what, allowed, present): (_, _, Vec<&str>) = match subject.source {
            SourceType::Ingress => ("Ingress class", source.ingress_classes(), class()),
            SourceType::Service => ("Service type", source.service_types(), subject.texts("spec.type")),
            SourceType::OpenShiftRoute => {
                ("router", Vec::from_iter(source.router_name()), subject.texts("status.ingress.routerName"))
            }
            _ => return None,
        };
        let has = if present.is_empty() { "none".into() } else { listed(&present) };
        (!allowed.is_empty() && !present.iter().any(|value| allowed.contains(value)))
            .then(|| format!("only the {what} {} is read, and it has {has}; change either", listed(allowed)))
    }

    pub fn unread_names(&self, subject: &Subject<'_>) -> Vec<Unread> {
        let chosen = || {
            let (annotation, choice) = self.choice(subject)?;
            Some(format!("the annotation {} is {}; remove it", self.key(annotation), quoted(&choice)))
        };
        let mut found = Vec::new();
        for path in subject.kind.hosts {
            let flagged = self.ignoring_flag(subject, path).map(|flag| format!("extraArgs has {flag}; remove it"));
            found.extend(
                subject.hosts_at(path).filter_map(|host| {
                    Some(Unread { host, cause: flagged.clone().or_else(chosen)?, is_mistake: false })
                }),
            );
        }
        for (key, value) in subject.object["metadata"]["annotations"].as_object().into_iter().flatten() {
            let Some((prefix, name)) = key.rsplit_once('/').filter(|(_, name)| HOST_ANNOTATIONS.contains(name)) else {
                continue;
            };
            let (ours, is_alias) = (self.key(name), self.source().annotation_aliases().contains(&format!("{prefix}/")));
            let cause = if *key != ours && !is_alias {
                Some(format!(
                    "the annotation prefix {prefix}/ is not read; use {ours}, or add it to annotationPrefixAliases"
                ))
            } else if !subject.source.traits().reads.hostname_annotation {
                Some(format!("the source {} does not read that annotation; put the name in the spec", subject.source))
            } else if !self.reads_annotation(subject, name) {
                Some(format!("the annotation {key} is not read; set source.hostnameAnnotation to Allow"))
            } else if *key != ours {
                Some(format!("the annotation {ours} wins over {key}; put the name there"))
            } else {
                chosen()
            };
            let hosts = split_hosts(value.as_str().unwrap_or_default());
            let is_mistake = cause != chosen() && (*key == ours || prefix.contains("dns"));
            found.extend(hosts.filter_map(|host| Some(Unread { host, cause: cause.clone()?, is_mistake })));
        }
        let read = if found.is_empty() { Vec::new() } else { self.asks(subject) };
        found.retain(|unread| !read.contains(&unread.host));
        found
    }

    pub fn takes_address_from_others(&self, subject: &Subject<'_>) -> bool {
        self.addresses(subject).is_none()
    }

    /// What is wrong with the targets that the object spells out for a name.
    pub fn fault_of_targets(&self, subject: &Subject<'_>, name: &str) -> Option<String> {
        if subject.source == SourceType::CRD {
            let mut endpoints = subject.object["spec"]["endpoints"].as_array()?.iter();
            return endpoints.find_map(|endpoint| {
                endpoint_fault(endpoint).filter(|_| endpoint["dnsName"].as_str().is_some_and(|own| plain(own) == name))
            });
        }
        let hosts =
            split_hosts(self.annotation(subject.object, "target")?).filter(|target| target.parse::<IpAddr>().is_err());
        hosts.into_iter().find_map(|target| target_fault("CNAME", &[target], false))
    }

    /// Why the object has no address, if it is sure to have none.
    pub fn lack_of_address(&self, subject: &Subject<'_>) -> Option<String> {
        let is_unaccepted = subject.source.traits().name.starts_with("gateway-") && {
            let parents = subject.object["status"]["parents"].as_array().into_iter().flatten();
            let mut conditions = parents.filter_map(|parent| parent["conditions"].as_array()).flatten();
            !conditions.any(|found: &Value| found["type"] == "Accepted" && found["status"] == "True")
        };
        if is_unaccepted {
            return Some("no Gateway has accepted the route; see its status".into());
        }
        let is_supplied = ["--target-template", "--fqdn-target-template"].iter().any(|flag| self.has_flag(flag))
            || (subject.source == SourceType::CRD && self.has_flag("--default-targets"));
        (self.addresses(subject)?.is_empty() && !is_supplied).then(|| {
            let (kind, target) = (subject.kind.name, self.key("target"));
            format!("the {kind} has no address yet; check its controller, or set the annotation {target}")
        })
    }
}
