//! external-dns as the gate's oracle: both get the same seeded objects and zone, and must leave the same zone.
//!
//! The objects stay clear of the deliberate differences, which docs/provider-behaviour.md lists.

mod zone;

use std::{collections::BTreeMap, thread};

use base64::{Engine, prelude::BASE64_STANDARD};
use external_dns_operator::{
    gate::model::{Endpoint, Registry},
    resource::gate::GateSettings,
};
use fastrand::Rng;
use harness::{
    Json, api,
    chart::merged,
    dns::{self, Server, TSIG_SECRET},
    eventually,
    gate::{approve, gated},
    names::PREFIX,
    operand::{self, V022, install},
    plain,
    process::free_port,
    resources::{self, CONFIRM},
    route53::Route53,
    setting, stand_ins,
};
use serde_json::{Value, json};

use self::zone::Zone;
use crate::runner::Need::{Dialect, Program};

tests![
    on_bind_the_gate_does_what_plain_external_dns_does,
    on_route_53_sets_and_aliases_end_the_same: [Dialect(V022), Program("moto_server")],
];

const KEY: &str = "0123456789abcdef0123456789abcdef";
const BALANCER: &str = "lb-1.us-east-1.elb.amazonaws.com";

/// A way in which an object can ask for a name.
type Ask = Value;
const NO_OBJECT: Ask = Value::Null;

struct Case<'a> {
    name: String,
    settings: Value,
    /// By label, the ways to ask for it. Each has two objects.
    labels: BTreeMap<String, Vec<Ask>>,
    plain: Zone<'a>,
    gated: Zone<'a>,
}

fn ingress(target: &str, annotations: &[(&str, &str)]) -> Ask {
    let all = annotations
        .iter()
        .chain(&[("target", target)])
        .map(|(key, value)| (format!("{PREFIX}{key}"), json!(value)))
        .collect();
    json!({"annotations": Value::Object(all)})
}

fn endpoint(record_type: &str, targets: &[&str], ttl: Option<u32>) -> Ask {
    json!({"recordType": record_type, "targets": targets, "recordTTL": ttl})
}

fn addresses_and_aliases() -> Vec<Ask> {
    let targets = [
        "192.0.2.1",
        "192.0.2.2",
        "192.0.2.10,192.0.2.9",
        "2001:db8::1",
        "192.0.2.3,2001:db8::3",
        "lb.example.net",
        "lb2.example.net",
    ];
    let mut asks: Vec<Ask> = targets.iter().map(|target| ingress(target, &[])).collect();
    asks.extend([ingress("192.0.2.1", &[("ttl", "60")]), ingress("lb.example.net", &[("ttl", "90")])]);
    asks.extend([
        endpoint("A", &["192.0.2.4"], Some(120)),
        endpoint("CNAME", &["lb3.example.net"], None),
        NO_OBJECT,
        NO_OBJECT,
        NO_OBJECT,
    ]);
    asks
}

impl Case<'_> {
    fn host(label: &str) -> String {
        if label == "@" { "example.com".into() } else { format!("{label}.example.com") }
    }

    fn put(&self, (number, label): (usize, &str), slot: usize, ask: &Ask) {
        let ask = Some(ask).filter(|ask| **ask != NO_OBJECT);
        let (name, host) = (format!("o{number}-{slot}"), Self::host(label));
        let as_ingress = operand::ingress(&self.name, &name, &host.to_lowercase(), "");
        let record = |ask: &Value| json!({"spec": {"endpoints": [merged(json!({"dnsName": host}), ask)]}});
        let as_endpoint = stand_ins::DNS_ENDPOINT.object(&self.name, &name, &record(ask.unwrap_or(&json!({}))));
        // An object keeps its kind, so that each edit is one step and both sides see the same history.
        let present = [&as_ingress, &as_endpoint].into_iter().find(|object| api::get(&api::path_of(object)).is_some());
        let wanted = ask.map(|ask| {
            if ask["annotations"].is_null() {
                as_endpoint.clone()
            } else {
                merged(as_ingress.clone(), &json!({"metadata": ask}))
            }
        });
        match (present, wanted) {
            (present, Some(wanted)) if present.is_none_or(|present| present["kind"] == wanted["kind"]) => {
                drop(api::apply(&wanted));
            }
            (Some(present), _) => api::delete(&api::path_of(present)),
            (None, _) => {}
        }
    }

    fn resource(&self, zone: &Zone<'_>, source: &Value) -> Value {
        let source =
            merged(json!({"type": "Ingress", "additionalTypes": ["CRD"], "hostnameAnnotation": "Allow"}), source);
        let confirmed = json!({"metadata": {"annotations": {CONFIRM: "registry.type=None"}}});
        // Plain v0.14 has no default TTL, only a lower bound.
        let spec = merged(zone.spec(&source), &json!({"defaultTTLSeconds": (operand::dialect() != V022).then_some(0)}));
        merged(resources::resource(&self.name, &merged(spec, &self.settings)), &confirmed)
    }

    /// Runs one sync of plain external-dns, with the arguments that the operator gives an operand without a gate.
    fn run_plain(&self, zone: &Zone<'_>) {
        let (container, files) = (&plain::render(&self.resource(zone, &json!({})))[0], tempfile::tempdir().unwrap());
        let root = files.path().to_str().unwrap();
        plain::mount(
            root,
            "/etc/kubernetes/aws-credentials",
            "[default]\naws_access_key_id = id\naws_secret_access_key = key",
        );
        let output =
            plain::sync(container, &self.name, root, |key| if key == "aesKey" { KEY } else { TSIG_SECRET }.into());
        assert!(output.status.success(), "{}: {}", self.name, String::from_utf8_lossy(&output.stderr));
    }

    fn registry(&self) -> Registry {
        let pod = &resources::deployment(&self.name)["spec"]["template"]["spec"];
        let mut arguments = pod["initContainers"].items().iter().flat_map(|container| container["args"].texts());
        let json = arguments.find_map(|argument| Some(argument.strip_prefix("--gate=")?.replace("$$", "$")));
        let settings: GateSettings = serde_json::from_str(&json.unwrap()).unwrap();
        Registry::new(&GateSettings { key: KEY.as_bytes().try_into().ok(), ..settings })
    }

    /// A zone with its ownership records decrypted. Where two objects ask for a name, either may be named in them.
    fn comparable(&self, zone: &Zone<'_>, registry: &Registry, has_two_objects: &[String]) -> Vec<String> {
        let records = zone.records();
        let line = |[name, kind, set, rest]: &[String; 4]| {
            let text = rest.split('"').nth(1).or(rest.split("&quot;").nth(1)).unwrap_or_default();
            let Some(mut labels) = registry.labels(text) else { return Some(format!("{name} {kind} {rest}")) };
            let stands_for = |[own, kind, own_set, _]: &&[String; 4]| {
                own_set == set && own != name && registry.read_names(own, &Endpoint::new(own, kind, "")).contains(name)
            };
            let record = records.iter().find(stands_for);
            // Plain external-dns leaves an ownership record where BIND has dropped the record.
            if record.is_none() && std::ptr::eq(zone, &raw const self.plain) && matches!(zone, Zone::Bind(..)) {
                return None;
            }
            let is_encrypted = BASE64_STANDARD.decode(text).is_ok();
            // Where a policy blocks a new type, v0.14 adds that object to the untyped ownership record all the same.
            let is_blocked = self.settings["policy"].is_string() && operand::dialect() != V022;
            let is_either = is_blocked || record.is_some_and(|[own, ..]| has_two_objects.contains(own));
            labels.retain(|key, _| !is_either || **key != *"resource");
            Some(format!(
                "{name} {kind} {}",
                if is_encrypted || is_either {
                    rest.replace(text, &format!("{is_encrypted} {labels:?}"))
                } else {
                    rest.clone()
                }
            ))
        };
        let mut lines: Vec<String> = records.iter().filter_map(line).collect();
        lines.sort();
        lines
    }

    fn run(&self, seed: u64) {
        let (mut random, mut has_two_objects, mut last_asks) = (Rng::with_seed(seed), Vec::new(), BTreeMap::new());
        api::namespaces(&[&self.name]);
        // moto refuses to create a record that it has once had.
        for round in 0..if matches!(self.plain, Zone::Bind(..)) { 3 } else { 2 } {
            for (number, (label, asks)) in self.labels.iter().enumerate() {
                let slots = if label.starts_with("two") { 2 } else { 1 };
                has_two_objects.extend((slots == 2).then(|| Self::host(label)));
                let edited =
                    if round == 0 { 0..slots } else { Some(random.usize(..slots)).map(|slot| slot..slot + 1).unwrap() };
                for slot in edited {
                    let ask = random.choice(asks).unwrap();
                    // Of two equal records that it does not merge, external-dns names either object, and then follows it.
                    let is_merged = operand::dialect() == V022 && !ask.to_string().contains("example.net");
                    let is_tie = !is_merged && last_asks.get(&(number, 1 - slot)) == Some(&ask);
                    let ask = if is_tie { &NO_OBJECT } else { ask };
                    last_asks.insert((number, slot), ask);
                    self.put((number, label), slot, ask);
                }
            }
            if round == 0 {
                let resource = self.resource(&self.gated, &json!({"namespaces": [self.name]}));
                let safety = gated(json!({}), &json!({"deletionDelaySeconds": 0, "maxDeletions": 1000}));
                api::apply(&merged(resource, &json!({"spec": safety})));
            }
            // A change of type takes plain external-dns two syncs, and v0.14's untyped ownership a third.
            let syncs = match (round, operand::dialect()) {
                (0, _) => 1,
                (_, V022) => 2,
                _ => 3,
            };
            (0..syncs).for_each(|_| self.run_plain(&self.plain));
            let registry = self.registry();
            let mut expected = self.comparable(&self.plain, &registry, &has_two_objects);
            // v0.14 can leave an ownership record's old value beside the new one.
            expected.dedup();
            assert!(expected.len() > 10, "{}: {expected:#?}", self.name);
            eventually(&format!("the zones of {} to agree in round {round}, with SEED={seed}", self.name), || {
                harness::pause(500);
                // The gate asks before it changes a record that it did not write.
                let plan = resources::status(&self.name)["plan"].take();
                plan["id"]
                    .as_str()
                    .filter(|_| plan["reason"] == "FirstContact")
                    .iter()
                    .for_each(|id| approve(&self.name, id));
                let found = self.comparable(&self.gated, &registry, &has_two_objects);
                let only = |these: &[String], others: &[String]| {
                    these.iter().filter(|line| !others.contains(line)).cloned().collect::<Vec<_>>()
                };
                (found == expected).then_some(()).ok_or_else(|| {
                    format!("only gated: {:#?}, only plain: {:#?}", only(&found, &expected), only(&expected, &found))
                })
            });
        }
        self.check_way_back();
    }

    /// Plain external-dns, started on the gate's zone, changes no record and no ownership of one.
    fn check_way_back(&self) {
        let registry = self.registry();
        resources::edit(&self.name, &json!({"suspend": true}));
        let (before, serial) =
            (self.gated.records(), || if let Zone::Bind(_, port) = self.gated { dns::serial_on(port) } else { 0 });
        let last_serial = serial();
        self.run_plain(&self.gated);
        let mut after = self.gated.records();
        // It tries again what the policy keeps it from making room for, and leaves an ownership record of that.
        let is_blocked = self.settings["policy"].is_string();
        after.retain(|record| {
            !is_blocked
                || before.contains(record)
                || registry.labels(record[3].split('"').nth(1).unwrap_or_default()).is_none()
        });
        assert_eq!(after, before, "{}", self.name);
        assert!(is_blocked || serial() == last_serial, "{}: plain external-dns found something to do", self.name);
    }
}

fn run_all(cases: &[Case<'_>]) {
    stand_ins::serve_sources();
    api::secret("aes", &json!({"aesKey": KEY}));
    thread::scope(|scope| {
        for (case, number) in cases.iter().zip(0..) {
            scope.spawn(move || case.run(setting("SEED", 1) * 100 + number));
        }
    });
}

fn labels_for_bind(settings: &Value) -> BTreeMap<String, Vec<Ask>> {
    let plain = (0..14).map(|n| format!("one{n}")).chain((0..10).map(|n| format!("two{n}")));
    let others = ["*.wild", "deep.sub", "x.private", "xn--bcher-kva", "by-hand", "theirs"].map(String::from);
    let mut labels: BTreeMap<_, _> = plain.chain(others).map(|label| (label, addresses_and_aliases())).collect();
    // Of two objects that differ only in the TTL, external-dns takes either.
    for (_, asks) in labels.iter_mut().filter(|(label, _)| label.starts_with("two")) {
        asks.retain(|ask| ask["annotations"][format!("{PREFIX}ttl")].is_null());
    }
    let mut add = |label: &str, asks: Vec<Ask>| drop(labels.insert(label.into(), asks));
    // Plain external-dns loses the ownership of a name in upper case, so that one is never edited.
    add("UPPER", vec![endpoint("A", &["192.0.2.5"], None)]);
    add("untyped", vec![ingress("192.0.2.1", &[]), ingress("192.0.2.2", &[])]);
    add("text", vec![endpoint("TXT", &["one"], None), endpoint("TXT", &["one", "two"], Some(60)), NO_OBJECT]);
    add(
        "delegated",
        vec![endpoint("NS", &["ns1.example.net"], None), endpoint("NS", &["ns2.example.net"], None), NO_OBJECT],
    );
    add("mail", vec![endpoint("MX", &["10 mx.example.net"], None)]);
    add("_sip._tcp", vec![endpoint("SRV", &["10 5 5060 sip.example.net."], None)]);
    add("rule", vec![endpoint("NAPTR", &[r#"100 10 "S" "SIP+D2U" "" _sip._udp.example.net."#], None)]);
    add("moved", vec![endpoint("DNAME", &["example.net"], None), endpoint("DNAME", &["example.org"], None), NO_OBJECT]);
    if settings["registry"]["txtPrefix"].text().ends_with('.') {
        add("@", vec![ingress("192.0.2.1", &[]), ingress("192.0.2.2", &[]), NO_OBJECT]);
    }
    labels
}

fn on_bind_the_gate_does_what_plain_external_dns_does() {
    install(&json!({}));
    let domain = |filter: &str, kind: &str, text: &str| json!({"filterType": filter, "matchType": kind, if kind == "Exact" { "name" } else { "pattern" }: text});
    let mut types = vec!["A", "AAAA", "CNAME", "TXT", "NS", "MX", "SRV", "NAPTR"];
    types.extend((operand::dialect() == V022).then_some("DNAME"));
    let mut patterns = vec![domain("Include", "Pattern", r"(^|\.)\Qexample.com\E$")];
    // v0.14 cannot both include and exclude by pattern.
    patterns.extend((operand::dialect() == V022).then(|| domain("Exclude", "Pattern", r"^\pL+[12]\.example")));
    let settings = [
        ("every-type", json!({"recordTypes": types})),
        (
            "upsert",
            json!({"policy": "UpsertOnly", "registry": {"txtPrefix": "", "txtSuffix": "-own", "wildcardReplacement": "any"}}),
        ),
        ("create", json!({"policy": "CreateOnly", "domains": [domain("Exclude", "Exact", "private.example.com")]})),
        ("template", json!({"registry": {"txtPrefix": "%{record_type}.own."}, "domains": patterns})),
        ("encrypted", json!({"registry": {"encryption": {"secret": {"name": "aes"}}}, "recordTypes": ["A", "CNAME"]})),
        ("none", json!({"registry": {"type": "None"}, "domains": [domain("Exclude", "Exact", "ns.example.com")]})),
    ];
    let case = |(name, settings): (&str, Value)| {
        let text = |owner: &str| format!("\"heritage=external-dns,external-dns/owner={owner}\"");
        let mut seed = vec!["by-hand A 203.0.113.1\n".to_owned()];
        if settings["registry"].is_null() {
            seed.push(format!("theirs A 203.0.113.2\nexternal-dns-a-theirs TXT {}\n", text("blue")));
            let ours = text(&format!("external-dns-{name}"));
            seed.push(format!("untyped 0 A 192.0.2.1\nexternal-dns-untyped TXT {ours}\n"));
        }
        let [plain, gated] = [free_port(), free_port()]
            .map(|port| Zone::Bind(Server::bind_on_holding(port, &seed.concat()).into(), port));
        Case { name: name.into(), labels: labels_for_bind(&settings), settings, plain, gated }
    };
    run_all(&settings.map(case));
}

fn on_route_53_sets_and_aliases_end_the_same() {
    const NAME: &str = "sets";
    let emulator = Route53::start();
    install(&json!({}));
    let [plain, gated] = [(); 2].map(|()| {
        let zone = emulator.create_zone("example.com");
        emulator.change("CREATE", &zone, &format!("legacy.example.com A alias {BALANCER}"));
        let text = operand::ownership(NAME, "ingress/sets/legacy");
        emulator.change("CREATE", &zone, &format!("external-dns-cname-legacy.example.com TXT {text}"));
        Zone::Route53(&emulator, zone)
    });
    let weighted = |target, set, weight| ingress(target, &[("set-identifier", set), ("aws-weight", weight)]);
    let sets = vec![
        weighted("192.0.2.1", "blue", "10"),
        weighted("192.0.2.2", "blue", "20"),
        weighted("192.0.2.3", "green", "5"),
        NO_OBJECT,
    ];
    let aliases = vec![
        ingress(BALANCER, &[]),
        ingress("lb-2.us-east-1.elb.amazonaws.com", &[]),
        ingress("lb.example.net", &[]),
        ingress("192.0.2.1", &[]),
        NO_OBJECT,
    ];
    let mut labels: BTreeMap<_, _> =
        (0..8).flat_map(|n| [(format!("set{n}"), sets.clone()), (format!("alias{n}"), aliases.clone())]).collect();
    labels.insert("legacy".into(), vec![ingress(BALANCER, &[])]);
    labels.insert(
        "mail".into(),
        vec![endpoint("MX", &["10 mx.example.net"], None), endpoint("MX", &["20 mx.example.net"], Some(60)), NO_OBJECT],
    );
    labels.insert(
        "_sip._tcp".into(),
        vec![
            endpoint("SRV", &["10 5 5060 sip.example.net."], None),
            endpoint("SRV", &["1 5 5060 sip.example.net."], None),
        ],
    );
    let settings = json!({"recordTypes": ["A", "AAAA", "CNAME", "MX", "SRV"]});
    run_all(&[Case { name: NAME.into(), settings, labels, plain, gated }]);
}
