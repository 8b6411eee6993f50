//! What can happen to a world.

use std::{collections::BTreeMap, time::Duration};

use base64::{Engine, prelude::BASE64_STANDARD};
use external_dns_operator::{
    decide::{Facts, Managed, SyncState},
    resource::{CONFIRM, gate::REPORT, scope::Names, sources},
};
use harness::{Json, resources};
use serde::Deserialize;
use serde_json::{Value, json};

use super::world::World;
use crate::{V022, settings};

/// Each field that is present takes effect, and lasts.
#[derive(Deserialize, Default)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct Change {
    /// Laid over the resource's spec, or over a valid one if the resource is new. No webhook sees it.
    spec: Option<Value>,
    /// The same without a new generation, as when an older CRD hides fields.
    pruned: Option<Value>,
    confirm: Option<String>,
    /// What its gate reports.
    report: Option<Value>,
    /// Merge patches by `KIND/NAME`. Null deletes.
    objects: BTreeMap<String, Value>,
    /// Their whole content, by name. Null deletes.
    secrets: BTreeMap<String, Option<BTreeMap<String, String>>>,
    ceiling: Option<Names>,
    /// The operator's standing in namespaces of the ceiling.
    managed: BTreeMap<String, String>,
    refusing: Option<Names>,
    failing: Option<Vec<String>>,
    lingering: Option<bool>,
    missing_api: Option<bool>,
    hidden_field: Option<bool>,
    /// Whether the bundle is there. Either way, the operator is told to use one.
    trusted_ca: Option<bool>,
    sync: Option<String>,
    seconds: u64,
}

impl World {
    /// With the Secret of the valid spec, and the namespaces `one`, `two` and `three`.
    pub fn new() -> Self {
        let now = "2030-01-01T00:00:00Z".parse().unwrap();
        let mut world = Self::empty(settings(V022), Facts { now, sync: Some(SyncState::Synced), ..Default::default() });
        let secrets = json!({"aws-keys": {"aws_access_key_id": "id", "aws_secret_access_key": "key"}});
        let objects = json!({"Namespace/one": {}, "Namespace/two": {}, "Namespace/three": {}});
        world.change("", &json!({"secrets": secrets, "objects": objects}));
        world
    }

    pub fn change(&mut self, resource: &str, change: &Value) {
        let change = Change::deserialize(change).unwrap_or_else(|error| panic!("{change}: {error}"));
        self.facts.now += Duration::from_secs(change.seconds);
        self.change_objects(resource, &change);
        if let Some(ceiling) = change.ceiling {
            self.facts.managed = ceiling.iter().map(|name| (name.clone(), standing("Readable"))).collect();
            self.settings.ceiling = Some(ceiling);
        }
        self.facts.managed.extend(change.managed.into_iter().map(|(name, word)| (name, standing(&word))));
        change.refusing.into_iter().for_each(|names| self.refusing = names);
        change.failing.into_iter().for_each(|labels| self.failing = labels);
        self.lingering = change.lingering.unwrap_or(self.lingering);
        if let Some(missing) = change.missing_api {
            self.facts.missing_api =
                sources::optional_apis().into_iter().find(|api| missing && api.plural == "dnsendpoints");
        }
        if let Some(hidden) = change.hidden_field {
            self.facts.hidden_field = hidden.then(|| "spec.policy".into());
        }
        if let Some(present) = change.trusted_ca {
            self.settings.trusted_ca = Some("bundle".into());
            self.facts.trusted_ca_digest = present.then(|| "digest".into());
        }
        change.sync.into_iter().for_each(|word| self.facts.sync = sync_state(&word));
    }

    fn change_objects(&mut self, resource: &str, change: &Change) {
        let key = format!("ExternalDNS/{resource}");
        match &change.spec {
            Some(spec) if self.objects.contains_key(&key) => self.patch(&key, &json!({"spec": spec})),
            Some(spec) => self.put(&key, resources::resource(resource, spec)),
            None => {}
        }
        if let Some(patch) = &change.pruned {
            json_patch::merge(&mut self.objects.get_mut(&key).unwrap()["spec"], patch);
        }
        if let Some(value) = &change.confirm {
            self.patch(&key, &json!({"metadata": {"annotations": {CONFIRM: value}}}));
        }
        if let Some(report) = &change.report {
            self.patch(
                &format!("Ledger/{resource}"),
                &json!({"metadata": {"annotations": {REPORT: report.to_string()}}}),
            );
        }
        for (key, patch) in &change.objects {
            if patch.is_null() { drop(self.objects.remove(key)) } else { self.patch(key, patch) }
        }
        for (name, content) in &change.secrets {
            let key = format!("Secret/{name}");
            let data: Value = content.iter().flatten().map(|(key, text)| (key, BASE64_STANDARD.encode(text))).collect();
            if content.is_none() { drop(self.objects.remove(&key)) } else { self.put(&key, json!({"data": data})) }
        }
    }

    /// Those of its first external-dns.
    pub fn arguments(&self, resource: &str) -> Vec<String> {
        self.object(&super::world::deployment_key(resource))["spec"]["template"]["spec"]["containers"][0]["args"]
            .texts()
    }
}

fn standing(word: &str) -> Managed {
    match word {
        "Readable" => Managed::Readable(Some("uid-of-the-role".into())),
        "NotReadYet" => Managed::NotReadYet,
        "Forbidden" => Managed::Forbidden("its Role is gone".into()),
        other => panic!("no such standing: {other}"),
    }
}

fn sync_state(word: &str) -> Option<SyncState> {
    Some(match word {
        "NotLookedYet" => return None,
        "Synced" => SyncState::Synced,
        "Starting" => SyncState::Starting,
        "Unreachable" => SyncState::Unreachable("timed out".into()),
        "ZoneNotListed" => SyncState::ZoneNotListed("check the zone"),
        "Stale" => SyncState::Stale,
        "Failing" => SyncState::Failing,
        other => panic!("no such state: {other}"),
    })
}
