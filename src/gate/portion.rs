//! Filling a zone in several syncs. A decoded plan takes ten times the memory that its records take once they exist.

use std::collections::BTreeMap;

use serde_json::value::RawValue;

use super::{change::marked_name, listing};
use crate::names::plain;

/// A fixed number keeps the work linear, though each sync goes through every name.
const PORTIONS: usize = 6;
const FEWEST_NAMES: usize = 1000;

/// The first part of a large plan that only creates, as a plan. Nothing in such a plan is weighed against the rest.
pub fn first_portion(plan: &[u8], owned: usize) -> Option<Vec<u8>> {
    let mut lists: BTreeMap<&str, &RawValue> = serde_json::from_slice(plan).ok()?;
    let (key, creations) = lists.extract_if(.., |key, _| key.eq_ignore_ascii_case("create")).next()?;
    if lists.values().any(|list| !["null", "[]"].contains(&list.get())) {
        return None;
    }
    let mut names = Vec::new();
    for item in listing::each(creations.get().as_bytes()).ok()? {
        let (json, record) = item.ok()?;
        names.push((plain(marked_name(&record).unwrap_or(&record.dns_name)).into_boxed_str(), json));
    }
    names.sort_unstable();
    let count = names.chunk_by(|a, b| a.0 == b.0).count();
    let most = FEWEST_NAMES.max((count + owned).div_ceil(PORTIONS));
    let chosen = names.chunk_by(|a, b| a.0 == b.0).take(most).flatten().map(|(_, json)| *json);
    (count > most).then(|| format!(r#"{{"{key}":[{}]}}"#, chosen.collect::<Vec<_>>().join(",")).into_bytes())
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use serde_json::{Value, json};

    use super::*;

    fn creations(names: usize) -> Value {
        let record = |n| json!({"dnsName": format!("h{n}.example.com"), "recordType": "A"});
        let mark = |n| {
            let labels = json!({"ownedRecord": format!("h{n}.example.com")});
            json!({"dnsName": format!("a-h{n}.example.com"), "recordType": "TXT", "labels": labels})
        };
        (0..names).map(record).chain((0..names).map(mark)).collect()
    }

    fn portion(plan: &Value, owned: usize) -> Option<Value> {
        first_portion(plan.to_string().as_bytes(), owned).map(|json| serde_json::from_slice(&json).unwrap())
    }

    #[test]
    fn each_name_keeps_its_ownership_record() {
        let portion = portion(&json!({"Create": creations(1500), "Delete": null}), 5700).unwrap();
        let records = portion["Create"].as_array().unwrap();
        let names = |field: &str| records.iter().filter_map(|record| record.pointer(field)).collect::<HashSet<_>>();
        let (all, marked) = (names("/dnsName"), names("/labels/ownedRecord"));
        assert_eq!((all.len(), marked.len()), (2400, 1200));
        assert!(marked.is_subset(&all));
    }

    #[test]
    fn a_small_plan_or_one_that_does_more_than_create_stays_whole() {
        assert_eq!(portion(&json!({"create": creations(1000)}), 0), None);
        for list in ["delete", "updateOld", "Create", "unknown"] {
            assert_eq!(portion(&json!({"create": creations(1001), list: creations(1)}), 0), None, "{list}");
        }
    }
}
