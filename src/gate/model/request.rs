//! One call to the provider: the four lists of the webhook protocol.

use serde::Serialize;

use super::{Endpoint, value};
use crate::resource::providers::Behaviour;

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

    /// Puts the values in the form that the provider keeps.
    pub fn spelled_for(mut self, provider: &Behaviour) -> Self {
        let lists = [&mut self.create, &mut self.update_old, &mut self.update_new, &mut self.delete];
        let texts = lists.into_iter().flatten().filter(|record| provider.has_bare_text && record.record_type == "TXT");
        texts.flat_map(|record| &mut record.targets).for_each(|text| *text = value::quoted_text(text));
        self
    }
}
