//! A container's environment, as the kubelet would build it. The text of a secret is never kept.

use std::collections::{BTreeMap, BTreeSet};

use k8s_openapi::api::core::v1::{Container, EnvVar, EnvVarSource};

use super::Surroundings;
use crate::dialect::{Dialect, flags};

/// Linux passes no longer argument or variable.
const MOST_BYTES: usize = 128 * 1024;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Given {
    Text(String),
    Key {
        secret: String,
        key: String,
    },
    /// A secret that stood in the manifest.
    Withheld,
    /// What only the running pod knows, or what is partly a secret.
    Unknown,
}

impl Given {
    pub fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub value: Given,
    /// A ConfigMap's key or a field of the pod.
    pub reference: Option<EnvVarSource>,
}

/// An entry of `envFrom` that is not in the input, so that its keys are not known.
#[derive(Clone, Debug)]
pub struct Unseen {
    pub is_secret: bool,
    pub name: String,
    pub prefix: String,
    /// Whether some variable has been taken to be in it.
    pub is_used: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Variables {
    pub named: BTreeMap<String, Variable>,
    pub unseen: Vec<Unseen>,
    /// Those that an argument refers to.
    pub expanded: BTreeSet<String>,
}

/// Whether the name of a variable or a flag suggests a credential.
pub fn looks_secret(name: &str) -> bool {
    const ENDINGS: &str = "SECRET PASSWORD PASSWD PASS PWD TOKEN KEY AUTH PAT CREDENTIAL CREDENTIALS";
    const HARMLESS: &str = "FILE PATH DIR NAME ALG ALGORITHM URL TYPE METHOD MODE";
    let flag = flags::of_variable(name).unwrap_or_else(|| name.into());
    if [Dialect::V022, Dialect::V014].into_iter().any(|dialect| flags::named(dialect, &flag).is_some()) {
        return flags::holds_secret(&flag);
    }
    let words: Vec<String> = name.split(['_', '-', '.']).map(str::to_ascii_uppercase).collect();
    name != "GOOGLE_APPLICATION_CREDENTIALS"
        && words.iter().any(|word| ENDINGS.split(' ').any(|ending| word.ends_with(ending)))
        && !words.last().is_some_and(|last| HARMLESS.split(' ').any(|word| word == last))
}

pub fn has_password(url: &str) -> bool {
    url.split_once("://").is_some_and(|(_, rest)| rest.split('/').next().is_some_and(|host| host.contains('@')))
}

/// Drops the text if it is a secret.
pub fn screened(name: &str, value: Given) -> Given {
    let is_secret = |text: &str| !text.is_empty() && !text.starts_with("file:") && looks_secret(name);
    if value.text().is_some_and(|text| is_secret(text) || has_password(text)) { Given::Withheld } else { value }
}

impl Variables {
    pub fn of(container: &Container, around: &Surroundings<'_>) -> Self {
        let mut variables = Self::default();
        for source in container.env_from.iter().flatten() {
            let (is_secret, name) = match (&source.secret_ref, &source.config_map_ref) {
                (Some(secret), _) => (true, secret.name.clone()),
                (_, Some(map)) => (false, map.name.clone()),
                _ => continue,
            };
            let prefix = source.prefix.clone().unwrap_or_default();
            let Some(object) = around.find(if is_secret { "Secret" } else { "ConfigMap" }, &name) else {
                variables.unseen.push(Unseen { is_secret, name, prefix, is_used: false });
                continue;
            };
            for (key, text) in ["data", "stringData"].iter().filter_map(|field| object[field].as_object()).flatten() {
                let value = match text.as_str() {
                    _ if is_secret => Given::Key { secret: name.clone(), key: key.clone() },
                    text => text.map_or(Given::Unknown, |text| Given::Text(text.into())),
                };
                variables.set(format!("{prefix}{key}"), value, None);
            }
        }
        container.env.iter().flatten().for_each(|variable| variables.read(variable, around));
        variables.expanded.clear();
        variables
    }

    pub fn set(&mut self, name: String, value: Given, reference: Option<EnvVarSource>) {
        let value = screened(&name, value);
        self.named.insert(name, Variable { value, reference });
    }

    fn read(&mut self, variable: &EnvVar, around: &Surroundings<'_>) {
        let text = match &variable.value_from {
            None => {
                let value = self.expand(variable.value.as_deref().unwrap_or_default());
                return self.set(variable.name.clone(), value, None);
            }
            Some(EnvVarSource { secret_key_ref: Some(from), .. }) => {
                let value = Given::Key { secret: from.name.clone(), key: from.key.clone() };
                return self.set(variable.name.clone(), value, variable.value_from.clone());
            }
            Some(EnvVarSource { config_map_key_ref: Some(from), .. }) => {
                around.find("ConfigMap", &from.name).and_then(|map| map["data"][&from.key].as_str())
            }
            Some(EnvVarSource { field_ref: Some(from), .. }) if from.field_path == "metadata.namespace" => {
                around.namespace
            }
            Some(_) => None,
        };
        let value = text.map_or(Given::Unknown, |text| Given::Text(text.into()));
        self.set(variable.name.clone(), value, variable.value_from.clone());
    }

    /// Replaces each `$(NAME)` and `$$`.
    pub fn expand(&mut self, written: &str) -> Given {
        let (mut text, mut rest) = (String::new(), written);
        while let Some((before, after)) = rest.split_once('$') {
            text += before;
            let Some((name, tail)) = after.strip_prefix('(').and_then(|inner| inner.split_once(')')) else {
                text.push('$');
                rest = after.strip_prefix('$').unwrap_or(after);
                continue;
            };
            self.expanded.insert(name.into());
            match self.named.get(name).map(|variable| variable.value.clone()).or_else(|| self.presume(name)) {
                None => text.extend(["$(", name, ")"]),
                Some(Given::Text(value)) if text.len() < MOST_BYTES => text += &value,
                Some(whole) if text.is_empty() && tail.is_empty() => return whole,
                Some(_) => return Given::Unknown,
            }
            rest = tail;
        }
        Given::Text(text + rest)
    }

    /// Takes the variable to be in the last entry of `envFrom` that could have it.
    pub fn presume(&mut self, name: &str) -> Option<Given> {
        let candidates = self.unseen.iter_mut().filter(|unseen| name.starts_with(&unseen.prefix));
        let unseen = candidates.max_by_key(|unseen| unseen.is_secret)?;
        unseen.is_used = true;
        let key = name[unseen.prefix.len()..].to_owned();
        Some(if unseen.is_secret { Given::Key { secret: unseen.name.clone(), key } } else { Given::Unknown })
    }

    /// An empty one counts as unset.
    pub fn take(&mut self, name: &str) -> Option<Given> {
        self.named.remove(name).map(|variable| variable.value).filter(|value| value.text() != Some(""))
    }
}
