//! Reading an object as its source does.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{plain, templates::Runner};
use crate::{
    dialect::Dialect,
    resource::{
        Spec,
        sources::{HostnameAnnotation, Kind, Naming, Source, SourceType},
    },
    syntax::{digest::digest, text::distinct},
};

/// The flags of `extraArgs` that decide which names and targets an object gets.
const FLAGS: [&str; 13] = [
    "--combine-fqdn-annotation",
    "--default-targets",
    "--fqdn-target-template",
    "--ignore-ingress-rules-spec",
    "--ignore-ingress-tls-spec",
    "--pod-source-domain",
    "--target-template",
    "--compatibility",
    "--exclude-target-net",
    "--force-default-targets",
    "--nat64-networks",
    "--resolve-service-load-balancer-hostname",
    "--target-net-filter",
];
pub const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";
pub(super) const HOST_ANNOTATIONS: [&str; 2] = ["hostname", "internal-hostname"];

/// What a [`Reader`] needs of a spec. It has no namespaces, so that those can change on their own.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Reading {
    source: Source,
    flags: Vec<String>,
    dialect: Dialect,
}

impl Reading {
    pub fn of(spec: &Spec, dialect: Dialect) -> Self {
        let flags = spec.extra_args.iter().map(|argument| argument.trim().to_owned());
        let flags = flags.filter(|argument| FLAGS.iter().any(|flag| argument.starts_with(flag))).collect();
        let source = Source { namespaces: None, namespace_selector: None, gateway: None, ..spec.source.clone() };
        Self { source, flags, dialect }
    }

    fn values(&self, flag: &str) -> String {
        let values = self.flags.iter().filter_map(|argument| argument.strip_prefix(flag)?.strip_prefix('='));
        values.collect::<Vec<_>>().join(",")
    }
}

pub struct Reader {
    reading: Reading,
    aliases: Vec<String>,
    pub(super) templates: BTreeMap<SourceType, Templates>,
}

pub(super) struct Templates {
    pub names: Option<Runner>,
    pub targets: Option<Runner>,
    /// It yields `HOST:TARGET`.
    pub pairs: Option<Runner>,
}

/// An object of a kind that asks for names.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub source: SourceType,
    pub kind: &'static Kind,
    pub object: &'a Value,
}

fn walk<'a>(value: &'a Value, path: &[&str], found: &mut Vec<&'a str>) {
    match (value, path) {
        (Value::Array(items), _) => items.iter().for_each(|item| walk(item, path, found)),
        (Value::String(text), []) if !text.is_empty() => found.push(text),
        (Value::Object(map), ["*", rest @ ..]) => map.values().for_each(|item| walk(item, rest, found)),
        (Value::Object(_), [field, rest @ ..]) => walk(&value[field], rest, found),
        _ => {}
    }
}

/// The hosts in a rule of Traefik's, such as ``Host(`a`, `b`) && Path(`/`)``.
fn hosts_of_rule(rule: &str) -> Vec<&str> {
    let calls = ["Host(", "HostSNI("].into_iter().flat_map(|call| rule.split(call).skip(1));
    calls.filter_map(|rest| rest.split(')').next()).flat_map(|list| list.split(['`', '"']).skip(1).step_by(2)).collect()
}

impl<'a> Subject<'a> {
    pub fn namespace(&self) -> Option<&'a str> {
        self.object["metadata"]["namespace"].as_str()
    }

    /// As an ownership record has it, such as `ingress/team-a/shop`.
    pub fn label(&self) -> String {
        let parts = [Some(self.kind.label), self.namespace(), self.object["metadata"]["name"].as_str()];
        parts.into_iter().flatten().collect::<Vec<_>>().join("/")
    }

    /// A digest of all in the object that can decide its records. A command and a gate of any release must agree on it.
    pub fn revision(&self) -> u64 {
        let (object, metadata) = (self.object, &self.object["metadata"]);
        let annotations = metadata["annotations"].as_object().into_iter().flatten();
        let annotations: BTreeMap<_, _> = annotations.filter(|(key, _)| *key != LAST_APPLIED).collect();
        let addresses: Vec<&str> =
            self.kind.addresses.into_iter().flatten().flat_map(|path| self.texts(path)).collect();
        let parts = (&object["spec"], &metadata["labels"], annotations, addresses, &object["status"]["loadBalancer"]);
        u64::from_str_radix(&digest(serde_json::to_vec(&parts).unwrap_or_default())[..16], 16).unwrap_or_default()
    }

    pub(super) fn texts(&self, path: &str) -> Vec<&'a str> {
        let mut found = Vec::new();
        walk(self.object, &path.split('.').collect::<Vec<_>>(), &mut found);
        found
    }

    pub(super) fn hosts_at(&self, path: &str) -> impl Iterator<Item = String> {
        let hosts = self.texts(path).into_iter().flat_map(|text| match self.source {
            SourceType::TraefikProxy => hosts_of_rule(text),
            SourceType::IstioGateway => text.rsplit('/').take(1).collect(),
            _ => vec![text],
        });
        hosts.filter(|host| *host != "*").map(plain)
    }
}

pub(super) fn split_hosts(annotation: &str) -> impl Iterator<Item = String> {
    annotation.split(',').map(|host| plain(&host.replace(' ', ""))).filter(|host| !host.is_empty())
}

impl Reader {
    pub fn new(reading: Reading) -> Self {
        let texts = [
            reading.source.joined_templates(),
            reading.values("--target-template"),
            reading.values("--fqdn-target-template"),
        ];
        let templated = reading.source.types().into_iter().filter(|kind| kind.traits().reads.templates);
        let templates = templated.map(|kind| {
            let [names, targets, pairs] = texts.each_ref().map(|text| Runner::new(text, kind.traits().name));
            (kind, Templates { names, targets, pairs })
        });
        Self { aliases: reading.source.annotation_aliases(), templates: templates.collect(), reading }
    }

    pub fn reading(&self) -> &Reading {
        &self.reading
    }

    pub fn has_flags_of(&self, other: &Self) -> bool {
        self.reading.flags == other.reading.flags
    }

    pub(super) fn source(&self) -> &Source {
        &self.reading.source
    }

    pub fn kinds(&self) -> Vec<(SourceType, &'static Kind)> {
        self.source().kinds(self.reading.dialect)
    }

    pub(super) fn has_flag(&self, flag: &str) -> bool {
        self.reading.flags.iter().any(|argument| argument.starts_with(flag))
    }

    pub(super) fn key(&self, annotation: &str) -> String {
        [self.source().annotation_prefix(), annotation].concat()
    }

    pub(super) fn annotation<'a>(&self, object: &'a Value, name: &str) -> Option<&'a str> {
        object["metadata"]["annotations"][self.key(name)].as_str()
    }

    /// Adds each annotation under an alias again under the prefix, unless that has it already.
    pub fn resolve_aliases(&self, object: &mut Value) {
        let Some(Value::Object(annotations)) = object.pointer_mut("/metadata/annotations") else { return };
        for alias in &self.aliases {
            let twin = |(key, value): (&String, &Value)| Some((self.key(key.strip_prefix(alias)?), value.clone()));
            for (key, value) in annotations.iter().filter_map(twin).collect::<Vec<_>>() {
                annotations.entry(key).or_insert(value);
            }
        }
    }

    /// The annotation by which the object chooses between its hosts and its hostname annotation, with the choice.
    pub(super) fn choice(&self, subject: &Subject<'_>) -> Option<(&'static str, String)> {
        let name = match subject.source {
            SourceType::Ingress => "ingress-hostname-source",
            source if source.traits().name.starts_with("gateway-") => "gateway-hostname-source",
            _ => return None,
        };
        Some((name, self.annotation(subject.object, name)?.to_lowercase()))
    }

    pub(super) fn ignoring_flag(&self, subject: &Subject<'_>, path: &str) -> Option<&'static str> {
        let flag = if path.contains("tls") { "--ignore-ingress-tls-spec" } else { "--ignore-ingress-rules-spec" };
        (subject.source == SourceType::Ingress && self.has_flag(flag)).then_some(flag)
    }

    pub(super) fn reads_annotation(&self, subject: &Subject<'_>, annotation: &str) -> bool {
        let traits = subject.source.traits();
        traits.reads.hostname_annotation
            && self.source().hostname_annotation == HostnameAnnotation::Allow
            && (annotation == "hostname" || traits.naming == Naming::Given)
    }

    /// The names that the object itself spells out, of those that are read.
    pub(super) fn own_names(&self, subject: &Subject<'_>) -> Vec<String> {
        let chooses = |only: &str| self.choice(subject).is_some_and(|(_, choice)| choice == only);
        let paths = subject.kind.hosts.iter().filter(|path| self.ignoring_flag(subject, path).is_none());
        let hosts = paths.filter(|_| !chooses("annotation-only")).flat_map(|path| subject.hosts_at(path));
        let annotations = HOST_ANNOTATIONS.into_iter().filter(|name| self.reads_annotation(subject, name));
        let annotated = annotations.filter_map(|name| self.annotation(subject.object, name)).flat_map(split_hosts);
        distinct(hosts.chain(annotated.filter(|_| !chooses("defined-hosts-only"))))
    }

    /// The templates, if they are run on this object.
    pub(super) fn templates_for(&self, subject: &Subject<'_>) -> Option<&Templates> {
        let templates = self.templates.get(&subject.source)?;
        let applies = self.has_flag("--combine-fqdn-annotation")
            || subject.source == SourceType::Node
            || self.own_names(subject).is_empty();
        applies.then_some(templates)
    }

    /// The names that it asks for, but for those that it takes from other objects.
    pub fn asks(&self, subject: &Subject<'_>) -> Vec<String> {
        let mut names = self.own_names(subject);
        if let Some(Templates { names: plain_names, pairs, .. }) = self.templates_for(subject) {
            if subject.source == SourceType::Node && plain_names.is_some() {
                names.clear();
            }
            let entries = [plain_names, pairs].into_iter().flatten();
            let entries = entries.flat_map(|runner| runner.run(subject.kind.name, subject.object).unwrap_or_default());
            names.extend(entries.filter_map(|entry| entry.split(':').next().map(plain)));
        }
        distinct(names)
    }

    /// What it gives as its targets. `None` if other objects give them.
    pub(super) fn addresses<'a>(&self, subject: &Subject<'a>) -> Option<Vec<&'a str>> {
        if let Some(target) = self.annotation(subject.object, "target").filter(|target| !target.is_empty()) {
            return Some(vec![target]);
        }
        let balanced = ["status.loadBalancer.ingress.ip", "status.loadBalancer.ingress.hostname", "spec.externalIPs"];
        let is_balanced = subject.source == SourceType::Service
            && subject.object["spec"]["type"] == "LoadBalancer"
            && self.annotation(subject.object, "internal-hostname").is_none();
        let paths = if is_balanced { &balanced } else { subject.kind.addresses? };
        Some(paths.iter().flat_map(|path| subject.texts(path)).collect())
    }
}
