//! The node of `scripts/with-cluster.sh --node`: images, and the operator as pods.

use std::{path::Path, sync::Once};

use serde_json::{Value, json};

use crate::{
    Json, NAMESPACE, api, chart,
    process::{attempt, run, shell},
    resources, until,
};

/// The host, as pods reach it.
pub const HOST: &str = "10.244.0.1";
const STAND_IN: &str = "localhost/stand-in:v0.14.0";

static IMAGES: Once = Once::new();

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
    IMAGES.call_once(load_images);
    api::secret("aws-keys", &json!({"aws_access_key_id": "id", "aws_secret_access_key": "very-secret-key"}));
    let base = json!({
        "image": {"repository": "localhost/operator", "tag": "test"},
        "externalDNS": {"image": STAND_IN},
        "extraArgs": ["--sync-check-period=1"],
    });
    chart::helm(&format!("{helm} upgrade --install --wait --timeout=3m"), &chart::merged(base, values)).ok();
}

/// Removes the resources and the release, so that the next test starts afresh.
pub fn reset() {
    api::namespace(NAMESPACE, &json!({"pod-security.kubernetes.io/enforce": "restricted"}));
    resources::delete_all();
    shell(&format!("helm uninstall {NAMESPACE} --namespace {NAMESPACE} --ignore-not-found"));
    api::delete(&format!("{}?gracePeriodSeconds=1", api::own("pods", "")));
    until("the pods to go", || api::list(&api::own("pods", "")).is_empty());
    api::delete(&format!("/apis/coordination.k8s.io/v1/namespaces/{NAMESPACE}/leases"));
}

/// The pods of an operand, or of the operator by its own name.
pub fn pods(instance: &str) -> Vec<Value> {
    api::list(&format!("{}?labelSelector=app.kubernetes.io/instance%3D{instance}", api::own("pods", "")))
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
