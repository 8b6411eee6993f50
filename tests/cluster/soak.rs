//! Churn under faults. `SEED` and `SOAK_STEPS` set the run; `make soak` makes a long one.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::{Arc, Mutex},
};

use fastrand::Rng;
use futures::StreamExt;
use harness::{
    Json, NAMESPACE, RUNTIME, api, cluster_file, eventually,
    faults::Proxy,
    operator::{self, Launch, Operator},
    process::run,
    resources, setting,
};
use k8s_openapi::api::apps::v1::Deployment;
use kube::runtime::{WatchStreamExt, watcher};
use serde_json::{Value, json};

tests![everything_converges_and_no_scope_is_ever_wrong];

/// Every resource chooses the anchor and none chooses the outsider, so any scope that says otherwise is wrong.
const ANCHOR: &str = "soak-anchor";
const OUTSIDER: &str = "soak-outsider";
const CHURNED: [&str; 4] = ["soak-0", "soak-1", "soak-2", "soak-3"];

struct Soak {
    random: Rng,
    operator: Operator,
    proxy: Proxy,
    /// Per resource, each namespace that any of its specs could have chosen.
    ever_chosen: Arc<Mutex<BTreeMap<String, BTreeSet<String>>>>,
}

fn set_secret(index: u8, token: u32) {
    api::secret(&format!("soak-{index}"), &json!({"apiToken": token.to_string()}));
}

impl Soak {
    fn write_resource(&mut self, name: &str) {
        let by_label = self.random.u8(..3) == 0;
        let chosen: Vec<&str> =
            CHURNED.into_iter().filter(|_| by_label || self.random.bool()).chain([ANCHOR]).collect();
        self.ever_chosen.lock().unwrap().entry(name.into()).or_default().extend(chosen.iter().map(ToString::to_string));
        let source = if by_label {
            json!({"namespaceSelector": {"matchLabels": {"soak": "in"}}})
        } else {
            json!({"namespaces": chosen})
        };
        let credentials = json!({"name": format!("soak-{}", self.random.u8(..3))});
        let changes = json!({"provider": {"type": "Cloudflare", "cloudflare": {"credentials": credentials}}, "source": source, "suspend": self.random.u8(..5) == 0});
        // It fails while the operator is starting, which is part of the churn.
        api::try_apply(&resources::resource(name, &changes));
    }

    fn churn(&mut self) {
        let (name, namespace) = (format!("soak-{}", self.random.u8(..12)), self.random.choice(CHURNED).unwrap());
        match self.random.u8(..100) {
            0..45 => self.write_resource(&name),
            45..55 => api::delete(&resources::path(&name)),
            55..60 => api::delete(&resources::deployment_path(&name)),
            60..72 => set_secret(self.random.u8(..3), self.random.u32(..)),
            72..76 => api::delete(&api::own("secrets", &format!("soak-{}", self.random.u8(..3)))),
            76..78 => drop(api::call("DELETE", &format!("/api/v1/namespaces/{namespace}"), &Value::Null)),
            _ => api::namespace(namespace, &json!({"soak": if self.random.bool() { "in" } else { "out" }})),
        }
        harness::pause(40);
    }

    fn inject(&mut self, round: u64) {
        match round % 4 {
            0 => self.proxy.disturb(self.random.u8(5..25), ""),
            1 => self.operator.process.restart(),
            2 => {
                let revision = api::get("/api/v1/namespaces?limit=1").unwrap()["metadata"]["resourceVersion"].take();
                let url = format!("{}/v3/kv/compaction", harness::read(cluster_file("etcd.url")).trim());
                run("curl", &["--silent", "--fail", "--data", &json!({"revision": revision}).to_string(), &url]);
            }
            _ => api::restart_api_server(|| {}),
        }
    }

    fn assert_converges(&mut self) {
        self.proxy.disturb(0, "");
        (0..3).for_each(|index| set_secret(index, 0));
        self.operator.await_ready();
        eventually("every resource to converge", || {
            let all = api::list(resources::COLLECTION);
            all.iter().try_for_each(check_converged)?;
            let owners: BTreeSet<_> = all.iter().map(|resource| resource["metadata"]["uid"].text()).collect();
            let mut collections =
                ["deployments", "secrets", "serviceaccounts"].map(|plural| api::own(plural, "")).to_vec();
            collections.extend(
                ["rolebindings", "clusterrolebindings"]
                    .map(|plural| format!("/apis/rbac.authorization.k8s.io/v1/{plural}")),
            );
            let children = collections
                .iter()
                .flat_map(|path| api::list(&format!("{path}?labelSelector=app.kubernetes.io/name%3Dexternal-dns")));
            let mut ours = children
                .filter(|child| child["metadata"]["labels"]["app.kubernetes.io/instance"].text().starts_with("soak-"));
            ours.find(|child| !owners.contains(child["metadata"]["ownerReferences"][0]["uid"].text()))
                .map_or(Ok(()), |orphan| Err(format!("orphaned: {orphan}")))
        });
    }
}

fn check_converged(resource: &Value) -> Result<(), String> {
    let (name, spec, status) = (resource["metadata"]["name"].text(), &resource["spec"], &resource["status"]);
    let chosen = |namespace: &&Value| match spec["source"]["namespaces"].as_array() {
        Some(list) => list.contains(&namespace["metadata"]["name"]),
        None => namespace["metadata"]["labels"]["soak"] == "in",
    };
    let namespaces = api::list("/api/v1/namespaces?fieldSelector=status.phase%3DActive");
    let scope: Vec<&str> =
        namespaces.iter().filter(chosen).map(|namespace| namespace["metadata"]["name"].text()).collect();
    let deployment = api::get(&resources::deployment_path(name)).unwrap_or_default();
    let copy = api::get(&api::own("secrets", &format!("external-dns-credentials-{name}"))).unwrap_or_default();
    let found = json!([
        status["observedGeneration"],
        status["namespaces"],
        resources::scope_of(&deployment),
        resources::bindings(name),
        deployment["spec"]["replicas"],
        copy["data"]["apiToken"],
        resources::condition(status, "CredentialsSecretExists")["status"],
    ]);
    let bindings: Vec<String> = scope.iter().map(|namespace| format!("{namespace}/service")).collect();
    let wanted = json!([
        resource["metadata"]["generation"],
        scope,
        scope,
        bindings,
        u8::from(spec["suspend"] != true),
        "MA==",
        "True"
    ]);
    if found == wanted { Ok(()) } else { Err(format!("{name}: {found} is not {wanted}")) }
}

fn everything_converges_and_no_scope_is_ever_wrong() {
    let (seed, steps) = (setting("SEED", 5), setting("SOAK_STEPS", 400));
    operator::install(&json!({}));
    api::namespace(ANCHOR, &json!({"soak": "in"}));
    api::namespaces(&[OUTSIDER]);
    let proxy = Proxy::start(&api::kubeconfig_of(NAMESPACE), seed);
    let operator =
        Launch { kubeconfig: Some(proxy.kubeconfig.clone()), ..Launch::with(&["--requeue-period=2"]) }.start();
    let mut soak = Soak { random: Rng::with_seed(seed), operator, proxy, ever_chosen: Arc::default() };

    let scopes = Arc::new(Mutex::new(BTreeSet::new()));
    let (seen, deployments) =
        (scopes.clone(), kube::Api::<Deployment>::namespaced(api::client(&cluster_file("kubeconfig")), NAMESPACE));
    let observer = RUNTIME.spawn(
        watcher(deployments, watcher::Config::default()).applied_objects().default_backoff().for_each(move |event| {
            let deployment = json!(event.ok());
            if let Some(name) = deployment["metadata"]["name"]
                .text()
                .strip_prefix("external-dns-")
                .filter(|name| name.starts_with("soak-"))
            {
                seen.lock().unwrap().insert((name.to_owned(), resources::scope_of(&deployment)));
            }
            std::future::ready(())
        }),
    );

    for step in 0..steps {
        if step % 80 == 40 {
            soak.inject(step / 80);
        }
        soak.churn();
    }
    soak.assert_converges();
    observer.abort();

    let (scopes, ever_chosen) = (scopes.lock().unwrap(), soak.ever_chosen.lock().unwrap());
    print!("seed {seed}, {} scopes seen ... ", scopes.len());
    assert!(scopes.len() > 12);
    for (name, scope) in scopes.iter() {
        let is_right = |scope: &Vec<String>| {
            scope.iter().any(|n| n == ANCHOR) && scope.iter().all(|n| ever_chosen[name].contains(n))
        };
        assert!(scope.as_ref().is_some_and(is_right), "{name} was given {scope:?}");
    }
}
