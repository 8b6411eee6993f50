//! From what the objects ask for to what the planner may want.

use std::collections::{BTreeMap, BTreeSet};

use super::{Notes, merge::merge, state_of};
use crate::{
    gate::{
        endpoint::{Endpoint, OWNED_RECORD, SOURCE},
        listing::{self, Listing, Row},
        options,
        ownership::{Mark, is_txt_name},
    },
    names::{
        domains::Territory,
        namespace_of,
        stamp::Stamp,
        tenancy::{Labels, Tenancy},
        validity::{name_fault, target_fault},
    },
    resource::{NameReason, NameState, gate::GateSettings},
    view::Flawed,
};

type Refusal = (NameReason, String);

/// What the screening rests on.
pub struct Surroundings<'a> {
    pub settings: &'a GateSettings,
    pub territory: &'a Territory,
    pub tenancy: Option<&'a Tenancy>,
    pub listing: &'a Listing,
    pub labels: Labels<'a>,
    /// When a source's object was made.
    pub created: &'a dyn Fn(&str) -> Option<i64>,
    pub flaws: &'a [Flawed],
    /// By name, the holder whose deletion has been allowed, and is being turned into a handover.
    pub released: &'a BTreeMap<String, String>,
}

/// Gives a record the form that it would have without the gate, and one spelling.
fn unstamp(mut record: Endpoint, settings: &GateSettings) -> Endpoint {
    let text = record.set_identifier.take().unwrap_or_default();
    let stamp = Stamp::parse(&text);
    if stamp.as_ref().is_some_and(|stamp| stamp.is_wrapped) {
        record = record.targets().first().and_then(|json| serde_json::from_str(json).ok()).unwrap_or(record);
    }
    let set = stamp.as_ref().map_or(text.as_str(), |stamp| stamp.set_identifier);
    (record.dns_name, record.set_identifier) = (record.name(), Some(set.to_owned()).filter(|set| !set.is_empty()));
    let source = stamp.map(|stamp| stamp.source);
    // A DNSEndpoint's own labels go into the ownership record.
    if settings.tenants.is_some()
        || record.label(OWNED_RECORD).is_some()
        || source.is_some_and(|s| record.source() != Some(s))
    {
        record.edit_labels(|labels| {
            labels.retain(|key, _| settings.tenants.is_none() && **key != *OWNED_RECORD);
            labels.extend(source.map(|source| (SOURCE.into(), source.into())));
        });
    }
    // Providers list these without the dot, and the planner would rewrite them for ever.
    if ["CNAME", "DNAME", "NS", "PTR"].contains(&record.record_type.as_str()) {
        for target in record.targets.iter_mut().flatten().filter(|target| !target.ends_with("..")) {
            target.truncate(target.trim_end_matches('.').len());
        }
    }
    if settings.options.is_some() {
        options::reveal(&mut record);
    }
    record
}

fn namespace(record: &Endpoint) -> Option<&str> {
    namespace_of(record.source()?)
}

/// Takes the list that the planner wants, and returns the one that it may, in the order of the names. Only the records
/// of one name are decoded at a time, since all would take several times the memory of their JSON.
pub fn screen(around: &Surroundings<'_>, asked: &[u8]) -> serde_json::Result<(Vec<u8>, Notes)> {
    let flawed: BTreeSet<&str> = around.flaws.iter().map(|flawed| flawed.source.as_str()).collect();
    let mut index = Vec::new();
    for item in listing::each(asked)? {
        let (json, ask) = item?;
        let ask = unstamp(ask, around.settings);
        // For a label that is too long, v0.22's Service source asks for a record with no name. The flaw tells of it.
        if !ask.dns_name.is_empty() || ask.source().is_none_or(|source| !flawed.contains(source)) {
            index.push((ask.dns_name.into_boxed_str(), json));
        }
    }
    index.sort_unstable();
    let (mut wanted, mut notes) = (b"[".to_vec(), Notes::default());
    for of_name in index.chunk_by(|a, b| a.0 == b.0) {
        let asks = of_name.iter().map(|(_, json)| Ok(unstamp(serde_json::from_str(json)?, around.settings)));
        let mut asks: Vec<Endpoint> = asks.collect::<serde_json::Result<_>>()?;
        asks.sort_by(|a, b| {
            (a.source(), &a.record_type, a.set(), &a.targets).cmp(&(b.source(), &b.record_type, b.set(), &b.targets))
        });
        for record in around.screen_name(&of_name[0].0, asks, &mut notes) {
            wanted.extend((wanted.len() > 1).then_some(b','));
            serde_json::to_writer(&mut wanted, &record)?;
        }
    }
    wanted.push(b']');
    for Flawed { source, flaw, is_hidden } in around.flaws {
        let record = Endpoint { dns_name: flaw.name.clone(), ..Endpoint::default() };
        let state = state_of(&record, (NameReason::InvalidName, flaw.message.clone()));
        notes.refused.push(NameState { source: Some(source.clone()), ..state });
        notes.hidden.extend(is_hidden.then(|| source.clone()));
    }
    Ok((wanted, notes))
}

impl Surroundings<'_> {
    fn screen_name(&self, name: &str, mut asks: Vec<Endpoint>, notes: &mut Notes) -> Vec<Endpoint> {
        let mut refuse = |asks: &mut Vec<Endpoint>, judge: &mut dyn FnMut(&Endpoint) -> Option<Refusal>| {
            asks.retain(|ask| {
                let Some(refusal) = judge(ask) else { return true };
                // A name that is not this resource's business at all is told just that.
                let state = state_of(ask, self.territory.obstacle(name).unwrap_or(refusal));
                notes.refused.push(NameState { wanted: self.settings.manages(&ask.record_type), ..state });
                false
            });
        };
        let live: BTreeSet<&str> = self.listing.ours(name).filter_map(Row::source).collect();
        let holders: BTreeSet<&str> = live.iter().filter_map(|source| namespace_of(source)).collect();
        if let Some(tenancy) = self.tenancy {
            refuse(&mut asks, &mut |ask| Some((NameReason::NotAllowed, self.prohibition(tenancy, ask)?)));
            if let Some((holder, has_let_go)) = self.holder(name, &asks, &holders) {
                let message = if has_let_go {
                    "another namespace's record of it has yet to be deleted; it is yours after that"
                } else {
                    "another namespace holds it; use another name, or ask that team to let it go"
                };
                let is_rival = |ask: &Endpoint| namespace(ask) != Some(&holder);
                refuse(&mut asks, &mut |ask| is_rival(ask).then(|| (NameReason::NameTaken, message.into())));
                if has_let_go {
                    notes.contested.insert(name.into(), holder);
                } else if holders.iter().any(|other| *other != holder) {
                    notes.handovers.insert(name.into());
                }
            }
        }
        refuse(&mut asks, &mut |ask| {
            let (reason, cause) = invalidity(ask)?;
            // A stranger's typo must not keep the name's own namespace from changing it.
            if self.listing.ours(name).next().is_none()
                || (!holders.is_empty() && namespace(ask).is_some_and(|own| !holders.contains(own)))
            {
                return Some((reason, cause));
            }
            let types = [ask.record_type.as_str(), ""];
            notes.frozen.extend(types.map(|record_type| (name.into(), record_type.into(), ask.set().into())));
            Some((reason, format!("{cause}. Until then the live record stays")))
        });
        asks.sort_by_key(|ask| ask.source().is_none_or(|source| !live.contains(source)));
        merge(self.settings.dialect, name, asks, notes)
    }

    fn prohibition(&self, tenancy: &Tenancy, ask: &Endpoint) -> Option<String> {
        let (name, record_type) = (&ask.dns_name, ask.record_type.as_str());
        let Some(namespace) = namespace(ask) else {
            return Some(
                "no object of a namespace asks for it, so it is no tenant's; ask for it with a DNSEndpoint".into(),
            );
        };
        // A server joins the quoted pieces of a text and undoes its escapes, and a number can stand for any letter.
        let is_mark = |text: &String| {
            text.split('\\').skip(1).any(|escaped| escaped.starts_with(|c: char| c.is_ascii_digit()))
                || Mark::read(self.settings, &text.replace(['"', ' ', '\\'], "")).is_some()
        };
        if !name.is_ascii() {
            Some("with tenants, a name must be ASCII; write it in its xn-- form".into())
        } else if (["TXT", "CNAME", "NS", "DNAME"].contains(&record_type) && is_txt_name(self.settings, name))
            || (record_type == "TXT" && ask.targets().iter().any(is_mark))
        {
            Some("it would be, or block, an ownership record; use another name or text".into())
        } else {
            tenancy.refusal(namespace, name, record_type, self.labels)
        }
    }

    /// The namespace that has the name, and whether it no longer asks for it. Its records go through the gate before
    /// another gets it, so that `kubectl replace` loses no name.
    fn holder(&self, name: &str, asks: &[Endpoint], holders: &BTreeSet<&str>) -> Option<(String, bool)> {
        let asking: BTreeSet<&str> = asks.iter().filter_map(namespace).collect();
        if let Some(holder) = holders.intersection(&asking).next() {
            return Some(((*holder).into(), false));
        }
        let is_waited_for = |holder: &&&str| {
            self.settings.deletes() && self.released.get(name).is_none_or(|released| released != **holder)
        };
        if let Some(holder) = holders.iter().find(is_waited_for).filter(|_| !asking.is_empty()) {
            return Some(((*holder).into(), true));
        }
        let age =
            |ask: &&Endpoint| ask.source().filter(|_| asking.len() > 1).and_then(self.created).unwrap_or(i64::MAX);
        Some((namespace(asks.iter().min_by_key(age)?)?.into(), false))
    }
}

fn invalidity(ask: &Endpoint) -> Option<Refusal> {
    let is_alias = ask.option("alias") == Some("true");
    let of_name = name_fault(&ask.dns_name).map(|cause| (NameReason::InvalidName, cause));
    of_name.or_else(|| Some((NameReason::InvalidTarget, target_fault(&ask.record_type, ask.targets(), is_alias)?)))
}
