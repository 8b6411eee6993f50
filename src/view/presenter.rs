//! What the view changes in one resource's objects.

use std::sync::Arc;

use serde_json::Value;

use super::{Extras, Objects, Rewrite, entry::Entry, objects::NAMESPACES};
use crate::{
    k8s::watch::Object,
    names::{Findings, LAST_APPLIED, Reader, Subject},
    resource::sources::{Kind, SourceType},
};

#[derive(Default)]
pub struct Presenter {
    reader: Option<Arc<Reader>>,
    rewrite: Option<Rewrite>,
    objects: Option<Arc<Objects>>,
    /// Set if a gate follows, and these objects ask for names.
    pub kind: Option<(SourceType, &'static Kind)>,
    has_labels_for_gate: bool,
}

impl Presenter {
    pub fn new(resource: &str, extras: &Extras) -> Self {
        let mut kinds = extras.reader.iter().filter(|_| extras.objects.is_some()).flat_map(|reader| reader.kinds());
        Self {
            kind: kinds.find(|(_, kind)| kind.resource.to_string() == resource),
            reader: extras.reader.clone(),
            rewrite: extras.rewrite.clone(),
            objects: extras.objects.clone(),
            has_labels_for_gate: resource == NAMESPACES,
        }
    }

    pub fn present(&self, object: &mut Object) -> Findings {
        let shown = self.reader.as_ref().and_then(|reader| {
            let mut json: Value = serde_json::from_str(object.json.get()).ok()?;
            let revision = self.kind.map_or(0, |(source, kind)| Subject { source, kind, object: &json }.revision());
            reader.resolve_aliases(&mut json);
            self.rewrite.iter().for_each(|rewrite| rewrite(&mut json));
            let findings = self.kind.map(|kind| reader.present(kind, &mut json)).unwrap_or_default();
            // It doubles an object's size, and v0.22 drops it too.
            json.pointer_mut("/metadata/annotations")
                .and_then(Value::as_object_mut)
                .map(|all| all.remove(LAST_APPLIED));
            object.json = serde_json::value::to_raw_value(&json).ok()?;
            Some(Findings { revision, ..findings })
        });
        shown.unwrap_or_default()
    }

    /// Tells the gate of what the collector's watches will not.
    pub fn announce(&self, old: Option<&Entry>, new: Option<&Entry>) {
        let Some(objects) = &self.objects else { return };
        let request = |entry: Option<&Entry>| entry.map_or(0, |entry| entry.findings.request);
        if let Some(entry) = new.or(old).filter(|_| request(old) != request(new)) {
            *objects.arrivals.lock().entry(entry.key.0.to_string()).or_default() += 1;
        }
        let is_revised = |new: &&Entry| old.is_none_or(|old| old.findings.revision != new.findings.revision);
        if let Some(((_, kind), new)) = self.kind.zip(new.filter(is_revised)) {
            objects.note_revision(&new.source(kind.label));
        }
        if self.has_labels_for_gate || old.into_iter().chain(new).any(|entry| !entry.findings.flaws.is_empty()) {
            objects.changed.notify_one();
        }
    }
}
