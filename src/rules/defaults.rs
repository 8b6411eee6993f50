//! Defaults, set on raw JSON so that nothing the user wrote is touched.

use serde_json::{Value, json};

use crate::{
    dialect::Dialect,
    resource::{
        DEFAULT_TXT_PREFIX, DEFAULTED_NAMESPACES, Report, Settings,
        gate::PROVIDER_PORT,
        operand_name,
        order::{GIVEN_BY, Givers},
        scope,
        sources::DEFAULT_ANNOTATION_PREFIX,
    },
    syntax::{digest::canonical, text::listed},
};

const OWNER_ID: [&str; 2] = ["registry", "ownerID"];
const TXT_PREFIX: [&str; 2] = ["registry", "txtPrefix"];
const WEBHOOK_PORT: [&str; 3] = ["provider", "webhook", "port"];
const NAMESPACES: [&str; 2] = ["source", "namespaces"];

const TTL: [&str; 1] = ["defaultTTLSeconds"];
/// external-dns would write a TTL of 0, which no resolver caches.
const RFC2136_TTL: i32 = 300;

/// A field's path, and what its absence means.
type Pin = (&'static [&'static str], Value);

/// The digest on every Deployment is of a spec with exactly these filled in, so this list never changes.
fn first_pinned(name: &str, spec: &Value) -> [Pin; 4] {
    [
        (&["policy"], "Sync".into()),
        (&OWNER_ID, operand_name(name).into()),
        (&TXT_PREFIX, if has_suffix(spec) { "" } else { DEFAULT_TXT_PREFIX }.into()),
        (&["source", "annotationPrefix"], DEFAULT_ANNOTATION_PREFIX.into()),
    ]
}

/// The fields that are stored so that no upgrade can change their meaning. A new one goes here, not in the list above.
fn pinned(name: &str, spec: &Value) -> impl Iterator<Item = Pin> + use<> {
    first_pinned(name, spec).into_iter()
}

fn has_suffix(spec: &Value) -> bool {
    spec["registry"]["txtSuffix"].as_str().is_some_and(|suffix| !suffix.is_empty())
}

/// Spells out the fields that `spec` leaves to the OpenShift operator's meaning.
pub fn spell_out(spec: &mut Value, name: &str) {
    for (path, value) in first_pinned(name, spec) {
        fill(spec, path, value);
    }
}

/// For a spec that is to be created, and must go on writing the TTLs that it did.
pub fn keep_ttl(spec: &mut Value) {
    fill_ttl(spec, 0);
}

fn fill_ttl(spec: &mut Value, seconds: i32) {
    let mut arguments = spec["extraArgs"].as_array().into_iter().flatten().filter_map(Value::as_str);
    if spec["provider"]["type"] == "RFC2136" && !arguments.any(|argument| argument.contains("min-ttl=")) {
        fill(spec, &TTL, seconds.into());
    }
}

/// Fills the gaps of a whole resource. `stored` is its present state, on an update.
pub fn apply(resource: &mut Value, stored: Option<&Value>, settings: &Settings, report: &mut Report) {
    if !resource["spec"]["source"].is_object() || !resource["metadata"].is_object() {
        return;
    }
    match stored {
        None => on_create(resource, settings, report),
        Some(stored) => on_update(resource, stored, report),
    }
}

/// Records who gives each new approval and order, in place of whatever the request says of that.
pub fn note_givers(resource: &mut Value, stored: Option<&Value>, user: &str) {
    let (written, path) = (&*resource, ["metadata", "annotations", GIVEN_BY]);
    let before = |key: &str| stored?["metadata"]["annotations"][key].as_str();
    let givers = Givers::after_write(&before, &|key| written["metadata"]["annotations"][key].as_str(), user);
    resource.pointer_mut("/metadata/annotations").map(|annotations| remove(annotations, GIVEN_BY));
    if !givers.is_empty() {
        fill(resource, &path, canonical(&givers).into());
    }
}

fn on_create(resource: &mut Value, settings: &Settings, report: &mut Report) {
    let name = resource["metadata"]["name"].as_str().unwrap_or_default().to_owned();
    let spec = &mut resource["spec"];
    warn_of_takeover(spec, &name, report);
    fill_webhook_port(spec, PROVIDER_PORT.into());
    // Without the gate, v0.14 would raise every shorter TTL to it, and write that record again at each sync.
    if settings.image.dialect == Dialect::V022 || spec["safety"]["enabled"] != false {
        fill_ttl(spec, RFC2136_TTL);
    }
    if let Some(cluster) = settings.cluster_name.as_ref().filter(|_| !name.is_empty()) {
        let owner = format!("{}_{cluster}", operand_name(&name));
        if fill(spec, &OWNER_ID, owner.as_str().into()) {
            let message = format!("set to {owner}; to take over existing records, create the resource with their id");
            report.warn("spec.registry.ownerID", message);
        }
    }
    // With generateName there is no name yet to make an owner id from.
    for (path, value) in pinned(&name, spec).filter(|(path, _)| *path != OWNER_ID || !name.is_empty()) {
        fill(spec, path, value);
    }
    if let Some(ceiling) = &settings.ceiling
        && spec["source"]["namespaceSelector"].is_null()
    {
        // A longer list would be refused, and the user did not write it.
        if ceiling.len() <= scope::MOST_NAMESPACES && fill(spec, &NAMESPACES, json!(ceiling)) {
            mark(resource, ceiling.iter().map(String::as_str).collect::<Vec<_>>().join(",").into());
            let message = format!(
                "set to the operator's namespaces ({}); to follow later changes of those, use namespaceSelector: {{}}",
                listed(ceiling)
            );
            report.warn("spec.source.namespaces", message);
        }
    }
}

/// An owner id that is not of our making suggests records of another external-dns, whose defaults differ from ours.
fn warn_of_takeover(spec: &Value, name: &str, report: &mut Report) {
    let is_ours = |owner: &str| {
        owner.strip_prefix(&operand_name(name)).is_some_and(|rest| rest.is_empty() || rest.starts_with('_'))
    };
    // A gate holds what would change.
    if spec["safety"]["enabled"] != false || get(spec, &OWNER_ID).as_str().is_none_or(is_ours) {
        return;
    }
    let mut defaults: Vec<String> = pinned(name, spec)
        .filter(|(path, value)| get(spec, path).is_null() && value != "")
        .map(|(path, value)| format!("{}: {}", path.join("."), value.as_str().unwrap_or_default()))
        .collect();
    if defaults.is_empty() {
        return;
    }
    // The schema has filled this in already, so it cannot be told whether the user wrote it.
    if spec["source"]["hostnameAnnotation"] != "Allow" && spec["source"]["type"] != "CRD" {
        defaults.push("source.hostnameAnnotation: Ignore".into());
    }
    let message = format!(
        "if another external-dns wrote records with this id, those that it published under other settings than {} \
         can be deleted; the Helm chart's defaults differ, so write these fields out",
        defaults.join(", ")
    );
    report.warn("spec.registry.ownerID", message);
}

fn on_update(resource: &mut Value, stored: &Value, report: &mut Report) {
    if has_suffix(&resource["spec"]) {
        make_way_for_suffix(&mut resource["spec"], &stored["spec"], report);
    }
    let is_new_provider = stored["spec"]["provider"]["type"] != "Webhook";
    let port = if is_new_provider { PROVIDER_PORT.into() } else { get(&stored["spec"], &WEBHOOK_PORT).clone() };
    fill_webhook_port(&mut resource["spec"], port);
    if *get(&stored["spec"], &TTL) == RFC2136_TTL {
        fill_ttl(&mut resource["spec"], RFC2136_TTL);
    }
    for (path, _) in pinned("", &stored["spec"]) {
        fill(&mut resource["spec"], path, get(&stored["spec"], path).clone());
    }

    let marker = &stored["metadata"]["annotations"][DEFAULTED_NAMESPACES];
    let stored_list = get(&stored["spec"], &NAMESPACES);
    let is_ours = |list: &Value| {
        let list = serde_json::from_value::<Vec<String>>(list.clone());
        list.is_ok_and(|list| {
            marker.as_str().is_some_and(|marker| scope::normalise(&list) == scope::normalise(&[marker]))
        })
    };
    if !is_ours(stored_list) {
        return;
    }
    let source = &mut resource["spec"]["source"];
    let still_ours = source["namespaces"].is_null() || is_ours(&source["namespaces"]);
    if still_ours && source["namespaceSelector"].is_null() {
        fill(source, &["namespaces"], stored_list.clone());
        return mark(resource, marker.clone());
    }
    if still_ours && remove(source, "namespaces") {
        report.warn("spec.source.namespaces", "the list that was filled in on create gives way to the selector");
    }
    if let Some(annotations) = resource["metadata"].get_mut("annotations") {
        remove(annotations, DEFAULTED_NAMESPACES);
    }
}

/// With a port, external-dns waits for its provider. That takes the operator's image, which the pod of an older
/// resource may be unable to pull, so only new ones get it unasked.
fn fill_webhook_port(spec: &mut Value, port: Value) {
    if spec["provider"]["type"] == "Webhook" && spec["provider"]["webhook"].is_object() {
        fill(spec, &WEBHOOK_PORT, port);
    }
}

/// An apply keeps the prefix that was stored on create, though its author never wrote it.
fn make_way_for_suffix(spec: &mut Value, stored: &Value, report: &mut Report) {
    let is_default = |spec: &Value| get(spec, &TXT_PREFIX) == DEFAULT_TXT_PREFIX;
    if is_default(spec) && is_default(stored) && !has_suffix(stored) {
        remove(&mut spec["registry"], "txtPrefix");
        report.warn("spec.registry.txtPrefix", "the default that was stored on create gives way to txtSuffix");
    }
    fill(spec, &TXT_PREFIX, "".into());
}

fn mark(resource: &mut Value, list: Value) {
    if let Some(annotations) = resource["metadata"].get_mut("annotations") {
        remove(annotations, DEFAULTED_NAMESPACES);
    }
    fill(resource, &["metadata", "annotations", DEFAULTED_NAMESPACES], list);
}

fn get<'a>(value: &'a Value, path: &[&str]) -> &'a Value {
    path.iter().fold(value, |value, key| &value[key])
}

fn remove(object: &mut Value, key: &str) -> bool {
    object.as_object_mut().and_then(|fields| fields.remove(key)).is_some()
}

/// Sets the field if it is absent, and says whether it did. A parent of the wrong type is left for the schema.
fn fill(target: &mut Value, path: &[&str], value: Value) -> bool {
    if value.is_null() {
        return false;
    }
    let Some((key, rest)) = path.split_first() else {
        let absent = target.is_null();
        if absent {
            *target = value;
        }
        return absent;
    };
    (target.is_object() || target.is_null()) && fill(&mut target[key], rest, value)
}
