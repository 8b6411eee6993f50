//! A provider's listing, kept as the JSON that the planner gets, with an index.

use std::{ops::Range, sync::Arc};

use axum::body::Bytes;
use serde_json::value::RawValue;

use super::{
    endpoint::{Endpoint, Key},
    ownership::{Mark, txt_name},
};
use crate::{
    dialect::Dialect,
    resource::{RECORD_TYPES, RegistryType, gate::GateSettings},
};

#[derive(Default)]
pub struct Listing {
    pub json: Bytes,
    /// In the order of their names.
    rows: Vec<Row>,
}

/// A zone has two for each name, so its fields are small.
pub struct Row {
    /// The name, then the set identifier.
    key: Box<str>,
    name_bytes: u32,
    /// Its place in [`RECORD_TYPES`].
    record_type: Option<u8>,
    span: Range<u32>,
    /// What its ownership record says, or for an ownership record what it says itself.
    pub mark: Option<Arc<Mark>>,
    pub role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Record,
    Mark,
    /// An ownership record that no record needs.
    IdleMark,
}

impl Row {
    pub fn name(&self) -> &str {
        &self.key[..self.name_bytes as usize]
    }

    pub fn set(&self) -> &str {
        &self.key[self.name_bytes as usize..]
    }

    /// Empty for a type that external-dns cannot manage.
    pub fn record_type(&self) -> &'static str {
        self.record_type.map_or("", |place| RECORD_TYPES[usize::from(place)])
    }

    pub fn is_ours(&self) -> bool {
        self.mark.as_ref().is_some_and(|mark| mark.other_owner.is_none())
    }

    pub fn source(&self) -> Option<&str> {
        self.mark.as_ref()?.source.as_deref()
    }
}

/// The records of a list, one at a time, so that they are never all in memory. Go writes `null` for none.
pub fn each(json: &[u8]) -> serde_json::Result<impl Iterator<Item = serde_json::Result<(&str, Endpoint)>>> {
    let items = serde_json::from_slice::<Option<Vec<&RawValue>>>(json)?.unwrap_or_default();
    Ok(items.into_iter().map(|item| Ok((item.get(), serde_json::from_str(item.get())?))))
}

fn narrow(offset: usize) -> serde_json::Result<u32> {
    offset.try_into().map_err(|_| serde::de::Error::custom("the listing is over 4 GiB"))
}

impl Listing {
    pub fn parse(settings: &GateSettings, json: Bytes) -> serde_json::Result<Self> {
        let (items, everything) = (each(&json)?, Arc::new(Mark::default()));
        let mut rows = Vec::with_capacity(items.size_hint().0);
        for item in items {
            let (text, record) = item?;
            let (place, record_type) = (0..).zip(RECORD_TYPES).find(|(_, known)| *known == record.record_type).unzip();
            let record_type = record_type.unwrap_or_default();
            let (mark, role) = if settings.registry == RegistryType::None {
                (settings.manages(record_type).then(|| everything.clone()), Role::Record)
            } else {
                let text = record.targets().first().filter(|_| record_type == "TXT");
                let mark = text.and_then(|text| Mark::read(settings, text));
                mark.map_or((None, Role::Record), |mark| (Some(Arc::new(mark)), Role::IdleMark))
            };
            let start = text.as_ptr().addr() - json.as_ptr().addr();
            let (name, span) = (record.name(), narrow(start)?..narrow(start + text.len())?);
            let key = [&name, record.set()].concat().into();
            rows.push(Row { key, name_bytes: narrow(name.len())?, record_type: place, span, mark, role });
        }
        rows.sort_unstable_by(|a, b| (a.name(), a.span.start).cmp(&(b.name(), b.span.start)));
        let mut listing = Self { json, rows };
        (0..listing.rows.len()).for_each(|index| listing.find_mark(settings, index));
        Ok(listing)
    }

    fn find_mark(&mut self, settings: &GateSettings, index: usize) {
        let record_type = self.rows[index].record_type();
        if self.rows[index].mark.is_some() || record_type.is_empty() {
            return;
        }
        // Before v0.22, a Route 53 alias was marked as a CNAME.
        let older: &[&str] = match record_type {
            "A" => &["CNAME", ""],
            "AAAA" => &[],
            _ => &[""],
        };
        for form in [record_type].iter().chain(older) {
            let row = &self.rows[index];
            let is_mark = |at: &usize| self.rows[*at].role != Role::Record && self.rows[*at].set() == row.set();
            let Some(at) = self.range(&txt_name(settings, row.name(), form)).find(is_mark) else { continue };
            self.rows[at].role = Role::Mark;
            self.rows[index].mark = self.rows[index].mark.clone().or_else(|| self.rows[at].mark.clone());
            // v0.14 writes two forms.
            if settings.dialect != Dialect::V014 {
                break;
            }
        }
    }

    fn range(&self, name: &str) -> Range<usize> {
        let start = self.rows.partition_point(|row| row.name() < name);
        start..start + self.rows[start..].iter().take_while(|row| row.name() == name).count()
    }

    pub fn rows(&self) -> &[Row] {
        &self.rows
    }

    pub fn named(&self, name: &str) -> &[Row] {
        &self.rows[self.range(name)]
    }

    pub fn get(&self, (name, record_type, set): &Key) -> Option<&Row> {
        self.named(name).iter().find(|row| row.record_type() == record_type && row.set() == set)
    }

    pub fn has(&self, record: &Endpoint) -> bool {
        self.get(&record.key()).is_some()
    }

    pub fn record(&self, row: &Row) -> Endpoint {
        serde_json::from_slice(&self.json[row.span.start as usize..row.span.end as usize]).unwrap_or_default()
    }

    /// This gate's records of a name, less ownership records.
    pub fn ours<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a Row> + use<'a> {
        self.named(name).iter().filter(|row| row.role == Role::Record && row.is_ours())
    }

    pub fn owned(&self) -> impl Iterator<Item = &Row> {
        self.rows.iter().filter(|row| row.role == Role::Record && row.is_ours())
    }

    pub fn has_servers(&self, name: &str) -> bool {
        self.named(name).iter().any(|row| row.record_type() == "NS")
    }

    /// The names with NS records that lie below no other such name.
    pub fn apexes(&self) -> Vec<String> {
        let delegated = self.rows.iter().filter(|row| row.record_type() == "NS");
        let mut apexes: Vec<String> = delegated
            .filter(|row| !crate::names::ancestry(row.name()).skip(1).any(|parent| self.has_servers(parent)))
            .map(|row| row.name().to_owned())
            .collect();
        apexes.dedup();
        apexes
    }

    /// A zone that it should have and lacks the NS records of.
    pub fn missing_zone<'a>(&self, settings: &'a GateSettings) -> Option<&'a String> {
        settings.zones.iter().find(|zone| !self.has_servers(zone))
    }
}
