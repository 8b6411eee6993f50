//! A resource in the making. Each part takes the flags that it understands, and notes what does not carry over.

use serde_json::{Value, json};

use super::{Note, Surroundings, invocation::Invocation, pod::Pod, variables::Given, versions::Version};
use crate::rules::placeholder::PLACEHOLDER;

pub struct Draft<'a> {
    pub name: String,
    pub old: Invocation,
    pub version: Version,
    pub pod: Pod,
    pub around: &'a Surroundings<'a>,
    pub spec: Value,
    pub notes: Vec<Note>,
    /// What the move needs besides the usual steps.
    pub steps: Vec<String>,
    /// The keys of a Secret that the user must create, each with where its value is now.
    pub new_keys: Vec<(String, String)>,
}

impl Draft<'_> {
    /// Sets the field at a path with dots, unless the value is null or an empty list.
    pub fn set(&mut self, path: &str, value: impl Into<Value>) {
        let value = value.into();
        if !value.is_null() && value != json!([]) {
            *path.split('.').fold(&mut self.spec, |parent, field| &mut parent[field]) = value;
        }
    }

    pub fn remark(&mut self, text: impl Into<String>) {
        self.notes.push(Note { changes_records: false, text: text.into() });
    }

    pub fn differs(&mut self, text: impl Into<String>) {
        self.notes.push(Note { changes_records: true, text: text.into() });
    }

    pub fn texts(&mut self, flag: &str) -> Vec<String> {
        self.old.take(flag).into_iter().map(|value| self.text_of(&format!("--{flag}"), value)).collect()
    }

    pub fn text(&mut self, flag: &str) -> Option<String> {
        self.texts(flag).pop()
    }

    pub fn text_of(&mut self, setting: &str, value: Given) -> String {
        if let Given::Text(text) = value {
            return text;
        }
        self.differs(format!("{setting} {}; replace {PLACEHOLDER} with its value", origin(&value)));
        PLACEHOLDER.into()
    }

    pub fn is_on(&mut self, flag: &str) -> bool {
        self.old.take_switch(flag) == Some(true)
    }

    pub fn number(&mut self, flag: &str) -> Option<i64> {
        let value = self.old.take(flag).pop()?;
        let number = value.text().and_then(|text| text.trim().parse().ok());
        if number.is_none() {
            self.differs(format!("--{flag} {}, and the default stands in its place; set it", origin(&value)));
        }
        number
    }

    /// Takes a duration out only if it is a whole number of seconds in the range.
    pub fn seconds(&mut self, flag: &str, range: std::ops::RangeInclusive<u64>) -> Option<u64> {
        let duration: std::time::Duration = self.old.text(flag)?.parse::<kube::core::Duration>().ok()?.into();
        let fits = duration.subsec_nanos() == 0 && range.contains(&duration.as_secs());
        fits.then(|| self.old.take(flag)).map(|_| duration.as_secs())
    }

    pub fn new_secret(&self) -> String {
        format!("{}-imported", self.name)
    }

    /// The Secret and the key that will hold a value, which is the new Secret's `ours` unless it is in one already.
    pub fn key_for(&mut self, ours: &str, setting: &str, value: Given) -> (String, String) {
        if let Given::Key { secret, key } = value {
            return (secret, key);
        }
        self.new_keys.push((ours.into(), setting.into()));
        (self.new_secret(), ours.into())
    }

    /// A reference to one Secret with all these values. Each comes with our key, and the setting that has it now.
    pub fn secret(&mut self, values: Vec<(&str, &str, Given)>) -> Value {
        let home = |value: &Given| if let Given::Key { secret, .. } = value { Some(secret.clone()) } else { None };
        let is_one = values.iter().all(|(.., value)| home(value) == home(&values[0].2));
        let mut reference = json!({});
        for (ours, setting, value) in values {
            let (name, key) = self.key_for(ours, setting, if is_one { value } else { Given::Unknown });
            reference["name"] = name.into();
            if key != ours {
                reference["keys"][ours] = key.into();
            }
        }
        reference
    }

    /// The same for a secret flag, which an unseen `envFrom` may hold.
    pub fn secret_flag(&mut self, flag: &str) -> Given {
        let presumed = |draft: &mut Self| draft.old.variables.presume(&crate::dialect::flags::variable(flag));
        self.old.take(flag).pop().or_else(|| presumed(self)).unwrap_or_else(|| {
            self.differs(format!("--{flag} is not set, and the provider needs it"));
            Given::Unknown
        })
    }

    /// The same for a mounted file.
    pub fn secret_file(&mut self, ours: &str, path: &str) -> Value {
        let flags = self.old.flags.iter().filter_map(|flag| flag.value.as_ref());
        let values = flags.chain(self.old.variables.named.values().map(|variable| &variable.value));
        let others: Vec<String> = values.filter_map(Given::text).map(str::to_owned).collect();
        let value = self.pod.take_file(path, &others).unwrap_or(Given::Unknown);
        self.secret(vec![(ours, &format!("the file {path}"), value)])
    }
}

/// Why a value is not in the output.
pub fn origin(value: &Given) -> String {
    match value {
        Given::Text(_) => "is not well formed".into(),
        Given::Key { secret, key } => format!("comes from the key {key} of the Secret {secret}, which is not read"),
        Given::Withheld => "seems to hold a secret".into(),
        Given::Unknown => "cannot be told from the input".into(),
    }
}
