//! Stand-ins for an account at a DNS provider. They keep records, count calls, and can lag or refuse.
//!
//! Their rules come from external-dns's source and the providers' SDKs. None has been compared with the real service.

mod azure;
mod blue_cat;
mod by_hand;
mod cloudflare;
mod google;
mod infoblox;
mod power_dns;
mod route53;

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::{Arc, Mutex, MutexGuard},
    time::{Duration, Instant},
};

use serde_json::{Value, json};

use crate::{
    NAMESPACE, api,
    cloud::{AZURE_TENANT, Answer, Cloud, IDENTITY},
    node::HOST,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Service {
    Route53,
    Cloudflare,
    Azure,
    Google,
    Infoblox,
    BlueCat,
    /// The real server, behind the stand-in's counter.
    PowerDns,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    /// Without a final dot.
    pub name: String,
    pub kind: String,
    /// What tells it from others of its name and type.
    pub id: String,
    /// As the API has it.
    pub body: Value,
}

#[derive(Clone)]
pub struct Zone {
    pub id: String,
    pub name: String,
    pub is_private: bool,
    pub records: Vec<Record>,
}

/// How often a name has lost its last address or alias, and how many listings of its zone were served while it had none.
#[derive(Clone, Copy, Debug, Default)]
pub struct Gap {
    pub times: usize,
    pub listings: usize,
    is_open: bool,
}

#[derive(Default)]
pub struct State {
    pub zones: Vec<Zone>,
    /// Listings show the zones as they were this long ago.
    pub lag: Duration,
    pub refuses_writes: bool,
    /// Only BlueCat's has sessions.
    pub has_session: bool,
    pub calls: usize,
    pub gaps: BTreeMap<String, Gap>,
    /// The zones before each write.
    past: Vec<(Instant, Vec<Zone>)>,
    server: Option<power_dns::Server>,
}

impl Record {
    fn new(name: &str, kind: &str, id: &str, body: Value) -> Self {
        Self { name: name.trim_end_matches('.').into(), kind: kind.into(), id: id.into(), body }
    }

    fn has_key_of(&self, other: &Self) -> bool {
        (&self.name, &self.kind, &self.id) == (&other.name, &other.kind, &other.id)
    }

    /// Why it cannot join these records. A name that begins with `bad` is refused in words of its own.
    fn obstacle(&self, others: &[Self]) -> Option<String> {
        let is_beside_alias = |other: &Self| {
            other.name == self.name && other.kind != self.kind && [&self.kind, &other.kind].contains(&&"CNAME".into())
        };
        let bad = self.name.strip_prefix("bad").map(|rest| format!("rule {} forbids that name", &rest[..1]));
        bad.or_else(|| others.iter().any(is_beside_alias).then(|| "a CNAME stands alone".into()))
    }
}

impl State {
    fn place(&self, id: &str) -> usize {
        self.zones.iter().position(|zone| zone.id == id).unwrap_or_else(|| panic!("no zone has the id {id}"))
    }

    /// The innermost zone that holds a name.
    fn place_of_name(&self, name: &str) -> Option<usize> {
        let holds = |zone: &Zone| format!(".{name}").ends_with(&format!(".{}", zone.name));
        (0..self.zones.len()).filter(|at| holds(&self.zones[*at])).max_by_key(|at| self.zones[*at].name.len())
    }

    /// A zone's records, as a listing shows them.
    fn list(&mut self, place: usize) -> Vec<Record> {
        // Another gate may list its own zone at any moment.
        let open = self.gaps.iter_mut().filter(|(name, gap)| gap.is_open && name.ends_with(&format!(" zone {place}")));
        open.for_each(|(_, gap)| gap.listings += 1);
        let zones = self.past.iter().find(|(at, _)| at.elapsed() < self.lag).map_or(&self.zones, |(_, zones)| zones);
        zones[place].records.clone()
    }

    /// Changes a zone, wholly or not at all.
    fn write<T>(
        &mut self,
        place: usize,
        edit: impl FnOnce(&mut Vec<Record>) -> Result<T, String>,
    ) -> Result<T, String> {
        if self.refuses_writes {
            return Err("the service is closed".into());
        }
        let mut records = self.zones[place].records.clone();
        let outcome = edit(&mut records)?;
        let resolving = |records: &[Record]| -> BTreeSet<String> {
            let answers = records.iter().filter(|record| ["A", "AAAA", "CNAME"].contains(&record.kind.as_str()));
            answers.map(|record| format!("{} in zone {place}", record.name)).collect()
        };
        let (before, after) = (resolving(&self.zones[place].records), resolving(&records));
        for name in before.symmetric_difference(&after) {
            let gap = self.gaps.entry(name.clone()).or_default();
            gap.is_open = before.contains(name);
            gap.times += usize::from(gap.is_open);
        }
        self.past.push((Instant::now(), self.zones.clone()));
        self.zones[place].records = records;
        Ok(outcome)
    }

    /// The gaps that have ended since the last call.
    pub fn take_gaps(&mut self) -> BTreeMap<String, Gap> {
        std::mem::take(&mut self.gaps).into_iter().filter(|(_, gap)| gap.times > 0 && !gap.is_open).collect()
    }
}

pub struct Account {
    pub service: Service,
    state: Arc<Mutex<State>>,
    cloud: Cloud,
}

impl Account {
    /// A zone whose name begins with `private:` is private.
    pub fn open(service: Service, zones: &[&str]) -> Self {
        let mut state =
            State { server: (service == Service::PowerDns).then(power_dns::Server::start), ..State::default() };
        for (number, written) in zones.iter().enumerate() {
            let name = written.trim_start_matches("private:");
            let mut zone = Zone {
                id: format!("{number:032}"),
                name: name.into(),
                is_private: name != *written,
                records: Vec::new(),
            };
            match service {
                Service::Route53 => route53::open(&mut zone),
                Service::Cloudflare | Service::Infoblox | Service::BlueCat => {}
                Service::Azure => azure::open(&mut zone),
                Service::Google => google::open(&mut zone),
                Service::PowerDns => power_dns::open(&mut zone, &state),
            }
            state.zones.push(zone);
        }
        let state = Arc::new(Mutex::new(state));
        let shared = state.clone();
        let cloud = Cloud::serving(move |request| {
            let state = &mut *shared.lock().unwrap();
            state.calls += 1;
            match service {
                Service::Route53 => route53::answer(state, request),
                Service::Cloudflare => cloudflare::answer(state, request),
                Service::Azure => azure::answer(state, request),
                Service::Google => google::answer(state, request),
                Service::Infoblox => infoblox::answer(state, request),
                Service::BlueCat => blue_cat::answer(state, request),
                Service::PowerDns => power_dns::answer(state, request),
            }
        });
        Self { service, state, cloud }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    /// Sorted lines of `NAME TYPE public|private JSON`, less the records that every zone starts with.
    pub fn records(&self) -> Vec<String> {
        let line = |zone: &Zone, record: &Record| {
            let kind = if zone.is_private { "private" } else { "public" };
            let is_own = record.name == zone.name && ["NS", "SOA"].contains(&record.kind.as_str());
            (!is_own).then(|| format!("{} {} {kind} {}", record.name, record.kind, record.body))
        };
        let zones = &self.state().zones;
        crate::dns::sorted(
            zones.iter().flat_map(|zone| zone.records.iter().filter_map(move |record| line(zone, record))).collect(),
        )
    }

    /// The port on which PowerDNS answers queries.
    pub fn dns_port(&self) -> u16 {
        self.state().server.as_ref().unwrap().dns_port
    }

    /// The `provider` and the `workload` of a spec that writes here with this Secret. It stores the CA that they trust.
    pub fn spec(&self, secret: &str) -> Value {
        let metadata = json!({"namespace": NAMESPACE, "name": "cloud-ca"});
        api::apply(
            &json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": {"ca.crt": IDENTITY.0}}),
        );
        let (provider, _, mut env) = self.access(secret);
        env.insert("SSL_CERT_FILE", "/etc/cloud/ca.crt".into());
        let workload = json!({
            "env": env.iter().map(|(name, value)| json!({"name": name, "value": value})).collect::<Value>(),
            "volumes": [{"name": "cloud", "configMap": {"name": "cloud-ca"}}],
            "volumeMounts": [{"name": "cloud", "mountPath": "/etc/cloud"}],
        });
        json!({"provider": provider, "workload": workload})
    }

    /// The `provider` of a spec, the data of the Secret that it names, and the variables that lead it here.
    pub fn access(&self, secret: &str) -> (Value, Value, BTreeMap<&'static str, String>) {
        let (url, reference) = (format!("https://{HOST}:{}", self.cloud.port), json!({"name": secret}));
        let mut env = BTreeMap::from([("HTTPS_PROXY", url.replace("https", "http")), ("NO_PROXY", HOST.into())]);
        let (provider, data) = match self.service {
            Service::Route53 => {
                env.extend([("AWS_ENDPOINT_URL", url), ("AWS_EC2_METADATA_DISABLED", "true".into())]);
                let file = "[default]\naws_access_key_id = id\naws_secret_access_key = dummy\n";
                (json!({"type": "AWS", "aws": {"credentials": reference}}), json!({"credentials": file}))
            }
            Service::Cloudflare => {
                (json!({"type": "Cloudflare", "cloudflare": {"credentials": reference}}), json!({"apiToken": "dummy"}))
            }
            Service::Azure => {
                let file = json!({
                    "tenantId": AZURE_TENANT, "subscriptionId": "s", "resourceGroup": "g", "aadClientId": "dummy", "aadClientSecret": "dummy",
                });
                (json!({"type": "Azure", "azure": {"configFile": reference}}), json!({"azure.json": file.to_string()}))
            }
            Service::Google => {
                env.insert("GCE_METADATA_HOST", format!("{HOST}:{}", self.cloud.port));
                let key = json!({
                    "type": "service_account", "client_email": "dns@example.com", "private_key": IDENTITY.1, "token_uri": url + "/token",
                });
                let block = json!({"credentials": reference, "project": "dns"});
                (json!({"type": "GCP", "gcp": block}), json!({"gcp-credentials.json": key.to_string()}))
            }
            Service::Infoblox => {
                let block = json!({"credentials": reference, "gridHost": HOST, "wapiPort": self.cloud.port, "wapiVersion": "2.12"});
                let keys = ["USERNAME", "PASSWORD"].map(|key| (format!("EXTERNAL_DNS_INFOBLOX_WAPI_{key}"), "dummy"));
                (json!({"type": "Infoblox", "infoblox": block}), keys.into_iter().collect())
            }
            Service::BlueCat => {
                let file = json!({"gatewayHost": url, "dnsConfiguration": "c", "dnsView": "v", "rootZone": "com", "dnsDeployType": "no-deploy"});
                (
                    json!({"type": "BlueCat", "blueCat": {"configFile": reference}}),
                    json!({"bluecat.json": file.to_string()}),
                )
            }
            Service::PowerDns => {
                let block = json!({"server": url, "credentials": reference});
                (json!({"type": "PowerDNS", "powerDNS": block}), json!({"apiKey": "dummy"}))
            }
        };
        (provider, data, env)
    }
}

fn json_answer(status: u16, body: &Value) -> Answer {
    (status, body.to_string())
}
