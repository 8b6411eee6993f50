//! Google Cloud DNS: a change is atomic, and a deletion must match exactly.

use axum::http::Method;
use serde_json::{Value, json};

use super::{Record, State, Zone, json_answer};
use crate::{
    Json,
    cloud::{Answer, Request},
    dns::sorted,
};

pub(super) fn open(zone: &mut Zone) {
    zone.id = zone.name.replace('.', "-");
    zone.records.push(record(
        &json!({"name": format!("{}.", zone.name), "type": "NS", "ttl": 21600, "rrdatas": ["ns.example.net."]}),
    ));
}

fn record(set: &Value) -> Record {
    // As in a zone file, each word outside quotes is a string of its own.
    let kept = |data: String| {
        let is_bare = set["type"] == "TXT" && !data.starts_with('"');
        if is_bare { format!("\"{}\"", data.replace(' ', "\" \"")) } else { data }
    };
    let mut body = set.clone();
    body["rrdatas"] = json!(sorted(set["rrdatas"].texts().into_iter().map(kept).collect()));
    Record::new(set["name"].text(), set["type"].text(), "", body)
}

fn change(records: &mut Vec<Record>, change: &Value) -> Result<(), String> {
    for old in change["deletions"].items().iter().map(record) {
        records.extract_if(.., |own| *own == old).next().ok_or("a precondition is not met")?;
    }
    for new in change["additions"].items().iter().map(record) {
        let exists = records.iter().any(|old| old.has_key_of(&new));
        new.obstacle(records).or(exists.then(|| "it already exists".into())).map_or(Ok(()), Err)?;
        records.push(new);
    }
    Ok(())
}

pub(super) fn answer(state: &mut State, request: &Request) -> Answer {
    // It follows dns/v1/projects/P/managedZones.
    let Some(place) = request.path.get(5).map(|id| state.place(id)) else {
        let zone = |zone: &Zone| json!({"name": zone.id, "dnsName": format!("{}.", zone.name), "id": "1", "visibility": "public"});
        return json_answer(200, &json!({"managedZones": state.zones.iter().map(zone).collect::<Value>()}));
    };
    if request.method == Method::GET {
        return json_answer(
            200,
            &json!({"rrsets": state.list(place).into_iter().map(|record| record.body).collect::<Value>()}),
        );
    }
    match state.write(place, |records| change(records, &serde_json::from_str(&request.body).unwrap())) {
        Ok(()) => json_answer(200, &json!({"id": "1", "status": "pending"})),
        Err(cause) => json_answer(400, &json!({"error": {"code": 400, "message": cause}})),
    }
}
