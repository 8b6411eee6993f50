//! One resource's verdicts on a name: its gate's states, and then what the objects and the spec can tell.

use k8s_openapi::jiff::Timestamp;

use super::{Verdict, objects::Found};
use crate::{
    cli::remote::{
        audit,
        cluster::{Cluster, Snapshot},
        diff::Line,
        error::Error,
    },
    dialect::Dialect,
    gate::{
        io::journal::names::Shard,
        model::{Action, Change, history::Outcome},
    },
    names::{Reader, Reading, Subject, domains::DomainFilter, validity::name_fault},
    resource::{Finding, FindingKind, NameReason, NameState, Spec, scope::Scope},
};

pub(super) struct Witness {
    snapshot: Snapshot,
    pub spec: Spec,
    reader: Reader,
    /// `None` without a gate's word.
    states: Option<Vec<NameState>>,
    findings: Vec<Finding>,
}

impl Witness {
    pub fn new(snapshot: Snapshot, spec: Spec, stored: Option<Shard>) -> Self {
        let (states, findings) = stored.map_or((None, Vec::new()), |stored| (Some(stored.states), stored.findings));
        Self { reader: Reader::new(Reading::of(&spec, Dialect::V022)), snapshot, spec, states, findings }
    }

    /// The name's records that are not the resource's.
    pub fn strangers(&self, name: &str) -> Vec<Verdict> {
        let verdict = |found: &Finding| {
            let reason = match found.finding {
                FindingKind::Unowned => NameReason::Unowned,
                FindingKind::OwnedByOther => NameReason::OwnedByOther,
                _ => return None,
            };
            let message = format!("{}; its type is {}", audit::message(found), found.record_type);
            Some(Verdict::new(self.snapshot.resource.name(), None, name, (reason, message)))
        };
        self.findings.iter().filter(|found| found.name == name).filter_map(verdict).collect()
    }

    /// The name's last change, if that was its deletion.
    pub async fn deletion(
        &self,
        cluster: &Cluster,
        name: &str,
        namespace: Option<&str>,
    ) -> Result<Option<Verdict>, Error> {
        let (entries, resource) = (cluster.history(&self.snapshot).await?, self.snapshot.resource.name());
        let made = entries.iter().filter(|entry| entry.result == Outcome::Applied);
        let changes = made.flat_map(|entry| entry.changes.iter().map(move |change| (entry, change)));
        let last = changes.filter(|(_, change)| change.name() == name).max_by_key(|(entry, _)| entry.time);
        let is_told = |change: &Change| {
            change.action() == Action::Delete && (namespace.is_none() || change.namespace() == namespace)
        };
        Ok(last.filter(|(_, change)| is_told(change)).map(|(entry, change)| {
            let (time, line) = (Timestamp::from_second(entry.time / 1000).unwrap_or_default(), Line::of(change));
            let undo = cluster.call.command(&["undo", resource, &entry.id, name]);
            let message = format!("at {time}, as {}; to bring it back: {undo}", line.cause_and_people());
            let source = change.record().and_then(|record| record.source()).map(String::from);
            Verdict::new(resource, source, name, (NameReason::Deleted, message))
        }))
    }

    pub fn verdicts(&self, name: &str, objects: &[Found]) -> Vec<Verdict> {
        let resource = self.snapshot.resource.name();
        let states: Vec<&NameState> = self.states.iter().flatten().filter(|state| state.name == name).collect();
        // The objects tell more of what never reaches the collector, such as a domain that is not the resource's.
        let is_found = |state: &NameState| {
            objects.iter().any(|Found { source, kind, object }| {
                state.source == Some(Subject { source: *source, kind, object }.label())
            })
        };
        let told = states.iter().filter(|state| !(state.is_uncollected() && is_found(state)));
        let mut verdicts: Vec<_> = told.map(|state| Verdict::of(resource, state)).collect();
        if let Some(cause) = self.snapshot.staleness() {
            verdicts.iter_mut().for_each(|verdict| {
                verdict.message = format!("{}. This is the last state known, as {cause}", verdict.message);
            });
        }
        for Found { source, kind, object } in objects {
            let mut object = std::borrow::Cow::Borrowed(object);
            if !self.spec.source.annotation_prefix_aliases.is_empty() {
                self.reader.resolve_aliases(object.to_mut());
            }
            let subject = Subject { source: *source, kind, object: &object };
            let label = Some(subject.label());
            if !states.iter().any(|state| state.wanted && state.source == label) {
                verdicts.extend(self.examine(&subject, name).map(|found| Verdict::new(resource, label, name, found)));
            }
        }
        verdicts
    }

    /// `None` if the object has nothing to do with the name.
    fn examine(&self, subject: &Subject<'_>, name: &str) -> Option<(NameReason, String)> {
        let is_asked = self.reader.asks(subject).iter().any(|asked| asked == name);
        let unread = || {
            self.reader.unread_names(subject).into_iter().find(|unread| unread.host == name).map(|unread| unread.cause)
        };
        let unread = if is_asked { None } else { Some(unread()?) };
        let filter = DomainFilter::new(&self.spec.domains, self.spec.provider.block().served_zones());
        let obstacles = [
            filter.obstacle(name),
            self.scope_against(subject).map(|cause| (NameReason::OutsideScope, cause)),
            self.reader.filter_against(subject).or(unread).map(|cause| (NameReason::Filtered, cause)),
            name_fault(name).map(|cause| (NameReason::InvalidName, cause)),
            self.reader.lack_of_address(subject).map(|cause| (NameReason::NoTarget, cause)),
            self.reader.fault_of_targets(subject, name).map(|cause| (NameReason::InvalidTarget, cause)),
        ];
        obstacles.into_iter().flatten().next().or_else(|| Some(self.remainder(subject, name)))
    }

    fn scope_against(&self, subject: &Subject<'_>) -> Option<String> {
        let (namespace, scope) = (subject.namespace()?, Scope::of(&self.spec.source)?);
        if scope.list.as_ref().is_some_and(|list| !list.contains(namespace)) {
            return Some(format!("the namespace {namespace} is not in spec.source.namespaces; add it there"));
        }
        let selector = crate::syntax::selector::text(self.spec.source.namespace_selector.as_ref());
        let fix = selector.map(|selector| format!("give it the labels {selector}, and ")).unwrap_or_default();
        let is_read = self.snapshot.resource.status.namespaces.as_ref()?.iter().any(|read| read == namespace);
        (!is_read).then(|| format!("the namespace {namespace} is not read; {fix}see the condition NamespacesResolved"))
    }

    /// For an object with nothing against it, and no state.
    fn remainder(&self, subject: &Subject<'_>, name: &str) -> (NameReason, String) {
        let resource = &self.snapshot.resource;
        let mut examples = resource.status.records.iter().flat_map(|records| &records.examples);
        if let Some(example) = examples.find(|found| found.name == name && found.source == Some(subject.label())) {
            (example.reason, example.message.clone())
        } else if let Some(cause) = self.snapshot.staleness() {
            (NameReason::Pending, format!("nothing is against it, but {cause}"))
        } else if !self.spec.has_gate() && self.spec.is_dry_run() {
            (NameReason::Held, "the resource is a dry run; remove spec.dryRun".into())
        } else if !self.spec.has_gate() {
            (NameReason::Unverified, "nothing in the object or the spec is against it, but only a gate sees the zone; check with dig, or turn the gate on".into())
        } else if self.states.is_none() {
            (
                NameReason::Unverified,
                "nothing in the object or the spec is against it; a problem would be among the object's Events".into(),
            )
        } else if self.reader.takes_address_from_others(subject) {
            let kind = subject.kind.name;
            (
                NameReason::NoTarget,
                format!(
                    "external-dns finds no address for the {kind}; check the Gateway, Service or pods that should give one"
                ),
            )
        } else {
            (NameReason::Pending, "external-dns has not asked for it; try again in a moment, then see its log".into())
        }
    }
}
