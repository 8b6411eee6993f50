//! A cluster in memory: it holds objects as JSON, gathers facts from them, and carries decisions out on them.

use std::{collections::BTreeMap, sync::Arc};

use external_dns_operator::{
    decide::{self, Announcement, Decision, Facts, Rival, Subject, Write, observed},
    render::{self, Binding},
    resource::{Settings, Spec, credentials_name, gate::ORDERS, operand_name, scope::Names},
    rules::ownership::Claim,
};
use harness::{Json, chart::merged};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

pub struct World {
    pub settings: Settings,
    /// By `KIND/NAME`. A pod has the name of its resource, and a binding the key that facts give it.
    pub objects: BTreeMap<String, Value>,
    /// Those that no object holds.
    pub facts: Facts,
    /// The namespaces that refuse a binding.
    pub refusing: Names,
    /// The variants of `Write` that fail. The empty text stands for all.
    pub failing: Vec<String>,
    /// Whether a pod that is told to stop stays for now.
    pub lingering: bool,
    announced: BTreeMap<String, Announcement>,
    version: u64,
}

/// What a pass did.
#[derive(Debug, Default)]
pub struct Done {
    /// The labels of the writes that succeeded.
    pub writes: Vec<String>,
    pub decision: Decision,
}

impl Done {
    pub fn is_quiet(&self) -> bool {
        // A dry run stores nothing, and of a journal only the ledger is kept here.
        self.writes.iter().all(|write| ["DryRunDeployment", "ApplyJournal"].contains(&write.as_str()))
            && self.decision.status.is_none()
            && self.decision.events.is_empty()
    }
}

pub fn observe<T: DeserializeOwned>(object: &Value) -> Arc<T> {
    serde_json::from_str(&object.to_string()).unwrap()
}

pub fn deployment_key(resource: &str) -> String {
    format!("Deployment/{}", operand_name(resource))
}

/// `NAMESPACE/ROLE`, with `*` for all namespaces.
pub fn binding_label(key: &str) -> String {
    let (name, namespace) = observed::Binding::split_key(key);
    format!("{}/{}", namespace.unwrap_or("*"), name.rsplit(':').next().unwrap())
}

fn binding_key(binding: &render::BindingObject) -> String {
    observed::Binding::key_of(binding.metadata().name.as_ref().unwrap(), binding.metadata().namespace.as_deref())
}

fn label(write: &Write) -> String {
    match write {
        Write::Bind(binding) => format!("Bind {}", binding_label(&binding_key(binding))),
        Write::Unbind { key, .. } => format!("Unbind {}", binding_label(key)),
        Write::ApplyJournal(object) if json!(object).to_string().contains(ORDERS) => "ApplyLedger".into(),
        Write::Scale(state) => format!("Scale {state:?}"),
        Write::ApplyCopy { take_over: true, .. } => "TakeOverCopy".into(),
        Write::ApplyDeployment { take_over: true, .. } => "TakeOverDeployment".into(),
        other => format!("{other:?}").chars().take_while(char::is_ascii_alphabetic).collect(),
    }
}

impl World {
    pub fn empty(settings: Settings, facts: Facts) -> Self {
        let (objects, refusing, failing, announced) = Default::default();
        Self { settings, objects, facts, refusing, failing, lingering: false, announced, version: 0 }
    }

    pub fn object(&self, key: &str) -> &Value {
        self.objects.get(key).unwrap_or(&Value::Null)
    }

    /// The names and objects of a kind.
    pub fn all(&self, kind: &str) -> impl Iterator<Item = (&str, &Value)> {
        self.objects.iter().filter_map(move |(key, object)| Some((key.strip_prefix(kind)?.strip_prefix('/')?, object)))
    }

    pub fn bindings(&self, resource: &str) -> impl Iterator<Item = (&str, &Value)> {
        self.all("Binding").filter(move |(key, _)| Binding::resource_of(key) == Some(resource))
    }

    /// Stores an object with the metadata that an API server would give it. Its status stays unless it has one.
    pub fn put(&mut self, key: &str, mut object: Value) {
        self.version += 1;
        let (old, name) = (self.object(key), key.split_once('/').unwrap().1);
        if object["status"].is_null() && !old["status"].is_null() {
            object["status"] = old["status"].clone();
        }
        let annotated =
            key.starts_with("Deployment/") && old["metadata"]["annotations"] != object["metadata"]["annotations"];
        let generation =
            old["metadata"]["generation"].as_i64().unwrap_or(0) + i64::from(old["spec"] != object["spec"] || annotated);
        let created = old["metadata"].get("creationTimestamp").cloned().unwrap_or(json!(self.facts.now.to_string()));
        let metadata = json!({
            "name": name, "uid": format!("uid-{name}"), "generation": generation, "creationTimestamp": created,
            "resourceVersion": self.version.to_string(),
        });
        self.objects.insert(key.into(), merged(object, &json!({"metadata": metadata})));
    }

    pub fn patch(&mut self, key: &str, patch: &Value) {
        self.put(key, merged(self.object(key).clone(), patch));
    }

    fn get<T: DeserializeOwned>(&self, key: &str) -> Option<Arc<T>> {
        self.objects.get(key).map(observe)
    }

    fn rivals(&self, name: &str, claim: &Claim) -> Vec<Rival> {
        let mut rivals = Vec::new();
        let others = self.all("ExternalDNS").map(|(other, _)| other).chain(self.all("Pod").map(|(other, _)| other));
        for other in others.filter(|other| *other != name).collect::<std::collections::BTreeSet<_>>() {
            let deployment = self.get::<observed::Deployment>(&deployment_key(other));
            let running = self.objects.contains_key(&format!("Pod/{other}"))
                || deployment.as_ref().is_some_and(|deployment| deployment.wanted > 0);
            let asks = |resource: &Arc<observed::Resource>| {
                Spec::decode(&resource.spec).is_ok_and(|spec| Claim::of(other, &spec).overlaps(claim))
            };
            let asking_since = self.get(&format!("ExternalDNS/{other}")).filter(asks).map(|resource| resource.created);
            if asking_since.is_some() || deployment.as_deref().and_then(claim_of).is_some_and(|had| had.overlaps(claim))
            {
                let spec = self
                    .get::<observed::Resource>(&format!("ExternalDNS/{other}"))
                    .map(|found| Spec::decode(&found.spec));
                let sweeps = matches!(spec, Some(Ok(spec)) if spec.sweeps());
                rivals.push(Rival { name: other.into(), asking_since, running, sweeps });
            }
        }
        rivals
    }

    fn gather_objects(&self, name: &str) -> Facts {
        let copy = self.objects.get(&format!("Secret/{}", credentials_name(name)));
        let is_labelled = |copy: &&Value| copy["metadata"]["labels"][render::MANAGED_BY_LABEL].is_string();
        Facts {
            deployment: self.get(&deployment_key(name)),
            journal: (self.all("Ledger").filter(|(own, _)| *own == name))
                .map(|(_, found)| ((render::JournalKind::ConfigMap, found["name"].text().into()), observe(found)))
                .collect(),
            service_account: self.get(&format!("ServiceAccount/{}", operand_name(name))),
            copy: copy.filter(is_labelled).map(observe),
            unlabelled_copy: copy.filter(|copy| !is_labelled(copy)).map(observe),
            pods: self.get(&format!("Pod/{name}")).into_iter().collect(),
            bindings: self.bindings(name).map(|(key, binding)| (key.into(), observe(binding))).collect(),
            namespaces: self.all("Namespace").map(|(name, found)| (name.into(), observe(found))).collect(),
            external_secrets: self.all("ExternalSecret").map(|(name, found)| (name.into(), observe(found))).collect(),
            announced: self.announced.get(name).copied(),
            ..self.facts.clone()
        }
    }

    fn gather(&self, subject: &Subject<'_>) -> Facts {
        let (name, mut facts) = (subject.name, self.gather_objects(subject.name));
        if let Ok(spec) = subject.spec {
            facts.rivals = self.rivals(name, &Claim::of(name, spec));
            if let Some(account) = spec.workload().existing_account() {
                facts.existing_account = self.get(&format!("ServiceAccount/{account}"));
                facts.account_sharers =
                    self.all("ExternalDNS").map(|(name, found)| (name.into(), observe(found))).collect();
            }
        }
        if let Some(claim) = subject.deployment(&facts).filter(|found| found.wanted == 0).and_then(claim_of) {
            facts.deployment_rivals = self.rivals(name, &claim);
        }
        for name in decide::secret_names(subject, &facts) {
            facts.secrets.extend(self.get(&format!("Secret/{name}")).map(|secret| (name, secret)));
        }
        for name in decide::secrets_to_read(subject, &facts) {
            facts.contents.extend(self.get(&format!("Secret/{name}")).map(|secret| (name, secret)));
        }
        facts.sync = facts.sync.take().filter(|_| facts.pod().is_some());
        facts
    }

    fn write(&mut self, name: &str, write: &Write) {
        let (deployment, copy) = (deployment_key(name), format!("Secret/{}", credentials_name(name)));
        match write {
            Write::Bind(binding) => self.put(&format!("Binding/{}", binding_key(binding)), json!(binding)),
            Write::Unbind { key, .. } => drop(self.objects.remove(&format!("Binding/{key}"))),
            Write::ApplyServiceAccount(account) => {
                self.put(&format!("ServiceAccount/{}", operand_name(name)), json!(account));
            }
            Write::ApplyCopy { secret, .. } => self.put(&copy, json!(secret)),
            Write::DeleteCopy { .. } => drop(self.objects.remove(&copy)),
            Write::ApplyDeployment { deployment: object, .. } => self.put(&deployment, json!(object)),
            Write::Scale(state) => self.patch(
                &deployment,
                &json!({"metadata": {"annotations": {render::STATE: state}}, "spec": {"replicas": state.replicas()}}),
            ),
            Write::Restart { credentials_digest } => {
                let metadata = json!({"annotations": {render::CREDENTIALS_HASH: credentials_digest}});
                self.patch(&deployment, &json!({"spec": {"template": {"metadata": metadata}}}));
            }
            Write::DeletePod { name, .. } => drop(self.objects.remove(&format!("Pod/{name}"))),
            Write::ApplyJournal(object) if json!(object).to_string().contains(ORDERS) => {
                self.patch(&format!("Ledger/{name}"), &merged(json!(object), &json!({"name": object.key().1})));
            }
            Write::DeleteJournal { .. } => drop(self.objects.remove(&format!("Ledger/{name}"))),
            // The others store nothing that is read back here.
            _ => {}
        }
    }

    /// One reconcile, in which each write error becomes a fact of a new decision.
    pub fn pass(&mut self, name: &str) -> Done {
        let (key, mut writes) = (format!("ExternalDNS/{name}"), Vec::new());
        let Some(resource) = self.get::<observed::Resource>(&key) else {
            for write in decide::after_deletion(&self.gather_objects(name)) {
                self.write(name, &write);
                writes.push(label(&write));
            }
            return Done { writes, ..Done::default() };
        };
        let (spec, settings) = (Spec::decode(&resource.spec), self.settings.clone());
        let subject = Subject { name, resource: &resource, spec: &spec, settings: &settings };
        let (mut refusals, mut failure) = (BTreeMap::new(), None);
        loop {
            let facts = Facts { refusals: refusals.clone(), failure: failure.clone(), ..self.gather(&subject) };
            let decision = decide::decide(&subject, &facts);
            let succeeded = decision.stages.iter().all(|stage| {
                let before = writes.len();
                for write in stage {
                    let place =
                        if let Write::Bind(binding) = write { binding.metadata().namespace.clone() } else { None };
                    if let Some(namespace) = place.filter(|namespace| self.refusing.contains(namespace)) {
                        refusals.insert(namespace, "the binding is refused".to_owned());
                    } else if self.failing.iter().any(|start| format!("{write:?}").starts_with(start)) {
                        failure = Some("the write has failed".to_owned());
                    } else {
                        self.write(name, write);
                        writes.push(label(write));
                    }
                }
                writes.len() - before == stage.len()
            });
            if succeeded || facts.failure.is_some() {
                decision.status.iter().for_each(|status| self.patch(&key, &json!({"status": status})));
                self.announced.remove(name);
                self.announced.extend(decision.announced.map(|said| (name.to_owned(), said)));
                return Done { writes, decision };
            }
            assert_ne!((&refusals, &failure), (&facts.refusals, &None), "a refused binding is tried again at once");
        }
    }

    /// What Kubernetes does for a resource: it collects garbage, and rolls the Deployment out. True if anything changed.
    pub fn run_controllers(&mut self, name: &str) -> bool {
        let (before, key, pod) = (self.objects.clone(), deployment_key(name), format!("Pod/{name}"));
        if !before.contains_key(&format!("ExternalDNS/{name}")) {
            let uid = format!("uid-{name}");
            self.objects.retain(|_, object| object["metadata"]["ownerReferences"][0]["uid"] != uid);
        }
        let deployment = self.object(&key).clone();
        let (replicas, generation) = (&deployment["spec"]["replicas"], &deployment["metadata"]["generation"]);
        let is_observed = deployment["status"]["observedGeneration"] == *generation;
        if *replicas == 1 && !(is_observed && self.objects.contains_key(&pod)) {
            let (template, status) =
                (&deployment["spec"]["template"], json!({"phase": "Running", "podIP": "192.0.2.1"}));
            self.put(&pod, merged(template.clone(), &json!({"status": status})));
        } else if *replicas != 1 && !self.lingering {
            self.objects.remove(&pod);
        } else if *replicas != 1
            && self.object(&pod)["metadata"]["deletionTimestamp"].text().is_empty()
            && before.contains_key(&pod)
        {
            self.patch(&pod, &json!({"metadata": {"deletionTimestamp": self.facts.now.to_string()}}));
        }
        if !is_observed {
            let status = json!({
                "observedGeneration": generation,
                "replicas": replicas, "updatedReplicas": replicas, "availableReplicas": replicas,
            });
            self.patch(&key, &json!({"status": status}));
        }
        self.objects != before
    }

    /// Runs until nothing changes, and returns the passes of one resource.
    pub fn settle(&mut self, watched: &str) -> Vec<Done> {
        let mut passes = Vec::new();
        for _ in 0..10 {
            let names: Names = self.all("ExternalDNS").map(|(name, _)| name).chain([watched]).map(Into::into).collect();
            let mut is_quiet = true;
            for name in names {
                let done = self.pass(&name);
                is_quiet &= done.is_quiet() & !self.run_controllers(&name);
                passes.extend((name == watched).then_some(done));
            }
            if is_quiet {
                return passes;
            }
        }
        panic!("it never settles: {:?}", passes.last());
    }
}

fn claim_of(deployment: &observed::Deployment) -> Option<Claim> {
    serde_json::from_str(deployment.claim.as_ref()?).ok()
}
