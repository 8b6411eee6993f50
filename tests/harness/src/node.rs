//! The node of `scripts/with-cluster.sh --node`: images, and the operator as pods.

use std::{
    path::Path,
    sync::{Mutex, Once},
};

use serde_json::{Value, json};

use crate::{
    Json, NAMESPACE, api, chart,
    process::{attempt, http_get, run, shell},
    resources, until,
};

/// The host, as pods reach it.
pub const HOST: &str = "10.244.0.1";
const STAND_IN: &str = "localhost/stand-in:v0.14.0";

static IMAGES: Once = Once::new();
static RELEASE: Mutex<Release> = Mutex::new(Release::Other);

/// An install and its removal cost more than many a test, so tests that want the same release hand it on.
enum Release {
    /// This test began with `install_shared`, and has installed nothing since. It holds the `fingerprint` of that time.
    Shared(Value),
    /// The last test left it as it found it, and this one has installed nothing yet.
    Inherited,
    /// None, and this test has installed nothing yet.
    Absent,
    Other,
}

fn replace_release(next: Release) -> Release {
    std::mem::replace(&mut RELEASE.lock().unwrap(), next)
}

/// Changes when the operator or the API server is restarted, or the release is edited by Helm or by `kubectl scale`.
fn fingerprint() -> Value {
    let generation = api::get(&api::own("deployments", NAMESPACE)).map(|found| found["metadata"]["generation"].clone());
    let revisions = api::list(&format!("{}?labelSelector=owner%3Dhelm", api::own("secrets", ""))).len();
    json!([run_of(NAMESPACE), generation, revisions, crate::read(crate::cluster_file("apiserver.pid"))])
}

/// Loads an image that holds these programs, the libraries that they need, and nothing else.
pub fn load_image(reference: &str, programs: &[&Path], entrypoint: &[&str]) {
    load_image_with_programs_in("", reference, programs, entrypoint);
}

/// `folder` is below the image's root.
pub fn load_image_with_programs_in(folder: &str, reference: &str, programs: &[&Path], entrypoint: &[&str]) {
    let root = tempfile::tempdir().unwrap();
    let folder = root.path().join(folder);
    std::fs::create_dir_all(&folder).unwrap();
    for program in programs {
        std::os::unix::fs::symlink(program, folder.join(program.file_name().unwrap())).unwrap();
        for library in
            attempt("ldd", &[program.to_str().unwrap()], "").stdout.split_whitespace().filter(|w| w.starts_with('/'))
        {
            let link = root.path().join(&library[1..]);
            std::fs::create_dir_all(link.parent().unwrap()).unwrap();
            std::os::unix::fs::symlink(library, link).unwrap();
        }
    }
    run(
        crate::repository("scripts/load-image.sh"),
        &[reference, root.path().to_str().unwrap(), &json!(entrypoint).to_string()],
    );
}

/// Gives the operator's image one more name.
pub fn tag_operator(reference: &str) {
    IMAGES.call_once(load_images);
    tag("localhost/operator:test", reference);
}

pub fn tag(image: &str, reference: &str) {
    run("ctr", &["--namespace", "k8s.io", "images", "tag", "--force", image, reference]);
}

/// Loads an image that runs this program.
pub fn load_program(reference: &str, program: &Path) {
    load_image(reference, &[program], &[&format!("/{}", program.file_name().unwrap().display())]);
}

/// With `OPERATOR_IMAGE_ARCHIVE`, the operator is the image `localhost/operator:test` of that file.
fn load_images() {
    if let Ok(archive) = std::env::var("OPERATOR_IMAGE_ARCHIVE") {
        run("ctr", &["--namespace", "k8s.io", "images", "import", &archive]);
    } else {
        load_program("localhost/operator:test", crate::binary());
    }
    let (busybox, script) = (run("which", &["busybox"]), crate::repository("tests/data/stand-in-operand.sh"));
    load_image(STAND_IN, &[Path::new(busybox.trim()), &script], &["/busybox", "sh", "/stand-in-operand.sh"]);
}

/// Installs or upgrades with `helm`, `helm3` or `helm4`, and waits. Operands are a stand-in unless `values` says otherwise.
#[track_caller]
pub fn install(helm: &str, values: &Value) {
    if matches!(*RELEASE.lock().unwrap(), Release::Inherited) {
        uninstall();
    }
    replace_release(Release::Other);
    IMAGES.call_once(load_images);
    store_keys();
    let base = json!({
        "image": {"repository": "localhost/operator", "tag": "test"},
        "externalDNS": {"image": STAND_IN},
        "extraArgs": ["--sync-check-period=1"],
    });
    chart::helm(&format!("{helm} upgrade --install --wait --timeout=3m"), &chart::merged(base, values)).ok();
}

/// Like `install`, but may take over the last test's release. `values` must be the same in every call.
#[track_caller]
pub(crate) fn install_shared(values: &Value) {
    match replace_release(Release::Other) {
        Release::Inherited => store_keys(),
        Release::Absent => install("helm", values),
        Release::Shared(_) | Release::Other => return install("helm", values),
    }
    replace_release(Release::Shared(fingerprint()));
}

fn store_keys() {
    api::secret("aws-keys", &json!({"aws_access_key_id": "id", "aws_secret_access_key": "very-secret-key"}));
}

/// Removes the resources and their pods, and the release unless the next test can take it over.
pub fn reset() {
    api::namespace(NAMESPACE, &json!({"pod-security.kubernetes.io/enforce": "restricted"}));
    resources::delete_all();
    if matches!(replace_release(Release::Other), Release::Shared(before) if before == fingerprint()) {
        let operands = format!("{}?labelSelector=app.kubernetes.io/instance!%3D{NAMESPACE}", api::own("pods", ""));
        // Each time, since the operator may have made a Deployment again before it saw its resource go.
        until("the operands to go", || {
            resources::delete_all();
            api::delete(&format!("{operands}&gracePeriodSeconds=1"));
            api::list(&operands).is_empty()
        });
        replace_release(Release::Inherited);
    } else {
        uninstall();
    }
}

/// For a test that needs there to be no release, and does not begin with `install`.
pub fn uninstall() {
    shell(&format!("helm uninstall {NAMESPACE} --namespace {NAMESPACE} --ignore-not-found"));
    api::delete(&format!("{}?gracePeriodSeconds=1", api::own("pods", "")));
    until("the pods to go", || api::list(&api::own("pods", "")).is_empty());
    api::delete(&format!("/apis/coordination.k8s.io/v1/namespaces/{NAMESPACE}/leases"));
    replace_release(Release::Absent);
}

/// The pods of an operand, or of the operator by its own name.
pub fn pods(instance: &str) -> Vec<Value> {
    api::list(&format!("{}?labelSelector=app.kubernetes.io/instance%3D{instance}", api::own("pods", "")))
}

/// Those of the operator's first pod.
pub fn operator_metrics() -> String {
    http_get(&format!("http://{}:8080/metrics", pods(NAMESPACE)[0]["status"]["podIP"].text())).unwrap()
}

/// The last lines of every container of an operand, or of the operator by its own name.
pub fn logs(instance: &str) -> String {
    let selector = format!("--selector=app.kubernetes.io/instance={instance}");
    attempt("kubectl", &["logs", "--namespace", NAMESPACE, &selector, "--all-containers", "--prefix", "--tail=25"], "")
        .stdout
}

/// Shows the logs of the operator and its operands if it is dropped by a failing test.
pub struct LogsOnFailure;

impl Drop for LogsOnFailure {
    fn drop(&mut self) {
        if std::thread::panicking() {
            // It may not have undone what it did to the release.
            replace_release(Release::Other);
            let names =
                attempt("kubectl", &["get", "externaldns", "--output=jsonpath={.items[*].metadata.name}"], "").stdout;
            names
                .split_whitespace()
                .chain([NAMESPACE])
                .for_each(|name| eprintln!("--- the logs of {name}\n{}", logs(name)));
        }
    }
}

/// Identifies the present run of an operand: its pods, and how often their containers have restarted.
pub fn run_of(resource: &str) -> Value {
    let run = |pod: &Value| json!([pod["metadata"]["uid"], pod["status"]["containerStatuses"][0]["restartCount"]]);
    pods(resource).iter().map(run).collect()
}

/// Sends SIGKILL to a container, given its status.
pub fn kill_container(status: &Value) {
    let id = status["containerID"].text().trim_start_matches("containerd://");
    shell(&format!("ctr --namespace k8s.io tasks kill --signal SIGKILL {id}"));
}

/// Sends SIGKILL to a container of an operand, once its status shows that it runs.
#[track_caller]
pub fn kill(resource: &str, container: &str) {
    kill_container(&crate::eventually(&format!("the container {container}"), || {
        let pod = pods(resource).into_iter().find(|pod| pod["metadata"]["deletionTimestamp"].is_null()).ok_or(())?;
        let lists = ["initContainerStatuses", "containerStatuses"].map(|list| pod["status"][list].as_array());
        let mut statuses = lists.into_iter().flatten().flatten();
        statuses.find(|status| status["name"] == container && status["state"]["running"].is_object()).cloned().ok_or(())
    }));
}
