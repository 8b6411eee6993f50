//! A zone at one provider, with a check that no name in it is ever missing.

use harness::{
    Json,
    accounts::{Account, Service},
    api,
    chart::merged,
    dns::{self, Row, Server},
    eventually, gate,
    names::command,
    operand,
    process::json_of,
    reader::Reader,
    resources::create,
};
use serde_json::{Value, json};

/// The TTL of what is made by hand.
pub const TTL: u64 = 1234;

enum Provider {
    Bind(Box<Server>, Reader),
    Account(Account),
}

pub struct Site {
    pub name: String,
    provider: Provider,
}

pub fn host(label: &str) -> String {
    format!("{label}.example.com")
}

pub fn row(label: &str, kind: &str, value: &str) -> Row {
    Row { name: host(label), kind: kind.into(), value: value.into(), ttl: TTL }
}

/// The ownership record of an A record, under the default prefix.
pub fn ownership(label: &str, owner: &str) -> Row {
    row(&format!("external-dns-a-{label}"), "TXT", &format!("\"heritage=external-dns,external-dns/owner={owner}\""))
}

/// An Ingress that points these labels at `target`.
pub fn ingress(namespace: &str, name: &str, labels: &[impl AsRef<str>], target: &str) -> Value {
    let rules: Value = labels.iter().map(|label| json!({"host": host(label.as_ref())})).collect();
    merged(operand::ingress(namespace, name, "", target), &json!({"spec": {"rules": rules}}))
}

/// The JSON that a command prints, when it exits so.
#[track_caller]
pub fn answer(code: i32, line: &str) -> Value {
    json_of(&command(&format!("{line} -o json")), code)
}

/// A line for each item, with these fields.
pub fn table(items: &Value, fields: &[&str]) -> Vec<String> {
    let line = |item: &Value| fields.iter().map(|field| item[field].text()).collect::<Vec<_>>().join(" ");
    dns::sorted(items.items().iter().map(|item| line(item).replace(".example.com", "").trim().to_owned()).collect())
}

impl Site {
    pub fn bind() -> Self {
        Self { name: "bind".into(), provider: Provider::Bind(Server::bind().into(), Reader::start()) }
    }

    pub fn at(service: Service) -> Self {
        let (name, account) = (format!("{service:?}").to_lowercase(), Account::open(service, &["example.com"]));
        api::secret(&name, &account.access(&name).1);
        Self { name, provider: Provider::Account(account) }
    }

    /// It reads the Ingresses of this namespace.
    pub fn spec(&self, namespace: &str, owner: &str) -> Value {
        let access = match &self.provider {
            Provider::Bind(server, _) => json!({"provider": server.provider}),
            Provider::Account(account) => account.spec(&self.name),
        };
        let (source, registry) = (gate::ingresses_of(&[namespace]), json!({"ownerID": owner}));
        let safety = json!({"deletionDelaySeconds": 0});
        merged(access, &json!({"source": source, "registry": registry, "intervalSeconds": 10, "safety": safety}))
    }

    /// Makes a resource and its namespace, and returns the name of both, which is also its owner id.
    pub fn resource(&self, role: &str, settings: &Value) -> String {
        let name = format!("{}-{role}", self.name);
        api::namespaces(&[&name]);
        create(&name, &merged(self.spec(&name, &name), settings));
        name
    }

    pub fn add(&self, rows: &[Row]) {
        match &self.provider {
            Provider::Account(account) => account.add(rows),
            Provider::Bind(..) => {
                let line = |Row { name, kind, value, ttl }: &Row| format!("update add {name} {ttl} {kind} {value}");
                dns::update_zone(&rows.iter().map(line).collect::<Vec<_>>().join("\n"));
            }
        }
    }

    pub fn rows(&self) -> Vec<Row> {
        let mut rows = match &self.provider {
            Provider::Bind(..) => dns::transfer(),
            Provider::Account(account) => account.rows(),
        };
        rows.sort();
        rows
    }

    /// The names of the ownership records whose text has this part.
    pub fn texts_with(&self, part: &str) -> Vec<String> {
        self.rows()
            .into_iter()
            .filter(|row| row.kind == "TXT" && row.value.contains(part))
            .map(|row| row.name)
            .collect()
    }

    /// Waits until each label has these addresses. From then on, none of them may be missing.
    #[track_caller]
    pub fn await_addresses(&self, labels: &[impl AsRef<str>], addresses: &[&str]) {
        let names: Vec<String> = labels.iter().map(|label| host(label.as_ref())).collect();
        eventually(&format!("{} to answer {} with {addresses:?}", self.name, names[0]), || {
            let rows = self.rows();
            let of = |name: &String| {
                rows.iter().filter(|row| row.name == *name && row.kind == "A").map(|row| row.value.clone()).collect()
            };
            names.iter().map(of).find(|found: &Vec<String>| found != addresses).map_or(Ok(()), Err)
        });
        self.assert_no_gap();
        if let Provider::Bind(_, reader) = &self.provider {
            reader.follow(names);
        }
    }

    /// A stand-in sees every write. A name that begins with `gone` is meant to go.
    #[track_caller]
    pub fn assert_no_gap(&self) {
        let missed: Vec<String> = match &self.provider {
            Provider::Bind(_, reader) => reader.missed(),
            Provider::Account(account) => {
                account.state().gaps.iter().filter(|(_, gap)| gap.times > 0).map(|(name, _)| name.clone()).collect()
            }
        };
        assert!(missed.iter().all(|name| name.starts_with("gone")), "{} has lacked {missed:?}", self.name);
    }
}
