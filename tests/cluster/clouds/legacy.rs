//! The providers that only v0.14 has. A gate takes over from plain external-dns, and then keeps pace with it.

use std::{thread, time::Duration};

use harness::{
    accounts::Service::{BlueCat, Infoblox},
    assert_contains,
    names::{await_event, command},
    operand::{V014, install},
    resources::{await_cause, await_reason, edit, status},
    stand_ins, until, until_equal,
};
use serde_json::json;

use super::{STRAY, pair::Pair};
use crate::runner::Need::Dialect;

tests![a_gate_takes_over_on_infoblox_and_bluecat: [Dialect(V014)]];

fn a_gate_takes_over_on_infoblox_and_bluecat() {
    install(&json!({}));
    stand_ins::serve_sources();
    thread::scope(|scope| {
        for service in [Infoblox, BlueCat] {
            scope.spawn(move || {
                let settings = json!({"suspend": true, "recordTypes": ["A", "AAAA", "CNAME", "TXT"]});
                let pair = Pair::new(service, &["example.com", "inner.example.com"], &settings);
                take_over(&pair);
                keep_pace(&pair);
                publish_what_plain_gets_wrong(&pair);
            });
        }
    });
}

fn take_over(pair: &Pair) {
    pair.point("a.example.com", "192.0.2.1", &[]);
    pair.point("b.inner.example.com", "lb.example.net", &[("ttl", "120")]);
    pair.point("deep.c.example.com", "192.0.2.3", &[]);
    let log = pair.sync_plain().1;
    assert_eq!(pair.plain.records().len(), 9, "{log}");
    let zones = pair.plain.state().zones.clone();
    pair.gated.state().zones.clone_from(&zones);
    edit(&pair.name, &json!({"suspend": false}));
    await_reason(&pair.name, "Synced", "Synced");
    pair.await_problems(&[]);
    assert_eq!(status(&pair.name)["records"]["published"], 3);
    // A record that is written again gets another id.
    assert!(pair.gated.state().zones.iter().map(|zone| &zone.records).eq(zones.iter().map(|zone| &zone.records)));
}

fn keep_pace(pair: &Pair) {
    let before = pair.gated.records();
    pair.gated.state().lag = Duration::from_millis(1500);
    pair.point("a.example.com", if pair.service() == Infoblox { "192.0.2.2,192.0.2.4" } else { "192.0.2.2" }, &[]);
    let updated = pair.compare("an update", 1);
    command(&format!("undo {} {}", pair.name, pair.await_history()[0])).ok();
    pair.await_records("an undo", &before);
    command(&format!("undo {} --release", pair.name));
    pair.await_records("the release of the pin", &updated);
    pair.gated.state().take_gaps();

    pair.point("new.example.com", "192.0.2.5", &[]);
    pair.point(STRAY.0, "192.0.2.9", &[]);
    pair.compare("a creation", 1);
    pair.await_problems(&[STRAY]);
    pair.point("new.example.com", "lb.example.net", &[]);
    pair.compare("a change of type", 3);
    pair.await_history();

    pair.gated.state().refuses_writes = true;
    pair.point("deep.c.example.com", "192.0.2.7", &[]);
    await_cause(&pair.name, "Synced", "SyncFailing", "the provider takes no writes");
    pair.gated.state().refuses_writes = false;
    pair.compare("an outage", 1);

    pair.gated.state().has_session = false;
    pair.remove("b.inner.example.com");
    pair.compare("a deletion after the session has ended", 1);
    await_reason(&pair.name, "Synced", "Synced");
}

fn publish_what_plain_gets_wrong(pair: &Pair) {
    let before = pair.gated.records();
    pair.point("six.example.com", "2001:db8::6", &[]);
    pair.point("many.example.com", "192.0.2.20,192.0.2.21", &[]);
    for (address, policy) in [("192.0.2.10", "v=spf1 mx -all"), ("192.0.2.11", "v=spf1 a -all")] {
        pair.ask("odd", &[["example.com", "A", address], ["spf.example.com", "TXT", policy]]);
        let count = |part: &str| pair.gated.records().iter().filter(|line| line.contains(part)).count();
        until(&format!("{} to have {address} and {policy}", pair.name), || count(address) + count(policy) == 2);
        until_equal(|| [count("192.0.2.1"), count("v=spf1")], &[1, 1]);
        let problems = pair.await_problems(&[("six.example.com", "InvalidTarget"), STRAY]);
        assert_contains(&problems[0], "cannot write AAAA records to this provider");
        pair.await_history();
    }
    if pair.service() == BlueCat {
        assert_contains(&await_event(&pair.name, "Ingress/many-example-com SettingIgnored"), "only one of its targets");
    }
    assert!(!pair.gated.state().take_gaps().keys().any(|name| name.starts_with("many.")));
    pair.ask("odd", &[]);
    ["six.example.com", "many.example.com"].iter().for_each(|host| pair.remove(host));
    pair.await_records("the deletion of odd records", &before);
}
