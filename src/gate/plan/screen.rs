//! From what the collector sends to a wanted set: each record gets one spelling, and is judged on its own.

use std::{collections::BTreeSet, sync::Arc};

use itertools::Itertools;

use super::{
    Config, Verdict,
    wanted::{Ask, Wanted, Warning, order},
};
use crate::{
    gate::model::{Endpoint, OWNED_RECORD, RecordList, SOURCE, claim, insert_sorted, options, text},
    names::{
        FlawKind, Flawed, Inventory, Reader,
        annotations::unreadable,
        namespace_of,
        stamp::Stamp,
        tenancy::Labels,
        validity::{name_fault, target_fault},
    },
    resource::{
        NameReason,
        gate::GateSettings,
        providers::{Behaviour, Form},
    },
    syntax::hash::hash,
};

/// What the view knows of the cluster's objects.
pub struct Cluster<'a> {
    pub reader: Arc<Reader>,
    pub inventory: Box<dyn Inventory>,
    /// When a source's object was made.
    pub created: &'a dyn Fn(&str) -> Option<i64>,
    pub flaws: Vec<Flawed>,
}

pub struct Screen {
    config: Config,
    /// The last collection, in the order of a wanted set.
    screened: Vec<Screened>,
}

/// A collected record, with what follows from it and from the settings alone.
#[derive(Default)]
struct Screened {
    /// Of the JSON that it was decoded from.
    digest: u64,
    record: Arc<Endpoint>,
    name_hash: u64,
    fault: Option<Box<Verdict>>,
    warnings: Box<[Warning]>,
    asks_for_default_ttl: bool,
}

impl Screen {
    pub fn new(settings: GateSettings) -> Self {
        Self { config: Config::new(settings), screened: Vec::new() }
    }

    fn screen(&self, digest: u64, record: Endpoint) -> Screened {
        let (mut record, Config { settings, provider, .. }) = (self.unstamp(record), &self.config);
        let has_own_ttl = record.ttl.is_some_and(|ttl| ttl > 0);
        let asks_for_default_ttl = has_own_ttl && record.ttl == settings.default_ttl;
        if !has_own_ttl {
            record.ttl = settings.default_ttl.or(record.ttl);
        }
        let fault = invalidity(&record, provider).or_else(|| self.fault_of_sharing(&record)).map(Box::new);
        let warnings = warnings_of(&mut record, provider).into();
        Screened {
            digest,
            name_hash: hash(&record.dns_name),
            record: record.into(),
            fault,
            warnings,
            asks_for_default_ttl,
        }
    }

    /// Screens the records that the last collection lacked. Returns the namespaces that have gained or lost one.
    fn take(&mut self, mut collected: RecordList) -> serde_json::Result<BTreeSet<String>> {
        let gone = self.screened.extract_if(.., |earlier| !collected.remove(earlier.digest)).collect_vec();
        let new: Vec<Screened> =
            collected.records().map_ok(|(digest, record)| self.screen(digest, record)).try_collect()?;
        let namespaces = gone.iter().chain(&new).filter_map(|one| namespace_of(one.record.source()?));
        let namespaces = namespaces.dedup().map(String::from).collect();
        insert_sorted(&mut self.screened, new, |a, b| order(&a.record, &b.record));
        Ok(namespaces)
    }

    pub fn wanted(&mut self, collected: RecordList, objects: Cluster<'_>) -> serde_json::Result<Wanted> {
        let mut wanted = Wanted::new(objects.reader, objects.inventory);
        wanted.changed_in = self.take(collected)?;
        let mut flaws = Vec::new();
        for flawed in objects.flaws {
            match flawed.flaw.kind {
                FlawKind::InvalidName => flaws.push(flawed),
                FlawKind::Ignored => {
                    let warning = Warning { message: flawed.flaw.message, ..Warning::default() };
                    wanted.warnings.entry(flawed.source).or_default().insert(warning);
                }
                FlawKind::Filtered { .. } | FlawKind::NoTarget => wanted.uncollected.push(flawed),
            }
        }
        let flawed: BTreeSet<&str> = flaws.iter().map(|flawed| flawed.source.as_str()).collect();
        // For a label that is too long, v0.22's Service source asks for a record with no name. The flaw tells of it.
        let is_told = |record: &Endpoint| {
            !flawed.is_empty() && record.dns_name.is_empty() && record.source().is_some_and(|s| flawed.contains(s))
        };
        wanted.asks.reserve_exact(self.screened.len());
        for one in self.screened.iter().filter(|one| !is_told(&one.record)) {
            wanted.with_default_ttl.extend(one.asks_for_default_ttl.then(|| one.record.dns_name.clone()));
            one.warnings.iter().for_each(|warning| wanted.warn(&one.record, warning.clone()));
            let labels = |namespace: &str| wanted.objects.inventory.namespace_labels(namespace);
            let prohibition =
                self.prohibition(&one.record, &labels).map(|cause| (NameReason::NotAllowed, cause).into());
            let fault = prohibition.or_else(|| one.fault.clone());
            let collected = fault.as_ref().map_or(one.digest, |fault| hash((one.digest, fault)));
            wanted.asks.push(Ask {
                record: one.record.clone(),
                name_hash: one.name_hash,
                fault,
                collected,
                is_adjusted: false,
            });
        }
        for asks in wanted.asks.chunk_by_mut(Ask::has_name_of) {
            let digest = asks.iter().map(|ask| ask.collected).fold(0, u64::wrapping_add);
            asks.iter_mut().for_each(|ask| ask.collected = digest);
        }
        let by_name = wanted.asks.chunk_by(Ask::has_name_of);
        let contested =
            by_name.filter(|asks| self.config.tenancy.is_some() && !asks.iter().map(Ask::namespace).all_equal());
        let sources = contested.flatten().filter_map(|ask| ask.record.source());
        wanted.created = sources.filter_map(|source| Some((source.to_owned(), (objects.created)(source)?))).collect();
        wanted.flaws = flaws;
        let asks = wanted.asks.iter().map(|ask| ask.collected).collect_vec();
        wanted.digest = hash((asks, &wanted.flaws, &wanted.warnings, &wanted.uncollected, &wanted.with_default_ttl));
        Ok(wanted)
    }

    /// Gives a record the form that it would have without the gate, and one spelling.
    fn unstamp(&self, mut record: Endpoint) -> Endpoint {
        let (settings, text) = (&self.config.settings, std::mem::take(&mut record.set_identifier));
        let stamp = Stamp::parse(&text);
        if stamp.as_ref().is_some_and(|stamp| stamp.is_wrapped) {
            record = record.targets.first().and_then(|json| serde_json::from_str(json).ok()).unwrap_or(record);
        }
        let set = stamp.as_ref().map_or(text.as_str(), |stamp| stamp.set_identifier);
        record.dns_name = record.name();
        record.set_identifier = set.into();
        let source = stamp.map(|stamp| stamp.source);
        // A DNSEndpoint's own labels go into the ownership record.
        if settings.tenants.is_some()
            || record.label(OWNED_RECORD).is_some()
            || source.is_some_and(|source| record.source() != Some(source))
        {
            record.edit_labels(|labels| {
                labels.retain(|key, _| settings.tenants.is_none() && **key != *OWNED_RECORD);
                labels.extend(source.map(|source| (SOURCE.into(), source.into())));
            });
        }
        // Providers list these without the dot, and plain external-dns would take that for a difference.
        if ["CNAME", "DNAME", "NS", "PTR"].contains(&record.record_type.as_str()) {
            for target in record.targets.iter_mut().filter(|target| !target.ends_with("..")) {
                target.truncate(target.trim_end_matches('.').len());
            }
        }
        if settings.options.is_some() {
            options::reveal(&mut record);
        }
        record
    }

    fn fault_of_sharing(&self, record: &Endpoint) -> Option<Verdict> {
        let (settings, name) = (&self.config.settings, &record.dns_name);
        if claim::split(name).is_some() || record.member().is_some() || record.source() == Some(claim::UNION) {
            return Some((
                NameReason::NotAllowed,
                "it would pass for a part of a shared name; use another name".into(),
            ));
        }
        if !settings.shares(name) || !record.set_identifier.is_empty() {
            return None;
        }
        let stored = claim::encode(&record.as_claim(&settings.owner, true), true);
        let is_oversized = stored.targets.iter().any(|text| text.len() > claim::MOST_BYTES)
            || text::fault(&stored.targets, self.config.provider.text).is_some()
            || name_fault(&stored.dns_name).is_some();
        let cause = if record.record_type == "CNAME" || record.is_alias() {
            "a CNAME or an alias cannot be shared; give it addresses, or use weighted records with a set identifier"
        } else {
            (is_oversized && record.is_plain_address())
                .then_some("its claim would not fit a record; use fewer addresses, or a shorter name")?
        };
        Some((NameReason::InvalidTarget, cause.into()))
    }

    /// Why `spec.tenants` forbids a record.
    fn prohibition(&self, record: &Endpoint, labels: Labels<'_>) -> Option<String> {
        let (tenancy, registry) = (self.config.tenancy.as_ref()?, &self.config.registry);
        let (name, record_type) = (&record.dns_name, record.record_type.as_str());
        let Some(namespace) = record.source().and_then(namespace_of) else {
            return Some(
                "no object of a namespace asks for it, so it is no tenant's; ask for it with a DNSEndpoint".into(),
            );
        };
        // Providers differ in which quotes, spaces and escapes they drop, and a number can stand for any letter.
        let is_ownership = |text: &String| {
            text.split('\\').skip(1).any(|escaped| escaped.starts_with(|c: char| c.is_ascii_digit()))
                || registry.labels(&text.replace(['"', ' ', '\\'], "")).is_some()
        };
        if (["TXT", "CNAME", "NS", "DNAME"].contains(&record_type) && registry.is_ownership_name(name))
            || (record_type == "TXT" && record.targets.iter().any(is_ownership))
        {
            Some("it would be, or block, an ownership record; use another name or text".into())
        } else {
            tenancy.refusal(namespace, name, record_type, labels)
        }
    }
}

fn invalidity(record: &Endpoint, provider: &Behaviour) -> Option<Verdict> {
    let record_type = record.record_type.as_str();
    let is_loop = record_type == "CNAME" && !record.is_alias() && record.values().contains(&record.dns_name);
    let of_target = || {
        if provider.unsupported_types.contains(&record_type) {
            Some(format!("external-dns cannot write {record_type} records to this provider; use another type"))
        } else if is_loop {
            Some("the target is the name itself, so it would never resolve; correct it".into())
        } else {
            let mangled = || text::fault(&record.targets, provider.text).filter(|_| record_type == "TXT");
            target_fault(record_type, &record.targets, record.is_alias()).or_else(|| mangled().map(String::from))
        }
    };
    let of_name = name_fault(&record.dns_name).map(|cause| (NameReason::InvalidName, cause));
    of_name.or_else(|| Some((NameReason::InvalidTarget, of_target()?)))
}

/// What of a record has no effect. An option that the provider cannot read gets the value that it would take.
fn warnings_of(record: &mut Endpoint, provider: &Behaviour) -> Vec<Warning> {
    let mut warnings = Vec::new();
    record.options.retain_mut(|option| {
        let Some(form) = provider.option(&option.name).map(|known| known.form) else { return true };
        let Err(expected) = form.read(&option.value) else { return true };
        let message = unreadable(&format!("the option {}", option.name), &option.value, expected);
        warnings.push(Warning { option: Some(option.name.clone()), message, ..Warning::default() });
        option.value = "0".into();
        form == Form::Integer
    });
    if record.has_surplus_targets(provider) && record.values().len() > 1 {
        let limit = if record.has_one_target() { "an alias can have" } else { "this provider is sent" };
        let message = format!("only one of its targets is used, as {limit} no more; keep one");
        warnings.push(Warning { message, ..Warning::default() });
    }
    warnings
}
