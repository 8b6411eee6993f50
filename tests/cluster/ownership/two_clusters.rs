//! The commands of docs/ownership.md and docs/sharing.md, in two clusters on one BIND.

use std::time::Instant;

use harness::{
    chart::merged,
    operand::{V022, install},
    page,
    process::shell,
    resources::resource,
    second_cluster::{SecondCluster, apply},
    setting,
};
use serde_json::json;

use super::site::{Site, host, ingress, row};
use crate::runner::Need::Dialect;

tests![the_recipes_work_with_no_gap: [Dialect(V022)]];

const BLUE: &str = "192.0.2.1";
const GREEN: &str = "192.0.2.2";
const NAMES: [&str; 2] = ["shop", "www"];

fn the_recipes_work_with_no_gap() {
    let mut second = SecondCluster::start();
    install(&json!({}));
    let site = Site::bind();
    site.add(&[row("shop", "A", BLUE), row("www", "A", BLUE), row("mail", "A", BLUE)]);
    site.await_addresses(&["shop", "www", "mail"], &[BLUE]);
    second.name_contexts("green", "blue");
    for (cluster, address) in [("blue", BLUE), ("green", GREEN)] {
        let sharing = json!({"sharing": {"names": [host("app")]}});
        apply(cluster, &resource("public", &merged(site.spec("default", cluster), &sharing)));
        apply(cluster, &ingress("default", "shop", &NAMES, address));
        apply(cluster, &ingress("default", "app", &["app"], address));
    }
    site.await_addresses(&["app"], &[BLUE, GREEN]);
    shell("kubectl --context blue wait externaldns/public --for=condition=Ready --timeout=3m");

    page::run("docs/ownership.md", |_| {});
    site.await_addresses(&NAMES, &[GREEN]);
    site.await_addresses(&["mail"], &[BLUE]);
    harness::until_equal(|| site.texts_with("owner=green"), &[""; 0]);

    let mut last = ("", Instant::now());
    page::run("docs/sharing.md", |commands| {
        if commands.starts_with("dig ") {
            return;
        }
        if setting("SHOW_TIMES", 0) > 0 && !last.0.is_empty() {
            println!("{} to DNS in {:.1?}", last.0, last.1.elapsed());
        }
        let step = [r#""drain": true"#, "evict"].into_iter().find(|step| commands.contains(step));
        if step == Some("evict") {
            second.stop();
        }
        last = (step.unwrap_or_default(), Instant::now());
    });
    if setting("SHOW_TIMES", 0) > 0 {
        println!("{} to DNS in {:.1?}", last.0, last.1.elapsed());
    }
    site.await_addresses(&["app"], &[GREEN]);
}
