//! The gate beside plain external-dns on stand-ins of the clouds, and on PowerDNS: the same records, no longer gaps, and
//! no more calls.

pub mod legacy;
mod pair;

use std::{
    thread,
    time::{Duration, Instant},
};

use harness::{
    accounts::Service::{self, Azure, Cloudflare, Google, PowerDns, Route53},
    dns,
    names::{await_event, await_state, command, events},
    operand::{V022, install},
    resources::{await_cause, await_reason, status},
    stand_ins, until,
};
use serde_json::json;

use self::pair::Pair;
use crate::runner::Need::Dialect;

tests![the_gate_is_never_worse_than_plain_external_dns: [Dialect(V022)]];

const STRAY: (&str, &str) = ("stray.example.edu", "NoZone");
const BALANCER: &str = "lb-1.us-east-1.elb.amazonaws.com";

fn the_gate_is_never_worse_than_plain_external_dns() {
    install(&json!({}));
    stand_ins::serve_sources();
    let ids = [0, 1].map(|number| format!("{number:032}"));
    let cases: [(Service, &[&str], _); 5] = [
        (Route53, &["example.com", "example.org", "private:example.com"], json!({})),
        // These two have two gates each, which cannot all name their zones.
        (
            Cloudflare,
            &["example.com", "example.org"],
            json!({"zones": ids, "extraArgs": ["--cloudflare-custom-hostnames"]}),
        ),
        (Azure, &["example.com", "private:example.org"], json!({})),
        (Google, &["example.com", "example.org"], json!({})),
        (PowerDns, &["example.com", "example.org", "xn--bcher-kva.example", "customer.example"], json!({})),
    ];
    thread::scope(|scope| {
        for (service, zones, settings) in &cases {
            scope.spawn(|| {
                let pair = Pair::new(*service, zones, settings);
                create_update_and_undo(&pair);
                change_types_while_listings_lag(&pair);
                outlast_an_outage_and_delete(&pair);
                publish_what_plain_gets_wrong(&pair);
                idle_with_refused_names(&pair);
            });
        }
    });
}

/// The objects before an update, or after it.
fn ask(pair: &Pair, is_after: bool) {
    let pick = |before: &'static str, after: &'static str| if is_after { after } else { before };
    pair.point("a.example.com", pick("192.0.2.1", "192.0.2.2,2001:db8::2"), &[]);
    pair.point("b.example.org", "lb.example.net", &[("ttl", pick("120", "600"))]);
    // Azure's provider sends any quotes as part of the text.
    let text =
        if pair.service() == Azure { pick("one", "two") } else { pick(r#""v=spf1 -all""#, r#""v=spf1 mx -all""#) };
    pair.ask(
        "mail",
        &[
            ["mail.example.com", "TXT", text],
            ["mail.example.com", "MX", pick("10 mx.example.net", "20 mx.example.net")],
        ],
    );
    match pair.service() {
        Route53 => {
            pair.point(
                "weighted.example.org",
                BALANCER,
                &[("set-identifier", "blue"), ("aws-weight", pick("10", "20"))],
            );
            pair.point(
                "near.example.org",
                "192.0.2.3",
                &[("set-identifier", pick("old", "new")), ("aws-region", "eu-west-1")],
            );
            pair.point("inner.example.com", pick("10.0.0.1", "10.0.0.2"), &[("aws-hosted-zone-id", "Z02")]);
        }
        Cloudflare => {
            let options = [
                ("cloudflare-proxied", pick("true", "false")),
                ("cloudflare-tags", "b:2,a:1"),
                ("cloudflare-record-comment", pick("x", "y")),
            ];
            pair.point("options.example.com", "192.0.2.3", &options);
            for (host, has_it) in [("from.example.com", !is_after), ("to.example.com", is_after)] {
                pair.point(
                    host,
                    "192.0.2.4",
                    &[("cloudflare-custom-hostname", "shop.customer.example")][..has_it.into()],
                );
            }
        }
        Azure => {
            pair.point("tags.example.com", "192.0.2.3", &[("azure-tags", pick("team=a,env=b,x=1", "team=c,env=b"))]);
        }
        PowerDns => pair.point("shop.xn--bcher-kva.example", pick("192.0.2.3", "192.0.2.4"), &[]),
        _ => {}
    }
}

fn create_update_and_undo(pair: &Pair) {
    ask(pair, false);
    pair.point("type.example.com", "192.0.2.5", &[]);
    pair.point("kind.example.org", "lb.example.net", &[]);
    pair.point(STRAY.0, "192.0.2.9", &[]);
    let created = pair.compare("creation", 1);
    pair.await_problems(&[STRAY]);
    let earlier = pair.await_history();
    assert_eq!(command(&format!("audit {} -o json", pair.name)).ok().trim(), "[]", "{}", pair.name);
    assert!(!command(&format!("history {} --full", pair.name)).ok().contains("stray"), "{}", pair.name);

    ask(pair, true);
    // Cloudflare's provider takes two syncs to move a custom hostname.
    let updated = pair.compare("an update", if pair.service() == Cloudflare { 2 } else { 1 });
    pair.await_problems(&[STRAY]);
    for entry in pair.await_history().iter().filter(|entry| !earlier.contains(entry)) {
        let undo = command(&format!("undo {} {entry}", pair.name));
        // A custom hostname goes back only once the other record has given it up.
        assert!(undo.code == 0 || pair.service() == Cloudflare, "{}: {undo:?}", pair.name);
    }
    pair.await_records("an undo", &created);
    command(&format!("undo {} --release", pair.name));
    pair.await_records("the release of the pins", &updated);
    pair.gated.state().take_gaps();
}

fn change_types_while_listings_lag(pair: &Pair) {
    pair.gated.state().lag = Duration::from_millis(1500);
    pair.point("type.example.com", "lb.example.net", &[]);
    pair.point("kind.example.org", "192.0.2.6", &[]);
    if pair.service() == PowerDns {
        // Plain external-dns creates before it deletes, and so is refused for ever.
        pair.plain.delete("type.example.com", "A");
        pair.plain.delete("kind.example.org", "CNAME");
        pair.plain.delete("external-dns-a-type.example.com", "TXT");
        pair.plain.delete("external-dns-cname-kind.example.org", "TXT");
    }
    pair.compare("a change of type", 1);
    pair.await_problems(&[STRAY]);
    pair.await_history();
}

fn outlast_an_outage_and_delete(pair: &Pair) {
    pair.gated.state().refuses_writes = true;
    pair.point("a.example.com", "192.0.2.7,2001:db8::2", &[]);
    await_cause(&pair.name, "Synced", "SyncFailing", "the provider takes no writes");
    pair.gated.state().refuses_writes = false;
    pair.compare("an outage", 1);
    let told = events(&pair.name);
    assert!(told.iter().all(|event| event.contains("stray") || event.contains(" Pinned ")), "{told:?}");

    ["type.example.com", "b.example.org"].iter().for_each(|host| pair.remove(host));
    pair.ask("mail", &[]);
    if pair.service() == Route53 {
        ["weighted.example.org", "inner.example.com"].iter().for_each(|host| pair.remove(host));
    }
    pair.compare("a deletion", 1);
    await_reason(&pair.name, "Synced", "Synced");
    pair.gated.state().lag = Duration::ZERO;
}

/// Each is published, changed and deleted with its ownership.
fn publish_what_plain_gets_wrong(pair: &Pair) {
    let before = pair.gated.records();
    for (address, mail) in [("192.0.2.10", "mx"), ("192.0.2.11", "a")] {
        let (policy, key) =
            (format!("v=spf1 {mail} -all; x"), mail.repeat(if pair.service() == Azure { 100 } else { 300 }));
        let records = [
            ["spf.example.com", "TXT", &policy],
            ["key.example.com", "TXT", &key],
            ["*.apps.example.com", "A", address],
            ["example.org", "A", address],
            ["six.example.com", "AAAA", "2001:DB8:0::6"],
        ];
        pair.ask("odd", &records);
        for part in [&policy, &key[..200.min(key.len())], "2001:db8::6"] {
            until(&format!("{} to have {part}", pair.name), || pair.gated.records().concat().contains(part));
        }
        let addressed = || {
            pair.gated
                .records()
                .into_iter()
                .filter(|line| line.contains(" A public") || line.contains("org A "))
                .filter(|line| line.contains(address))
                .count()
        };
        harness::until_equal(addressed, &2);
        pair.await_problems(&[STRAY]);
        pair.await_history();
        if pair.service() == PowerDns {
            let dig = |name: &str, kind: &str| dns::query_on(pair.gated.dns_port(), name, kind);
            assert_eq!(
                [dig("spf.example.com", "TXT"), dig("x.apps.example.com", "A")],
                [format!("\"{policy}\""), address.into()]
            );
            assert_eq!(
                [dig("key.example.com", "TXT").replace(['"', ' '], ""), dig("shop.xn--bcher-kva.example", "A")],
                [key, "192.0.2.4".into()]
            );
        }
    }
    pair.ask("odd", &[]);
    pair.await_records("the deletion of odd records", &before);
}

fn idle_with_refused_names(pair: &Pair) {
    assert!(!await_event(&pair.name, "Ingress/stray-example-edu NoZone").contains("customer"));
    if pair.service() != PowerDns {
        pair.ask("bad", &[["bad1.example.com", "A", "192.0.2.1"], ["bad2.example.com", "A", "192.0.2.1"]]);
        let reason = if pair.service() == Azure { "NotApplied" } else { "Rejected" };
        let problems = [("bad1.example.com", reason), ("bad2.example.com", reason), STRAY];
        until(&format!("{} to quote each name's own error", pair.name), || {
            let messages = pair.await_problems(&problems);
            messages[0].contains("rule 1") && messages[1].contains("rule 2")
        });
    }
    pair.await_history();
    await_state(&pair.name, "a.example.com", &format!("ingress/{}/a-example-com", pair.name), "Published");
    // Its first sync with the refused names also writes their ownership records.
    pair.sync_plain();
    let plain = pair.sync_plain().0;
    // For just under an interval, so that no call of a sync can be counted twice.
    let (count, started) = (|| pair.gated.state().calls, Instant::now());
    let readings = std::iter::repeat_with(count).take_while(|_| started.elapsed() < Duration::from_secs(59));
    let readings: Vec<usize> = readings.inspect(|_| harness::pause(500)).collect();
    let calls = readings[readings.len() - 1] - readings[0];
    assert!(calls <= plain, "{}: {calls} calls in an idle interval, and {plain} without the gate", pair.name);
    assert_eq!(status(&pair.name)["plan"], json!(null));
    await_reason(&pair.name, "Ready", "Running");
}
