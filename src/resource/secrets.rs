//! The Secrets whose content reaches an operand's containers.

use super::{Spec, env::EnvVar};

/// Where a spec names one.
#[derive(Clone, Copy)]
pub enum SecretField {
    Credentials,
    Variable { list: &'static str, index: usize },
}

impl SecretField {
    pub fn path(self, spec: &Spec) -> String {
        match self {
            Self::Credentials => spec.provider.secret_field(),
            Self::Variable { list, index } => format!("{list}[{index}].valueFrom.secretKeyRef.name"),
        }
    }
}

impl Spec {
    pub fn secrets(&self) -> impl Iterator<Item = (SecretField, &str)> {
        let credentials = self.provider.named_secret().map(|name| (SecretField::Credentials, name));
        credentials.into_iter().chain(self.variable_secrets())
    }

    pub fn variable_secrets(&self) -> impl Iterator<Item = (SecretField, &str)> {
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
