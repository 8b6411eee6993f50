//! One resource's verdicts on a name: its gate's states, and then what the objects and the spec can tell.

use super::{Verdict, objects::Found};
use crate::{
    cli::remote::cluster::Snapshot,
    dialect::Dialect,
    names::{Reader, Reading, Subject, domains::DomainFilter, validity::name_fault},
    resource::{NameReason, NameState, Spec, scope::Scope},
    syntax::text::listed,
};

pub(super) struct Witness {
    snapshot: Snapshot,
    pub spec: Spec,
    reader: Reader,
    /// `None` without a gate's word.
    states: Option<Vec<NameState>>,
}

impl Witness {
    pub fn new(snapshot: Snapshot, spec: Spec, states: Option<Vec<NameState>>) -> Self {
        Self { reader: Reader::new(Reading::of(&spec, Dialect::V022)), snapshot, spec, states }
    }

    pub fn verdicts(&self, name: &str, objects: &[Found]) -> Vec<Verdict> {
        let verdict = |source: Option<String>, published: bool, (reason, message): (NameReason, String)| Verdict {
            resource: self.snapshot.resource.name().into(),
            source,
            name: name.into(),
            published,
            reason,
            message,
            lingers: false,
        };
        let states: Vec<&NameState> = self.states.iter().flatten().filter(|state| state.name == name).collect();
        let mut verdicts: Vec<_> = states
            .iter()
            .map(|state| Verdict {
                lingers: state.lingers(),
                ..verdict(state.source.clone(), state.published, (state.reason, self.tell(state)))
            })
            .collect();
        for Found { source, kind, object } in objects {
            let mut object = std::borrow::Cow::Borrowed(object);
            if !self.spec.source.annotation_prefix_aliases.is_empty() {
                self.reader.resolve_aliases(object.to_mut());
            }
            let subject = Subject { source: *source, kind, object: &object };
            let label = Some(subject.label());
            if !states.iter().any(|state| state.wanted && state.source == label) {
                verdicts.extend(self.examine(&subject, name).map(|found| verdict(label, false, found)));
            }
        }
        verdicts
    }

    fn tell(&self, state: &NameState) -> String {
        let record = format!("{} {}", state.record_type, listed(&state.targets));
        let mut parts =
            vec![if record.trim().is_empty() { state.message.clone() } else { format!("{record}: {}", state.message) }];
        parts.extend(state.warning.iter().map(|warning| format!("Note that {warning}")));
        parts.extend(state.shared.then(|| "Several namespaces ask for it; spec.tenants would give it to one".into()));
        parts.extend(self.snapshot.staleness().map(|cause| format!("This is the last state known, as {cause}")));
        parts.join(". ")
    }

    /// `None` if the object has nothing to do with the name.
    fn examine(&self, subject: &Subject<'_>, name: &str) -> Option<(NameReason, String)> {
        let is_asked = self.reader.asks(subject).iter().any(|asked| asked == name);
        let unread =
            || self.reader.unread_names(subject).into_iter().find(|(host, _)| host == name).map(|(_, cause)| cause);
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
