//! Two accounts at one provider, for the same objects: a gated resource writes to one, and plain external-dns to the other.

use harness::{
    Json,
    accounts::{Account, Service},
    api,
    chart::merged,
    cloud::IDENTITY,
    eventually,
    names::{PREFIX, command},
    operand, plain,
    resources::{self, create},
    stand_ins,
};
use serde_json::{Value, json};
use tempfile::TempDir;

pub struct Pair {
    /// Of the resource and of its namespace.
    pub name: String,
    pub plain: Account,
    pub gated: Account,
    containers: Vec<Value>,
    files: TempDir,
}

fn spec(account: &Account, name: &str, settings: &Value) -> Value {
    let source = json!({"type": "Ingress", "additionalTypes": ["CRD"], "hostnameAnnotation": "Allow"});
    let types = ["A", "AAAA", "CNAME", "TXT", "MX"];
    merged(merged(account.spec(name), &json!({"source": source, "recordTypes": types})), settings)
}

impl Pair {
    pub fn new(service: Service, zones: &[&str], settings: &Value) -> Self {
        let (name, files) = (format!("{service:?}").to_lowercase(), tempfile::tempdir().unwrap());
        let ([plain, gated], root) = ([(); 2].map(|()| Account::open(service, zones)), files.path().to_str().unwrap());
        plain::mount(root, "/etc/cloud/ca.crt", &IDENTITY.0);
        for (key, content) in plain.access(&name).1.as_object().unwrap() {
            let file = if key == "credentials" { "aws-credentials" } else { key };
            plain::mount(root, &format!("/etc/kubernetes/{file}"), content.text());
        }
        api::namespaces(&[&name]);
        api::secret(&name, &gated.access(&name).1);
        let gate =
            json!({"safety": {"deletionDelaySeconds": 0, "maxDeletions": 100}, "source": {"namespaces": [name]}});
        create(&name, &merged(spec(&gated, &name, settings), &gate));
        let containers = plain::render(&resources::resource(&name, &spec(&plain, &name, settings)));
        Self { name, plain, gated, containers, files }
    }

    pub fn service(&self) -> Service {
        self.gated.service
    }

    fn object_name(host: &str) -> String {
        host.replace('*', "any").replace('.', "-")
    }

    /// An Ingress with these annotations, each after the prefix.
    pub fn point(&self, host: &str, target: &str, annotations: &[(&str, &str)]) {
        let mut ingress = operand::ingress(&self.name, &Self::object_name(host), host, target);
        annotations
            .iter()
            .for_each(|(key, value)| ingress["metadata"]["annotations"][format!("{PREFIX}{key}")] = json!(value));
        api::apply(&ingress);
    }

    pub fn remove(&self, host: &str) {
        api::delete(&api::path_of(&operand::ingress(&self.name, &Self::object_name(host), host, "")));
    }

    /// A DNSEndpoint with a record for each name, type and target.
    pub fn ask(&self, object: &str, records: &[[&str; 3]]) {
        let record =
            |[name, kind, target]: &[&str; 3]| json!({"dnsName": name, "recordType": kind, "targets": [target]});
        let spec = json!({"spec": {"endpoints": records.iter().map(record).collect::<Value>()}});
        api::apply(&stand_ins::DNS_ENDPOINT.object(&self.name, object, &spec));
    }

    /// One sync of each process. Returns the calls that it made, and its log.
    pub fn sync_plain(&self) -> (usize, String) {
        let (before, root) = (self.plain.state().calls, self.files.path().to_str().unwrap());
        let logs =
            self.containers.iter().map(|container| plain::sync(container, &self.name, root, |_| "dummy".into()).stderr);
        let log = String::from_utf8(logs.flatten().collect()).unwrap();
        (self.plain.state().calls - before, log)
    }

    #[track_caller]
    pub fn await_records(&self, step: &str, expected: &[String]) {
        eventually(&format!("{} to have the expected records after {step}", self.name), || {
            let found = self.gated.records();
            let only = |these: &[String], others: &[String]| {
                these.iter().filter(|line| !others.contains(line)).cloned().collect::<Vec<_>>()
            };
            (found == expected).then_some(()).ok_or_else(|| {
                format!(
                    "surplus {:?}, missing {:?}, {}",
                    only(&found, expected),
                    only(expected, &found),
                    resources::status(&self.name)
                )
            })
        });
    }

    /// Both end with the same records, and no name was missing more often or for longer behind the gate.
    #[track_caller]
    pub fn compare(&self, step: &str, syncs: usize) -> Vec<String> {
        let before = self.plain.records();
        let log: String = (0..syncs).map(|_| self.sync_plain().1).collect();
        let expected = self.plain.records();
        assert_ne!(expected, before, "{}: {step} changed nothing: {log}", self.name);
        self.await_records(step, &expected);
        let plain = self.plain.state().take_gaps();
        for (name, gap) in self.gated.state().take_gaps() {
            let other = plain.get(&name).copied().unwrap_or_default();
            assert!(
                gap.times <= other.times && gap.listings <= other.listings,
                "{}, {step}: {name} had {gap:?}, and {other:?} without the gate",
                self.name
            );
        }
        expected
    }

    /// The ids of the history, newest first, once everything has been read back.
    #[track_caller]
    pub fn await_history(&self) -> Vec<String> {
        eventually(&format!("{} to read its writes back", self.name), || {
            let history: Value =
                serde_json::from_str(&command(&format!("history {} -o json", self.name)).ok()).unwrap();
            if history.items().iter().any(|entry| entry["result"] == "Unconfirmed") {
                harness::pause(1000);
                return Err(history);
            }
            Ok(history
                .items()
                .iter()
                .filter(|entry| entry["result"] == "Applied")
                .map(|entry| entry["id"].text().to_owned())
                .collect())
        })
    }

    /// Waits until the problems are just these, each a name and a reason. Returns their messages.
    #[track_caller]
    pub fn await_problems(&self, expected: &[(&str, &str)]) -> Vec<String> {
        eventually(&format!("{} to have the problems {expected:?}", self.name), || {
            let records = resources::status(&self.name)["records"].take();
            let (examples, count) =
                (records["examples"].items(), |field: &str| records[field].as_u64().unwrap_or_default());
            let found: Vec<_> =
                examples.iter().map(|example| (example["name"].text(), example["reason"].text())).collect();
            let is_settled = count("published") > 0 && count("published") + count("problems") == count("wanted");
            let messages = examples.iter().map(|example| example["message"].text().to_owned()).collect();
            if found == expected && is_settled { Ok(messages) } else { Err(records.clone()) }
        })
    }
}
