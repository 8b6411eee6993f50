//! Cloudflare: each value is a record with an id, a batch is atomic, and a zone's own NS records are not listed.

use axum::http::Method;
use serde_json::{Value, json};

use super::{Record, State, json_answer};
use crate::{
    Json,
    chart::merged,
    cloud::{Answer, Request},
};

/// A custom hostname is kept as a record of this type.
const CUSTOM: &str = "custom";

fn remove(records: &mut Vec<Record>, id: &str) -> Result<(), String> {
    records.extract_if(.., |record| record.id == id).next().map(drop).ok_or("no record has that id".into())
}

fn add(records: &mut Vec<Record>, sent: &Value) -> Result<(), String> {
    let id = fastrand::u64(..).to_string();
    let new = if let Some(name) = sent["hostname"].as_str() {
        Record::new(name, CUSTOM, &id, json!({"hostname": name, "custom_origin_server": sent["custom_origin_server"]}))
    } else {
        let is_proxied = sent["proxied"] == true;
        let kept = json!({
            "id": null,
            "proxied": is_proxied,
            "ttl": if is_proxied { json!(1) } else { sent["ttl"].clone() },
            "comment": sent["comment"].as_str().filter(|text| !text.is_empty()),
            "priority": (sent["type"] == "MX").then_some(&sent["priority"]),
            "tags": sent["tags"].items(),
        });
        Record::new(sent["name"].text(), sent["type"].text(), &id, merged(sent.clone(), &kept))
    };
    let is_same =
        |old: &Record| (&old.name, &old.kind, &old.body["content"]) == (&new.name, &new.kind, &new.body["content"]);
    new.obstacle(records).or(records.iter().any(is_same).then(|| "it already exists".into())).map_or(Ok(()), Err)?;
    records.push(new);
    Ok(())
}

fn write(records: &mut Vec<Record>, request: &Request) -> Result<(), String> {
    let body: Value = serde_json::from_str(&request.body).unwrap_or_default();
    match request.path.get(5).map(String::as_str) {
        None => add(records, &body),
        Some("batch") => {
            let [deletes, puts, posts] = ["deletes", "puts", "posts"].map(|list| body[list].items());
            deletes.iter().chain(puts).try_for_each(|old| remove(records, old["id"].text()))?;
            puts.iter().chain(posts).try_for_each(|new| add(records, new))
        }
        Some(id) if request.method == Method::DELETE => remove(records, id),
        Some(id) => remove(records, id).and_then(|()| add(records, &body)),
    }
}

pub(super) fn answer(state: &mut State, request: &Request) -> Answer {
    let ok =
        |result: Value| json_answer(200, &json!({"success": true, "errors": [], "messages": [], "result": result}));
    let number = |name: &str, default: usize| request.query.get(name).map_or(default, |text| text.parse().unwrap());
    let (page, size) = (number("page", 1), number("per_page", 20));
    let paged = |items: Vec<Value>| ok(items.into_iter().skip((page - 1) * size).take(size).collect());
    let zones: Vec<Value> = state.zones.iter().map(|zone| json!({"id": zone.id, "name": zone.name})).collect();
    let Some(place) = request.path.get(3).map(|id| state.place(id)) else { return paged(zones) };
    match request.path.get(4) {
        None => ok(zones[place].clone()),
        Some(list) if request.method == Method::GET => {
            let records =
                state.list(place).into_iter().filter(|record| (record.kind == CUSTOM) == (list != "dns_records"));
            paged(records.map(|record| merged(record.body, &json!({"id": record.id}))).collect())
        }
        Some(_) => match state.write(place, |records| write(records, request)) {
            Ok(()) => ok(json!({})),
            Err(cause) => json_answer(400, &json!({"success": false, "errors": [{"code": 1004, "message": cause}]})),
        },
    }
}
