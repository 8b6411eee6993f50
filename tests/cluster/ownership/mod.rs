//! Moving, sharing and auditing names, on BIND, PowerDNS and the stand-ins of Route 53 and Cloudflare.

mod site;
pub mod two_clusters;

use std::{thread, time::Instant};

use harness::{
    Json,
    accounts::Service::{Cloudflare, PowerDns, Route53},
    api, assert_contains, eventually, gate,
    names::{await_state, command},
    node,
    operand::{V022, install},
    resources::{await_reason, confirm, edit},
    setting, until, until_equal,
};
use serde_json::{Value, json};

use self::site::{Site, TTL, answer, host, ingress, ownership, row, table};
use crate::runner::Need::Dialect;

tests![names_move_and_are_shared_with_no_gap: [Dialect(V022)]];

const MOVED: [&str; 3] = ["m0", "m1", "m2"];
const OLD: &str = "192.0.2.1";
const NEW: &str = "192.0.2.2";

/// Two resources on one zone. The old one starts as plain external-dns.
struct Story {
    site: Site,
    old: String,
    new: String,
    hand_made: Vec<String>,
}

fn names_move_and_are_shared_with_no_gap() {
    install(&json!({}));
    thread::scope(|scope| {
        for service in [None, Some(PowerDns), Some(Route53), Some(Cloudflare)] {
            scope.spawn(move || {
                let story = Story::begin(service.map_or_else(Site::bind, Site::at));
                story.adopt_what_was_made_by_hand();
                story.take_names_from_plain_external_dns();
                story.move_names_between_gates();
                story.share_a_name();
                story.rename();
                story.audit_and_clean();
                story.site.assert_no_gap();
            });
        }
    });
}

impl Story {
    fn begin(site: Site) -> Self {
        let hand_made: Vec<String> = (0..setting("HAND_MADE", 10)).map(|number| format!("h{number}")).collect();
        let labels = hand_made.iter().map(String::as_str).chain(["unwanted", "pay.bank"]);
        site.add(&labels.map(|label| row(label, "A", OLD)).collect::<Vec<_>>());
        site.await_addresses(&hand_made, &[OLD]);
        let old = site.resource("old", &json!({"safety": {"enabled": false, "deletionDelaySeconds": null}}));
        api::apply(&ingress(&old, "moved", &MOVED, OLD));
        let tenants = json!([
            {"namespaces": [format!("{}-new", site.name)], "domains": ["example.com"]},
            {"namespaces": ["bank"], "domains": ["bank.example.com"]},
        ]);
        let new = site.resource("new", &json!({"tenants": tenants, "sharing": {"names": [host("early")]}}));
        Self { site, old, new, hand_made }
    }

    /// Gives an order with `--yes`, and returns how many records it adopted.
    #[track_caller]
    fn adopt(resource: &str, arguments: &str) -> Value {
        answer(0, &format!("adopt {resource} {arguments} --yes"))["applied"]["adopt"].take()
    }

    fn adopt_what_was_made_by_hand(&self) {
        let Self { site, new, hand_made, .. } = self;
        api::apply(&ingress(new, "hand-made", hand_made, OLD));
        api::apply(&ingress(new, "theft", &["pay.bank"], NEW));
        let advice = await_state(new, &host("h0"), &format!("ingress/{new}/hand-made"), "Unowned");
        assert_contains(&advice, &format!("kubectl externaldns adopt {new} h0.example.com"));
        await_state(new, &host("pay.bank"), &format!("ingress/{new}/theft"), "NotAllowed");

        let proposed = answer(0, &format!("adopt {new} --all"));
        assert_eq!(
            table(&proposed["changes"], &["action", "ownerAfter"]),
            vec![format!("Adopt {new}"); hand_made.len()]
        );
        assert_eq!(site.texts_with(&format!("owner={new}")), [""; 0]);
        let refused = command(&format!("adopt {new} pay.bank.example.com --yes"));
        assert_eq!(refused.code, 1, "{refused:?}");
        assert_contains(&refused.stdout, "pay.bank.example.com: ");

        assert_eq!(Self::adopt(new, "--all"), hand_made.len());
        assert_eq!(site.texts_with(&format!("owner={new}")).len(), hand_made.len());
        api::delete(&api::path_of(&ingress(new, "theft", &[""], NEW)));
        await_state(new, &host("h0"), &format!("ingress/{new}/hand-made"), "Published");
        let is_kept = |found: &&harness::dns::Row| found.kind == "A" && (found.ttl, found.value.as_str()) == (TTL, OLD);
        assert_eq!(site.rows().iter().filter(is_kept).count(), hand_made.len() + 2);
    }

    /// Some first, and then the rest.
    fn take(&self, resource: &str, from: &str, [before, after]: [&str; 2]) {
        assert_eq!(Self::adopt(resource, &format!("m0.example.com --from {from}")), 1);
        self.site.await_addresses(&MOVED[..1], &[after]);
        self.site.await_addresses(&MOVED[1..], &[before]);
        assert_eq!(Self::adopt(resource, &format!("m1.example.com m2.example.com --from {from}")), 2);
        self.site.await_addresses(&MOVED, &[after]);
    }

    fn take_names_from_plain_external_dns(&self) {
        let Self { site, old, new, .. } = self;
        site.await_addresses(&MOVED, &[OLD]);
        api::apply(&ingress(new, "moved", &MOVED, NEW));
        api::apply(&ingress(new, "early", &["early"], NEW));
        await_state(new, &host("m0"), &format!("ingress/{new}/moved"), "OwnedByOther");
        self.take(new, old, [OLD, NEW]);
        // Once it has synced without those names, it has left them and the claim alone.
        until_equal(|| site.texts_with("external-dns-share=1,").len(), &1);
        api::apply(&ingress(old, "moved", &["app"], OLD));
        site.await_addresses(&["app"], &[OLD]);
        site.await_addresses(&["m0", "m1", "m2", "early"], &[NEW]);
        assert_eq!(site.texts_with("external-dns-share=1,").len(), 1);
    }

    fn move_names_between_gates(&self) {
        let Self { old, new, .. } = self;
        api::apply(&ingress(old, "moved", &["m0", "m1", "m2", "app"], OLD));
        edit(old, &json!({"safety": {"enabled": true, "deletionDelaySeconds": 0}}));
        await_state(old, &host("m0"), &format!("ingress/{old}/moved"), "OwnedByOther");
        self.take(old, new, [NEW, OLD]);
        await_state(new, &host("m2"), &format!("ingress/{new}/moved"), "Contested");
        gate::await_no_plan(new);
        assert_eq!(Self::adopt(new, &format!("--all --from {old}")), 3);
        self.site.await_addresses(&MOVED, &[NEW]);
    }

    /// The old resource has published the name by itself until now.
    fn share_a_name(&self) {
        let Self { site, old, new, .. } = self;
        let timed = |step: &str, addresses: &[&str], act: &dyn Fn()| {
            let start = Instant::now();
            act();
            site.await_addresses(&["app"], addresses);
            if setting("SHOW_TIMES", 0) > 0 {
                println!("{}: {step} to DNS in {:.1?}", site.name, start.elapsed());
            }
        };
        api::apply(&ingress(new, "app", &["app"], NEW));
        edit(old, &json!({"sharing": {"names": [host("app")]}}));
        edit(new, &json!({"sharing": {"names": [host("app")]}}));
        site.await_addresses(&["app"], &[OLD, NEW]);
        timed("drain", &[OLD], &|| drop(edit(new, &json!({"sharing": {"drain": true}}))));
        edit(new, &json!({"sharing": {"drain": false}}));
        site.await_addresses(&["app"], &[OLD, NEW]);

        api::delete(&harness::resources::path(old));
        until("the holder to be down", || node::pods(old).is_empty());
        timed("evict", &[NEW], &|| {
            let plan = answer(0, &format!("evict {new} {old}"))["id"].take();
            gate::approve(new, plan.text());
        });
        until_equal(
            || {
                let states = answer(0, &format!("records {new}"));
                let members = &states.items().iter().find(|state| state["name"] == host("app")).unwrap()["members"];
                members
                    .items()
                    .iter()
                    .map(|one| json!([one["owner"], one["holder"], one["evicted"]]))
                    .collect::<Value>()
            },
            &json!([[new, true, null], [old, false, true]]),
        );
    }

    /// Confirms and makes an edit, and kills the new gate once it has begun to write.
    fn edit_and_kill(&self, confirmation: &str, registry: &Value) {
        let before = self.site.rows();
        confirm(&self.new, confirmation);
        edit(&self.new, &json!({"registry": registry}));
        until(confirmation, || self.site.rows() != before);
        node::kill(&self.new, "view");
    }

    fn leftovers(&self) -> Vec<String> {
        let found: Value = serde_json::from_str(&command(&format!("audit {} -o json", self.new)).stdout).unwrap();
        let mut lines = table(&found, &["finding", "name", "owner"]);
        lines.retain(|line| !line.starts_with("Unowned ") && !line.starts_with("OwnedByOther "));
        lines
    }

    fn rename(&self) {
        let Self { site, new, hand_made, .. } = self;
        // As from another cluster with the same owner id.
        site.add(&[row("gone-twin", "A", OLD), ownership("gone-twin", new)]);
        gate::await_plan(new, "FirstContact", 1);
        until_equal(|| self.leftovers(), &[format!("Unwanted gone-twin {new}")]);
        let count = hand_made.len() + MOVED.len() + 2;
        let twin = [host("external-dns-a-gone-twin")];

        let next = format!("next-{}", site.name);
        let renamed = || site.texts_with(&format!("external-dns/owner={next}"));
        self.edit_and_kill(&format!("registry.ownerID={next}"), &json!({"ownerID": next}));
        until_equal(|| renamed().len(), &count);
        until_equal(|| site.texts_with(&format!("owner={new}")), &twin);
        gate::await_no_plan(new);

        self.edit_and_kill("registry.txtPrefix=own-", &json!({"txtPrefix": "own-"}));
        eventually("the new prefix alone", || {
            let names = renamed();
            if names.len() == count && names.iter().all(|name| name.starts_with("own-a-")) {
                Ok(())
            } else {
                Err(names)
            }
        });

        api::secret(new, &json!({"aesKey": "0123456789abcdef0123456789abcdef"}));
        let encryption = json!({"encryption": {"secret": {"name": new}}});
        self.edit_and_kill(&format!("registry.encryption={new}/aesKey"), &encryption);
        until_equal(renamed, &[""; 0]);
        api::apply(&ingress(new, "moved", &MOVED, "192.0.2.3"));
        site.await_addresses(&MOVED, &["192.0.2.3"]);
        assert_eq!(site.rows().iter().filter(|row| row.name.starts_with("own-a-")).count(), count);
        await_reason(new, "RecordsPublished", "Published");
    }

    fn audit_and_clean(&self) {
        let Self { site, new, .. } = self;
        let departed =
            |label: &str| harness::dns::Row { name: host(&format!("own-a-{label}")), ..ownership(label, "dead") };
        site.add(&[row("link", "CNAME", "nowhere.example.com."), departed("orphan")]);
        site.add(&[row("gone-with-owner", "A", OLD), departed("gone-with-owner")]);
        until_equal(|| self.leftovers(), &["Dangling link", "OrphanedOwnership own-a-orphan dead"]);
        let before = site.rows();
        answer(0, &format!("clean {new} --owner dead --yes"));
        answer(0, &format!("clean {new} --owner {new} --from-prefix external-dns- --yes"));
        let after = site.rows();
        let gone = before.iter().filter(|row| !after.contains(row)).map(|row| row.name.replace(".example.com", ""));
        let expected =
            ["external-dns-a-gone-twin", "gone-twin", "gone-with-owner", "own-a-gone-with-owner", "own-a-orphan"];
        assert_eq!(gone.collect::<Vec<_>>(), expected);
    }
}
