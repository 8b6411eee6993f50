//! One call to the provider: the four lists of the webhook protocol.

use itertools::Itertools;
use serde::Serialize;

use super::{Endpoint, value};
use crate::resource::providers::{Behaviour, MX_TARGETS, Text};

/// Go reads keys in any letter case, so these suit v0.14 too.
#[derive(Clone, Debug, Default, Serialize, PartialEq)]
#[serde(rename_all = "camelCase")]
pub struct Request {
    pub create: Vec<Endpoint>,
    /// These two line up by index, or Cloudflare's provider panics.
    pub update_old: Vec<Endpoint>,
    pub update_new: Vec<Endpoint>,
    pub delete: Vec<Endpoint>,
}

impl Request {
    pub fn is_empty(&self) -> bool {
        self.create.is_empty() && self.update_new.is_empty() && self.delete.is_empty()
    }

    pub fn update(&mut self, old: Endpoint, new: Endpoint) {
        self.update_old.push(old);
        self.update_new.push(new);
    }

    pub fn append(&mut self, other: Self) {
        self.create.extend(other.create);
        self.update_old.extend(other.update_old);
        self.update_new.extend(other.update_new);
        self.delete.extend(other.delete);
    }

    /// The records that the zone has once this is carried out.
    pub fn written(&self) -> impl Iterator<Item = &Endpoint> {
        self.create.iter().chain(&self.update_new)
    }

    /// Puts new values in the form that the provider keeps. Old ones stay as they were listed, if it takes that form.
    pub fn spelled_for(mut self, provider: &Behaviour) -> Self {
        let all =
            [&mut self.create, &mut self.update_old, &mut self.update_new, &mut self.delete].into_iter().flatten();
        for record in all.filter(|record| record.option(MX_TARGETS).is_some()) {
            // An ownership record has a copy of the option.
            if record.record_type == "MX" {
                record.targets = record.full_targets().into();
            }
            record.options.retain(|option| option.name != MX_TARGETS);
        }
        let is_respelled = |record: &&mut Endpoint| {
            provider.hides_priority(&record.record_type)
                || (record.record_type == "TXT" && provider.text == Text::ListedBare)
        };
        let old = self.update_old.iter_mut().chain(&mut self.delete).filter(is_respelled);
        // Plain external-dns sends an ownership record with its quotes, and looks for them.
        let keeps_quotes = |record: &Endpoint| provider.text == Text::OneString && record.is_sent_as_ownership();
        for record in self.create.iter_mut().chain(&mut self.update_new).filter(|new| !keeps_quotes(new)).chain(old) {
            let spell = |typed: &String| {
                value::spelled(&record.record_type, typed, provider.text).unwrap_or_else(|_| typed.clone())
            };
            record.targets = record.targets.iter().map(spell).unique().collect();
        }
        self
    }
}
