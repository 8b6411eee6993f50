//! The variables that are left once the provider has taken its own.

use serde_json::{Value, json};

use super::{
    draft::{Draft, origin},
    variables::{Given, Variable, Variables},
};

/// A reference to the Secret whose keys are to be variables: of `sidecar`, or else of external-dns. Unlike those of
/// `env`, they restart the pod when they change.
pub(super) fn credentials(draft: &mut Draft<'_>, sidecar: Option<&mut Variables>) -> Value {
    let variables = sidecar.unwrap_or(&mut draft.old.variables);
    if let Some(index) = variables.unseen.iter().position(|unseen| unseen.is_secret && unseen.prefix.is_empty()) {
        return json!({"name": variables.unseen.remove(index).name});
    }
    let mut reference = Value::Null;
    variables.named.retain(|name, variable| {
        let is_optional = variable
            .reference
            .iter()
            .filter_map(|from| from.secret_key_ref.as_ref())
            .any(|key| key.optional == Some(true));
        match &variable.value {
            Given::Key { secret, key } if !is_optional && (reference.is_null() || reference["name"] == **secret) => {
                (reference["name"], reference["keys"][name]) = (secret.as_str().into(), key.as_str().into());
                false
            }
            _ => true,
        }
    });
    reference
}

/// The list for `env`.
pub(super) fn list(draft: &mut Draft<'_>, variables: Variables) -> Vec<Value> {
    for unseen in &variables.unseen {
        let source =
            format!("the {} {} of envFrom", if unseen.is_secret { "Secret" } else { "ConfigMap" }, unseen.name);
        if unseen.is_used && unseen.is_secret {
            draft.remark(format!(
                "{source} is not in the input; it is taken to hold only the keys that the resource names"
            ));
        } else {
            draft.differs(format!(
                "{source} is not in the input, so its variables are left out; add it, or use --deployment"
            ));
        }
    }
    let mut env = Vec::new();
    for (name, Variable { value, reference }) in variables.named {
        match (value, reference) {
            (Given::Text(text), _) => env.push(json!({"name": name, "value": text})),
            (_, Some(from)) if from.resource_field_ref.is_none() => env.push(json!({"name": name, "valueFrom": from})),
            (_, Some(_)) => {
                draft.remark(format!("the variable {name} is left out, as resourceFieldRef is not offered"));
            }
            (value @ Given::Unknown, None) => draft.differs(format!("the variable {name} {}; add it", origin(&value))),
            (value, None) => {
                let (secret, key) = draft.key_for(&name, &name, value);
                env.push(json!({"name": name, "valueFrom": {"secretKeyRef": {"name": secret, "key": key}}}));
            }
        }
    }
    env
}
