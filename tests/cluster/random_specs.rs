//! A real external-dns accepts whatever the operator admits.

use harness::{
    Json,
    chart::merged,
    node,
    operand::{self, service},
    process::{Process, attempt, free_port, http_get, run},
    resources, setting,
    specs::Specs,
    stand_ins, until,
};
use serde_json::{Value, json};

tests![no_admitted_spec_makes_it_exit_on_its_configuration];

/// No provider is reachable here, so a run may end on a network error, but on no other.
fn no_admitted_spec_makes_it_exit_on_its_configuration() {
    stand_ins::serve_sources();
    service("default", "templated");
    let files = tempfile::tempdir().unwrap();
    let key = run("openssl", &["genrsa", "2048"]);
    let secrets =
        resources::examples().into_iter().filter_map(|object| object["stringData"].as_object().cloned()).flatten();
    secrets.for_each(|(name, value)| std::fs::write(files.path().join(name), value.text()).unwrap());
    std::fs::write(
        files.path().join("aws-credentials"),
        "[default]\naws_access_key_id = a\naws_secret_access_key = b\n",
    )
    .unwrap();
    std::fs::write(
        files.path().join("gcp-credentials.json"),
        json!({"type": "service_account", "private_key": key}).to_string(),
    )
    .unwrap();

    let rendered = Specs::new(setting("SEED", 6), operand::dialect()).filter_map(|spec| {
        let resource =
            merged(resources::resource("random", &json!({"provider": null, "source": null})), &json!({"spec": spec}));
        let objects =
            attempt(harness::binary(), &["render", "-", "--externaldns-image", operand::image()], resource.to_string())
                .stdout;
        let container = harness::yaml_documents(&objects).pop()?["spec"]["template"]["spec"]["containers"][0].take();
        (container["image"] == operand::image()).then_some(container)
    });
    // v0.14 cannot be pointed away from the real Route 53.
    let is_aws = |container: &Value| container["args"].texts().iter().any(|argument| argument == "--provider=aws");
    let rendered = rendered.filter(|container| operand::dialect() != operand::V014 || !is_aws(container));
    if operand::dialect() == operand::V014 {
        harness::leave_out("random specs for AWS", "they need external-dns v0.22");
    }
    let closed_proxy = format!("http://127.0.0.1:{}", free_port());
    for container in rendered.take(setting("OPERAND_SPECS", 30).try_into().unwrap()) {
        let (port, kubeconfig) = (free_port(), harness::cluster_file("kubeconfig"));
        let local = |text: &str| text.replace("$$", "$").replace("/etc/kubernetes", files.path().to_str().unwrap());
        let args = container["args"]
            .texts()
            .into_iter()
            .filter(|a| !a.starts_with("--kubeconfig") && !a.starts_with("--metrics-address"));
        let mut command = std::process::Command::new(operand::binary());
        command
            .args(args.map(|argument| local(&argument)))
            .arg(format!("--metrics-address=127.0.0.1:{port}"))
            .arg("--kubeconfig")
            .arg(kubeconfig);
        let env = container["env"]
            .items()
            .iter()
            .map(|v| (v["name"].text(), local(v["value"].as_str().unwrap_or("c2VjcmV0"))));
        command.env_clear().envs(env);
        // These keep the clouds' SDKs from calling anything but a closed port of this machine.
        command.env("HTTPS_PROXY", &closed_proxy).env("NO_PROXY", node::HOST).env("AWS_EC2_METADATA_DISABLED", "true");
        let mut operand = Process::spawn(command);
        until("a first sync to begin", || {
            let began =
                |metrics: String| metrics.contains("\nexternal_dns_controller_last_reconcile_timestamp_seconds 1");
            operand.exit_code().is_some()
                || operand.log().contains("dial tcp")
                || http_get(&format!("http://127.0.0.1:{port}/metrics")).is_ok_and(began)
        });
        let log = operand.log();
        assert!(
            operand.exit_code().is_none() || log.lines().last().is_some_and(|last| last.contains("dial ")),
            "{}",
            container["args"]
        );
    }
}
