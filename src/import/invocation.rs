//! The flags of a container, in every form that external-dns reads them.

use k8s_openapi::api::core::v1::Container;

use super::{
    Surroundings,
    variables::{Given, Variables, screened},
};
use crate::dialect::{Dialect, flags};

/// Switches that only versions between the dialects have.
const PASSING_SWITCHES: [&str; 3] = ["txt-new-format-only", "rfc2136-create-ptr", "pdns-tls-enabled"];

/// A flag without its dashes. A switch that is on has no value, and one that is off has the name `no-NAME`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Flag {
    pub name: String,
    pub value: Option<Given>,
}

#[derive(Clone, Debug, Default)]
pub struct Invocation {
    pub flags: Vec<Flag>,
    pub variables: Variables,
    /// How many words are neither a flag nor its value, such as `@FILE` or more commands of a script.
    pub unread: usize,
}

fn row(name: &str) -> Option<flags::Flag> {
    flags::named(Dialect::V022, name).or_else(|| flags::named(Dialect::V014, name))
}

fn is_switch(name: &str) -> bool {
    PASSING_SWITCHES.contains(&name) || row(name).is_some_and(|flag| flag.is_switch())
}

/// `$NAME` and `${NAME}` as `$(NAME)`.
fn as_kubelet_reference(word: &str) -> String {
    let reference = |rest: &str| {
        let inner = rest.strip_prefix('{').unwrap_or(rest);
        let (name, tail) =
            inner.split_at(inner.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(inner.len()));
        let tail = if inner.len() < rest.len() { tail.strip_prefix('}').unwrap_or(tail) } else { tail };
        if name.is_empty() { format!("${rest}") } else { format!("$({name}){tail}") }
    };
    let mut parts = word.split('$');
    parts.next().map(str::to_owned).into_iter().chain(parts.map(reference)).collect()
}

/// The words after the program, and how many others a script has.
fn words(container: &Container) -> (Vec<String>, usize) {
    let all: Vec<String> = [&container.command, &container.args].into_iter().flatten().flatten().cloned().collect();
    let is_program = |word: &String| word.rsplit('/').next() == Some("external-dns");
    let script = match &all[..] {
        [shell, options @ .., script] if shell.ends_with("sh") && options.iter().any(|option| option.contains('c')) => {
            script
        }
        _ => {
            let has_program = container.command.as_ref().is_some_and(|command| !command.is_empty());
            let start = all.iter().take_while(|word| !word.starts_with("--")).position(is_program);
            let start = start.map_or(usize::from(has_program), |program| program + 1);
            return (all[start..].to_vec(), 0);
        }
    };
    let all = shlex::split(&script.replace("\\\n", " ")).unwrap_or_default();
    let start = all.iter().position(is_program).map_or(all.len(), |program| program + 1);
    let before = all[..start].iter().filter(|word| *word != "exec" && !is_program(word)).count();
    (all[start..].iter().map(|word| as_kubelet_reference(word)).collect(), before)
}

impl Invocation {
    pub fn of(container: &Container, around: &Surroundings<'_>) -> Self {
        let (words, unread) = words(container);
        let mut invocation = Self { flags: Vec::new(), variables: Variables::of(container, around), unread };
        let mut words = words.into_iter().filter(|word| !word.trim().is_empty() || word.is_empty()).peekable();
        while let Some(word) = words.next() {
            let (name, value) = match flags::split(&word) {
                (name, Some(value)) if !name.contains('$') => {
                    (name.to_owned(), Some(invocation.variables.expand(value)))
                }
                _ => match invocation.variables.expand(&word).text().map(flags::split) {
                    Some((name, value)) => (name.to_owned(), value.map(|text| Given::Text(text.into()))),
                    None => ("?".into(), None),
                },
            };
            let is_word = |name: &&str| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
            let Some(name) = name.trim().strip_prefix("--").filter(is_word) else {
                invocation.unread += usize::from(!name.is_empty());
                continue;
            };
            let value = value.or_else(|| {
                let takes_value = !is_switch(name.strip_prefix("no-").unwrap_or(name));
                let next = words.next_if(|next| takes_value && !next.starts_with("--"))?;
                Some(invocation.variables.expand(&next))
            });
            invocation.add(name, value);
        }
        invocation.add_variables();
        invocation
    }

    /// An argument wins over its variable.
    fn add_variables(&mut self) {
        let names = self.variables.named.keys().filter_map(|name| Some((name.clone(), flags::of_variable(name)?)));
        for (variable, name) in names.collect::<Vec<_>>() {
            // One that is no flag may be there only for an argument to refer to.
            let is_helper = row(&name).is_none() && self.variables.expanded.contains(&variable);
            match self.variables.take(&variable).filter(|_| !is_helper && !self.mentions(&name)) {
                Some(Given::Text(text)) if row(&name).is_some_and(|flag| flag.is_repeatable()) => {
                    text.lines().for_each(|line| self.add(&name, Some(Given::Text(line.into()))));
                }
                Some(value) => self.add(&name, Some(value)),
                None => {}
            }
        }
    }

    /// An empty value is the same as none.
    pub fn add(&mut self, name: &str, value: Option<Given>) {
        let truth = value.as_ref().and_then(Given::text).filter(|_| is_switch(name)).map(str::to_ascii_lowercase);
        let (name, value) = match truth.as_deref() {
            Some("1" | "t" | "true") => (name.into(), None),
            Some("0" | "f" | "false") => (format!("no-{name}"), None),
            _ => (name.to_owned(), value.map(|value| screened(name, value))),
        };
        if value.as_ref().and_then(Given::text) != Some("") {
            self.flags.push(Flag { name, value });
        }
    }

    pub fn mentions(&self, name: &str) -> bool {
        self.flags.iter().any(|flag| flag.name.strip_prefix("no-").unwrap_or(&flag.name) == name)
    }

    pub fn has(&self, name: &str) -> bool {
        self.flags.iter().any(|flag| flag.name == name)
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        self.flags.iter().find(|flag| flag.name == name)?.value.as_ref()?.text()
    }

    pub fn take(&mut self, name: &str) -> Vec<Given> {
        self.flags.extract_if(.., |flag| flag.name == name).map(|flag| flag.value.unwrap_or(Given::Unknown)).collect()
    }

    /// Whether a switch is on, if it is given.
    pub fn take_switch(&mut self, name: &str) -> Option<bool> {
        let given = self.flags.extract_if(.., |flag| flag.name.strip_prefix("no-").unwrap_or(&flag.name) == name);
        given.last().map(|flag| flag.name == name)
    }

    /// Whether it is an external-dns that reads sources. With `envFrom` unseen, the image has to tell.
    pub fn plans(&self, container: &Container) -> bool {
        let repository = container.image.as_deref().unwrap_or_default().rsplit('/').next().unwrap_or_default();
        let is_named = repository.split([':', '@']).next() == Some("external-dns");
        !self.has("webhook-server") && (is_named || (self.has("provider") && self.has("source")))
    }

    /// The owner id that it writes records with.
    pub fn owner_id(&self) -> Option<&str> {
        let writes = !self.has("dry-run") && self.text("registry") != Some("noop");
        if self.has("txt-owner-id") { self.text("txt-owner-id") } else { Some("default") }.filter(|_| writes)
    }
}
