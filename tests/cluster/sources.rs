//! Every source, from an object to a record in BIND.

use external_dns_operator::resource::sources::SourceType;
use harness::{
    api, assert_contains,
    chart::merged,
    dns::{self, Server},
    operand::{V022, install, publishing},
    resources::{self, await_reason, create, try_create},
    samples, until_equal,
};
use serde_json::json;

use crate::runner::Need::Dialect;

tests![every_source_waits_for_its_api_and_publishes_scoped_and_unscoped: [Dialect(V022)]];

/// `SOURCE NAME` for each of the namespace's names that does not resolve as it should.
fn unpublished(namespace: &str) -> Vec<String> {
    let mut names = Vec::new();
    for sample in samples::of(namespace) {
        let kind = |data: &str| if data.ends_with('.') { "CNAME" } else { "A" };
        let wrong = sample.records.iter().filter(|(name, data)| dns::query(name, kind(data)) != *data);
        names.extend(wrong.map(|(name, _)| format!("{} {name}", sample.source)));
    }
    names
}

/// The zone's addresses and aliases below NAMESPACE.example.com.
fn records_of(namespace: &str) -> Vec<String> {
    let below = format!(".{namespace} ");
    dns::records().into_iter().filter(|line| line.contains(&below) && !line.contains(" TXT ")).collect()
}

fn assert_each_waits(server: &Server) {
    for sample in samples::of("any").iter().filter(|sample| !sample.objects.iter().all(samples::is_built_in)) {
        let name = sample.source.to_lowercase();
        try_create(&name, &publishing(server, &json!({"type": sample.source}))).warns("external-dns waits for it");
        assert_contains(&await_reason(&name, "Ready", "SourceAPINotServed"), "the cluster does not serve");
        assert_eq!(api::get(&resources::deployment_path(&name)), None);
        api::delete(&resources::path(&name));
    }
}

fn every_source_waits_for_its_api_and_publishes_scoped_and_unscoped() {
    let mut untested = SourceType::ALL.iter().map(ToString::to_string).collect::<Vec<_>>();
    untested.retain(|kind| samples::of("any").iter().all(|sample| sample.source != *kind));
    assert_eq!(untested, [""; 0], "add them to tests/data/sources.yaml");
    let server = Server::bind();
    install(&json!({}));
    assert_each_waits(&server);

    let all = merged(json!({"provider": server.provider}), &samples::reading_all(&["inside", "outside"]));
    let safety = json!({"deletionDelaySeconds": 0, "maxDeletions": 100});
    create(
        "scoped",
        &merged(
            all.clone(),
            &json!({"source": {"namespaces": ["inside", "default"]}, "safety": safety, "suspend": true}),
        ),
    );
    await_reason("scoped", "Ready", "SourceAPINotServed");
    samples::serve_apis();
    ["outside", "inside"].into_iter().for_each(samples::create);
    await_reason("scoped", "Ready", "Suspended");
    resources::edit("scoped", &json!({"suspend": false}));
    let mesh = publish_through_shared_gateways(&server);

    until_equal(|| unpublished("inside"), &[""; 0]);
    assert_eq!(records_of("outside"), ["node.outside A 192.0.2.11"], "only Nodes have no namespace");
    until_equal(|| records_of("mesh"), &mesh);
    api::delete(&resources::path("mesh"));
    samples::delete("inside");
    until_equal(|| records_of("inside"), &[""; 0]);
    api::delete(&resources::path("scoped"));

    samples::create("wide");
    create("unscoped", &merged(all, &samples::reading_all(&["outside", "wide"])));
    until_equal(|| [unpublished("outside"), unpublished("wide")].concat(), &[""; 0]);
    await_reason("unscoped", "Synced", "Synced");
    ["outside", "wide"].into_iter().for_each(samples::delete);
}

/// Objects in `mesh` whose Gateway and Service are in `outside`. Returns their records.
fn publish_through_shared_gateways(server: &Server) -> [&'static str; 2] {
    api::namespaces(&["mesh"]);
    let last_of =
        |source: &str| samples::of("mesh").into_iter().find(|s| s.source == source).unwrap().objects.pop().unwrap();
    api::apply(&merged(last_of("IstioVirtualService"), &json!({"spec": {"gateways": ["outside/any-host"]}})));
    let annotations = json!({"external-dns.ambassador-service": "outside/edge"});
    api::apply(&merged(last_of("AmbassadorHost"), &json!({"metadata": {"annotations": annotations}})));
    let source = json!({
        "type": "IstioVirtualService",
        "additionalTypes": ["AmbassadorHost"],
        "namespaces": ["mesh"],
        "gateway": {"namespaces": ["outside"]},
    });
    create("mesh", &publishing(server, &source));
    ["ambassador.mesh A 192.0.2.1", "istio-service.mesh A 192.0.2.1"]
}
