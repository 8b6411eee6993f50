//! Azure DNS and Azure Private DNS: one call for each record set. A private zone has no NS records.

use axum::http::Method;
use serde_json::{Value, json};

use super::{Record, State, Zone, json_answer};
use crate::cloud::{Answer, Request};

pub(super) fn open(zone: &mut Zone) {
    let servers = json!({"TTL": 172_800, "NSRecords": [{"nsdname": "ns.example.net."}]});
    zone.records.extend((!zone.is_private).then(|| Record::new(&zone.name, "NS", "", servers)));
}

pub(super) fn answer(state: &mut State, request: &Request) -> Answer {
    // It follows subscriptions/S/resourceGroups/G/providers/Microsoft.Network.
    let (family, rest) = request.path[6..].split_first().unwrap();
    let is_private = family.starts_with("private");
    let mut zones = state.zones.iter().enumerate().filter(|(_, zone)| zone.is_private == is_private);
    let Some(zone) = rest.first() else {
        let id = |zone: &Zone| format!("/{}/{}", request.path.join("/"), zone.name);
        let zones: Vec<Value> =
            zones.map(|(_, zone)| json!({"id": id(zone), "name": zone.name, "location": "global"})).collect();
        return json_answer(200, &json!({"value": zones}));
    };
    let place = zones.find(|(_, own)| own.name == *zone).unwrap().0;
    if request.method == Method::GET {
        let set = |record: Record| {
            let name = record.name.strip_suffix(&format!(".{zone}")).unwrap_or("@");
            let kind = format!(
                "Microsoft.Network/{}/{}",
                if is_private { "privateDnsZones" } else { "dnszones" },
                record.kind
            );
            json!({"name": name, "type": kind, "properties": record.body})
        };
        return json_answer(200, &json!({"value": state.list(place).into_iter().map(set).collect::<Value>()}));
    }
    let body = serde_json::from_str::<Value>(&request.body).unwrap_or_default()["properties"].take();
    let new = Record::new(format!("{}.{zone}", rest[2]).trim_start_matches("@."), &rest[1], "", body);
    let put = |records: &mut Vec<Record>| {
        records.retain(|old| !old.has_key_of(&new));
        if request.method == Method::PUT {
            let has_inner_asterisk = new.name.trim_start_matches("*.").contains('*');
            new.obstacle(records).or(has_inner_asterisk.then(|| "the name is invalid".into())).map_or(Ok(()), Err)?;
            records.push(new.clone());
        }
        Ok(())
    };
    match state.write(place, put) {
        Ok(()) => json_answer(200, &json!({})),
        Err(cause) => json_answer(400, &json!({"error": {"code": "BadRequest", "message": cause}})),
    }
}
