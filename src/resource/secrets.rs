//! The Secrets whose content reaches an operand's containers.

use super::{
    Report, Spec,
    env::{self, EnvVar},
    providers::SecretReference,
};
use crate::syntax::{
    names,
    text::{not_one_of, quoted},
};

/// Where a spec names one.
#[derive(Clone, Copy)]
pub enum SecretField {
    Credentials,
    Encryption,
    Volume { index: usize },
    Variable { list: &'static str, index: usize },
}

impl SecretField {
    pub fn path(self, spec: &Spec) -> String {
        match self {
            Self::Credentials => spec.provider.secret_field(),
            Self::Encryption => "spec.registry.encryption.secret.name".into(),
            Self::Volume { index } => format!("spec.workload.volumes[{index}].secret.secretName"),
            Self::Variable { list, index } => format!("{list}[{index}].valueFrom.secretKeyRef.name"),
        }
    }
}

impl SecretReference {
    /// `forms` are the sets of keys that are read. With none, each key becomes a variable.
    pub(crate) fn check_keys(&self, forms: &[&[&str]], field: &str, report: &mut Report) {
        let known = forms.concat();
        for (ours, theirs) in &self.keys {
            if !known.is_empty() && !known.contains(&ours.as_str()) {
                let hint = if known.contains(&theirs.as_str()) { "; our name comes first, then yours" } else { "" };
                report.refuse(field, not_one_of(ours, &known) + hint);
            } else if known.is_empty() && (names::data_key(ours).is_err() || !env::is_variable_name(ours)) {
                report.refuse(field, format!("{} is not a variable's name; use letters, digits and _", quoted(ours)));
            }
            report.check(field, names::data_key(theirs));
        }
        let named = forms.iter().filter(|form| form.iter().any(|key| self.keys.contains_key(*key)));
        if let [one, other, ..] = named.collect::<Vec<_>>()[..] {
            report
                .refuse(field, format!("has both {} and {}; keep one form", one.join(" with "), other.join(" with ")));
        }
    }
}

impl Spec {
    pub fn secrets(&self) -> impl Iterator<Item = (SecretField, &str)> {
        let credentials = self.provider.named_secret().map(|name| (SecretField::Credentials, name));
        credentials.into_iter().chain(self.uncopied_secrets())
    }

    /// Those that the pod reads itself.
    pub fn uncopied_secrets(&self) -> impl Iterator<Item = (SecretField, &str)> {
        let key = self.encryption_key().map(|(name, _)| (SecretField::Encryption, name));
        let volumes = self.workload().volumes.iter().enumerate().filter_map(|(index, volume)| {
            Some((SecretField::Volume { index }, volume.secret.as_ref()?.secret_name.as_str()))
        });
        self.variable_secrets().chain(key).chain(volumes)
    }

    /// Of those, the ones that the operand waits for.
    pub fn awaited_secrets(&self) -> impl Iterator<Item = (SecretField, &str)> {
        self.uncopied_secrets().filter(|(field, _)| match field {
            SecretField::Encryption => true,
            SecretField::Volume { index } => {
                self.workload().volumes[*index].secret.as_ref().is_some_and(|secret| secret.optional != Some(true))
            }
            SecretField::Credentials | SecretField::Variable { .. } => false,
        })
    }

    fn variable_secrets(&self) -> impl Iterator<Item = (SecretField, &str)> {
        fn named_in<'a>(list: &'static str, variables: &'a [EnvVar]) -> impl Iterator<Item = (SecretField, &'a str)> {
            let secret = move |(index, variable): (usize, &'a EnvVar)| {
                Some((SecretField::Variable { list, index }, variable.secret()?.name.as_str()))
            };
            variables.iter().enumerate().filter_map(secret)
        }
        let sidecar = self.provider.webhook.as_ref().map_or(&[][..], |webhook| &webhook.env);
        named_in("spec.workload.env", &self.workload().env).chain(named_in("spec.provider.webhook.env", sidecar))
    }
}
