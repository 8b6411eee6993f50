//! What a person is told of one imported Deployment.

use crate::{
    cli::remote::terminal::Call,
    import::Imported,
    resource::{RegistryType, Settings, Spec, operand_name, providers::ProviderType},
    syntax::{names, text::distinct},
};

/// A sentence, and the commands for it.
type Step = (String, Vec<String>);

/// Commands are pasted into a shell, so only a valid name goes into one.
fn safe(name: Option<&str>, placeholder: &str) -> String {
    name.filter(|name| names::object_name(name).is_ok()).unwrap_or(placeholder).into()
}

pub fn account(imported: &Imported, settings: &Settings, call: &Call) -> Vec<String> {
    let name = safe(imported.resource["metadata"]["name"].as_str(), "NAME");
    let from = safe(imported.namespace.as_deref(), "NAMESPACE");
    let deployment = safe(Some(&imported.deployment), "DEPLOYMENT");
    let mut lines = vec![String::new(), format!("The Deployment {deployment} becomes the ExternalDNS {name}.")];
    for (changes_records, heading) in
        [(true, "Records may differ until you settle these:"), (false, "These change no record:")]
    {
        let notes: Vec<_> = imported.notes.iter().filter(|note| note.changes_records == changes_records).collect();
        lines.extend((!notes.is_empty()).then(|| heading.into()));
        lines.extend(notes.iter().map(|note| format!("  - {}", note.text)));
    }
    lines.push("The image, probes, security context and RBAC become the operator's own.".into());
    let Some(spec) = &imported.spec else { return lines };

    let (to, file) = (&settings.namespace, format!("{name}.yaml"));
    let mut steps = preparations(imported, spec, &from, to);
    steps.extend(imported.steps.iter().map(|sentence| (sentence.clone(), Vec::new())));
    let is_keyless = spec.provider.is_keyless();
    if is_keyless {
        steps.push(trust(spec, &format!("{to}:{}", operand_name(&name))));
    }
    let dry_run = format!(
        r#"kubectl patch --local -f {file} --type=merge -p '{{"spec":{{"dryRun":true}}}}' -o yaml | kubectl apply -f -"#
    );
    steps.push(match (spec.has_gate(), is_keyless) {
        (true, false) => ("Check that the plan is empty:".into(), vec![call.command(&["plan", "-f", &file])]),
        (true, true) => (
            "Check that the plan is empty. As plan -f has another identity, use a dry run:".into(),
            vec![
                dry_run,
                format!("kubectl wait externaldns {name} --for=condition=Ready --timeout=3m"),
                call.command(&["plan", &name]),
            ],
        ),
        (false, _) => (
            "Without the gate there is no plan -f. Check that a dry run logs no change:".into(),
            vec![dry_run, format!("kubectl -n {to} logs deployment/{}", operand_name(&name))],
        ),
    });
    steps.push((
        "Stop the old one, in Git too if that would start it again. Its records stay:".into(),
        vec![format!("kubectl -n {from} scale deployment {deployment} --replicas=0")],
    ));
    steps.push(("Apply the resource:".into(), vec![format!("kubectl apply -f {file}")]));
    lines.push(format!("To move, with that resource saved as {file}:"));
    for (number, (sentence, commands)) in (1..).zip(steps) {
        lines.push(format!("  {number}. {sentence}"));
        lines.extend(commands.iter().map(|command| format!("       {command}")));
    }
    if spec.has_gate() && spec.registry_kind() == RegistryType::TXT {
        let from = format!("--from={}", spec.owner_id(&name));
        let adopt = call.command(&["adopt", &name, "HOST", &from]);
        lines.push(format!("To move some names first, give it another registry.ownerID, apply it, and run: {adopt}"));
    }
    lines
}

fn preparations(imported: &Imported, spec: &Spec, from: &str, to: &str) -> Vec<Step> {
    let ((new, keys), workload) = (&imported.new_secret, spec.workload());
    let pull_secrets = workload.image_pull_secrets.iter().map(|secret| secret.name.as_str());
    let secrets = spec.secrets().map(|(_, name)| name).chain(pull_secrets).filter(|name| name != new);
    let variables = workload.env.iter().chain(spec.provider.webhook.iter().flat_map(|webhook| &webhook.env));
    let of_variables =
        variables.filter_map(|variable| Some(&variable.value_from.as_ref()?.config_map_key_ref.as_ref()?.name));
    let maps = workload.volumes.iter().filter_map(|volume| Some(&volume.config_map.as_ref()?.name)).chain(of_variables);
    let objects = secrets.map(|name| ("secret", name)).chain(maps.map(|name| ("configmap", name.as_str())));
    let copy = |(kind, name): (&str, &str)| {
        let name = safe(Some(name), "NAME");
        format!(
            "kubectl -n {from} get {kind} {name} -o json | jq '.metadata |= {{name}}' | kubectl -n {to} create -f -"
        )
    };
    let (copies, mut steps): (Vec<String>, _) = (distinct(objects).into_iter().map(copy).collect(), Vec::new());
    if !copies.is_empty() && from != to {
        steps.push((
            "Copy these to the operator's namespace, or have your secret store write them there:".into(),
            copies,
        ));
    }
    if !keys.is_empty() {
        let places: Vec<String> = keys.iter().map(|(key, setting)| format!("{key} from {setting}")).collect();
        let valid = keys.iter().filter(|(key, _)| names::data_key(key).is_ok());
        let files: Vec<String> = valid.map(|(key, _)| format!("--from-file={key}")).collect();
        steps.push((
            format!("Save these values as files, and make a Secret of them: {}", places.join(", ")),
            vec![format!("kubectl -n {to} create secret generic {} {}", safe(Some(new), "NAME"), files.join(" "))],
        ));
    }
    steps
}

/// `account` is its namespace, a colon and its name.
fn trust(spec: &Spec, account: &str) -> Step {
    let subject = format!("system:serviceaccount:{account}");
    let sentence = match spec.provider.kind {
        ProviderType::GCP => format!(
            "Update the cloud's trust policy: give serviceAccount:PROJECT.svc.id.goog[{}] the old one's roles, such as \
             roles/iam.workloadIdentityUser.",
            account.replace(':', "/")
        ),
        ProviderType::Azure => format!("Update the cloud's trust policy: add a federated credential for {subject}."),
        _ => format!(
            "Update the cloud's trust policy: add {subject} to the role's, or make a Pod Identity association for it. \
             A node's role needs neither."
        ),
    };
    (sentence, Vec::new())
}
