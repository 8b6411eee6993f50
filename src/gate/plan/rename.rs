//! After an edit of the owner id, the affixes or the key: giving each known record its ownership in the new form.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{
    Config, Inputs, Known,
    steps::{Steps, without_repeats},
    writes,
};
use crate::{
    gate::model::{Action, Cause, Change, Endpoint, Registry, Row, SOURCE, Transfer, Zone, looks_encrypted},
    resource::{RegistryType, gate::GateSettings},
    syntax::digest::digest,
};

/// They bound the ledger's size, and the memory of one plan.
const MOST_FORMS: usize = 10;
const MOST_AT_ONCE: usize = 5000;

/// How ownership records are named and spelled.
#[derive(Clone, Debug, Deserialize, Serialize, PartialEq)]
struct Form {
    owner: String,
    affixes: [String; 2],
    wildcard: String,
    /// A digest of the encryption key.
    key: Option<String>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize, PartialEq)]
#[serde(default)]
pub struct Renaming {
    present: Option<Form>,
    /// Those that known records may still have.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    former: Vec<Form>,
}

fn row_at<'a>(name: &str, record: &Endpoint, zone: &'a Zone) -> Option<&'a Row> {
    let is_text = |row: &&Row| row.record.record_type == "TXT" && row.record.set_identifier == record.set_identifier;
    zone.named(name).iter().find(is_text)
}

fn is_current(row: &Row, registry: &Registry) -> bool {
    row.says.is_some() && row.has_our_id() && row.record.targets.iter().all(|text| registry.is_in_own_form(text))
}

impl Renaming {
    pub(super) fn note(&mut self, settings: &GateSettings) {
        let form = Form {
            owner: settings.owner.clone(),
            affixes: [settings.txt_prefix.clone(), settings.txt_suffix.clone()],
            wildcard: settings.wildcard_replacement.clone(),
            key: settings.key.map(digest),
        };
        if settings.registry == RegistryType::TXT {
            self.former.splice(..0, self.present.replace(form.clone()));
            self.former.retain(|former| *former != form);
            self.former.truncate(MOST_FORMS);
        }
    }

    pub(super) fn is_open(&self, config: &Config) -> bool {
        !self.former.is_empty() && config.registry.has_records()
    }

    fn registries(&self, config: &Config) -> Vec<(&Form, Registry)> {
        self.former.iter().map(|form| (form, config.registry.naming_by(&form.affixes, Some(&form.wildcard)))).collect()
    }

    /// A known record's ownership records in a former form, with that form.
    fn outdated<'a>(
        &self,
        record: &Endpoint,
        registries: &'a [(&Form, Registry)],
        (config, zone): (&Config, &'a Zone),
    ) -> Vec<(&'a Form, &'a Row)> {
        let (name, key, mut found) =
            (record.name(), self.present.as_ref().and_then(|form| form.key.as_ref()), Vec::new());
        let fallback = Registry::fallback_name(&name, &record.record_type);
        // Plain external-dns reads no fallback name, so the usual one is preferred as soon as it can be written.
        let stays = |row: &Row| {
            let is_placed = row.name() != fallback || writes::ownership_names(record, config, zone).contains(&fallback);
            is_current(row, &config.registry) && row.users > 0 && is_placed
        };
        for (form, registry) in registries {
            let names = registry.read_names(&name, record).into_iter().chain(registry.written_names(&name, record));
            // Without the former key, its place and the gate's knowledge of the record are all that tell it.
            let is_sealed = |row: &Row| {
                form.key.is_some()
                    && form.key.as_ref() != key
                    && row.record.targets.iter().all(|text| looks_encrypted(text))
            };
            let rows = names.unique().filter_map(|name| row_at(&name, record, zone));
            let rows = rows.filter(|row| row.says.is_some() || is_sealed(row));
            let is_former = |row: &Row| row.says.as_ref().is_none_or(|says| registry.owner_in(says) == form.owner);
            let rows = rows.take_while(|row| is_former(row) || row.has_our_id()).filter(|row| is_former(row));
            found.extend(rows.filter(|row| !stays(row)).map(|row| (*form, row)));
        }
        found.into_iter().unique_by(|(_, row)| row.name()).collect()
    }

    /// The record with the labels of its former ownership, or if that cannot be read, with those of its source.
    fn labelled(record: &Endpoint, former: &Row, wanted: Option<&Endpoint>, registry: &Registry) -> Endpoint {
        let mut record = record.clone();
        let of_source = || wanted.and_then(Endpoint::source).map(|source| [(SOURCE.into(), source.into())].into());
        let labels = former.record.targets.first().and_then(|text| registry.labels(text)).or_else(of_source);
        record.edit_labels(|own| own.extend(labels.unwrap_or_default()));
        registry.owned(record)
    }

    fn transfer(record: &Endpoint, outdated: &[(&Form, &Row)], inputs: Inputs<'_>, known: &Known) -> Option<Transfer> {
        let (Inputs { config, zone, wanted, .. }, (form, first)) = (inputs, outdated.first()?);
        let asked = wanted.named(&record.name()).iter().map(|ask| &*ask.record).find(|own| own.has_key_of(record));
        let mut owned = Self::labelled(record, first, asked, &config.registry);
        owned.options.extend_from_slice(known.unlisted_options(record));
        let new = |name: String| match row_at(&name, record, zone) {
            Some(row) if is_current(row, &config.registry) => Some(row.as_ownership_of(&owned, config.provider)),
            Some(row) if outdated.iter().any(|(_, old)| std::ptr::eq(*old, row)) => {
                config.registry.record(&name, &owned)
            }
            None if !writes::is_taken(&name, record, zone) => config.registry.record(&name, &owned),
            _ => None,
        };
        let mut new = writes::ownership_names(record, config, zone).into_iter().map(new).collect_vec();
        // Where another's record stands at the deciding name, the old ownership is all that the record has.
        let deciding = new.pop()??;
        let old = outdated.iter().map(|(_, row)| row.as_ownership_of(&owned, config.provider)).collect();
        let new = new.into_iter().flatten().chain([deciding]).collect();
        Some(Transfer::of(Action::Adopt, owned, old, new).between(Some(&form.owner), Some(&config.settings.owner)))
    }

    /// A claim has its owner id in its name, and so is written anew.
    fn of_claim(&self, claim: &Endpoint, Inputs { config, zone, .. }: Inputs<'_>) -> Option<Transfer> {
        let owner = &config.settings.owner;
        let member = claim.member().filter(|member| member != owner)?;
        self.former.iter().find(|form| form.owner == member)?;
        let new = claim.as_claim(owner, claim.is_drained());
        let new = zone.get(&new).map_or(new, |row| row.record.clone());
        Some(
            Transfer::of(Action::Adopt, claim.clone(), vec![claim.clone()], vec![new])
                .between(Some(member), Some(owner)),
        )
    }

    pub(super) fn advance(&mut self, inputs: Inputs<'_>, known: &Known, steps: &mut Steps) {
        let Inputs { config, zone, wanted, .. } = inputs;
        if !self.is_open(config) || config.settings.dry_run {
            return;
        }
        let listed = zone.rows().iter().filter(|row| row.says.is_none()).map(|row| &row.record);
        let never_listed = wanted.records().filter(|record| !config.provider.lists(&record.record_type));
        let (registries, mut changes) = (self.registries(config), Vec::new());
        for record in listed.chain(never_listed).filter(|record| known.has_key_of(record)) {
            let of_record =
                || Self::transfer(record, &self.outdated(record, &registries, (config, zone)), inputs, known);
            let Some(transfer) = self.of_claim(record, inputs).or_else(of_record) else { continue };
            if changes.len() < MOST_AT_ONCE {
                changes.push(without_repeats(&changes, Change::transferring(transfer, Cause::Rename)));
            } else {
                steps.busy.insert(record.name());
            }
        }
        for change in &changes {
            if steps.can_judge(change, inputs) {
                steps.advance(change, inputs);
            }
        }
        if changes.is_empty() && inputs.names_in_flight.is_empty() && zone.next_confirmation(config.provider).is_none()
        {
            self.former.clear();
        }
    }

    /// Has a dry run plan as it would after the rename.
    pub fn assume_done(&self, config: &Config, zone: &mut Zone, known: &Known) {
        if !self.is_open(config) || !config.settings.dry_run {
            return;
        }
        let registries = self.registries(config);
        let renamed = |row: &Row| {
            let outdated = self.outdated(&row.record, &registries, (config, zone));
            Some(Self::labelled(&row.record, outdated.first()?.1, None, &config.registry))
        };
        let rows = zone.rows().iter().filter(|row| row.says.is_none() && known.has_key_of(&row.record));
        rows.filter_map(renamed).collect_vec().iter().for_each(|record| zone.assume_ours(record));
    }
}
