//! Infoblox's WAPI: each value is an object with a reference, and each takes a call.

use axum::http::Method;
use serde_json::{Value, json};

use super::{Record, State, json_answer};
use crate::{
    Json,
    chart::merged,
    cloud::{Answer, Request},
};

fn create(state: &mut State, kind: &str, sent: &Value) -> Result<String, String> {
    let place = state.place_of_name(sent["name"].text()).ok_or("a parent was not found")?;
    let kept = ["name", "ipv4addr", "canonical", "text"].into_iter().filter(|field| sent[field].is_string());
    let body = kept.map(|field| (field, sent[field].clone())).collect();
    let new = Record::new(sent["name"].text(), kind, &fastrand::u64(..).to_string(), body);
    state.write(place, |records| {
        let is_repeat = records.iter().any(|old| old.kind == new.kind && old.body == new.body);
        new.obstacle(records).or(is_repeat.then(|| "it already exists".into())).map_or(Ok(()), Err)?;
        records.push(new.clone());
        Ok(new.id)
    })
}

fn delete(state: &mut State, id: &str) -> Result<String, String> {
    let place = state.zones.iter().position(|zone| zone.records.iter().any(|record| record.id == id));
    state.write(place.ok_or("no object has that reference")?, |records| {
        records.retain(|record| record.id != id);
        Ok(id.into())
    })
}

pub(super) fn answer(state: &mut State, request: &Request) -> Answer {
    let object = &request.path[2];
    let Some(kind) = object.strip_prefix("record:").map(str::to_uppercase) else {
        let zones = state
            .zones
            .iter()
            .map(|zone| json!({"_ref": format!("zone_auth/{}:{}/default", zone.id, zone.name), "fqdn": zone.name}));
        return json_answer(200, &zones.collect());
    };
    let outcome = match request.method {
        Method::GET => {
            let name = request.query.get("name");
            let place = state.place_of_name(name.unwrap_or_else(|| &request.query["zone"])).unwrap();
            let records = if name.is_some() { state.zones[place].records.clone() } else { state.list(place) };
            let found = records.into_iter().filter(|one| one.kind == kind && name.is_none_or(|name| one.name == *name));
            let objects = found.map(|one| merged(one.body, &json!({"_ref": format!("{object}/{}", one.id)})));
            return json_answer(200, &objects.collect());
        }
        Method::POST => create(state, &kind, &serde_json::from_str(&request.body).unwrap()),
        _ => delete(state, &request.path[3]),
    };
    match outcome {
        Ok(id) => json_answer(if request.method == Method::POST { 201 } else { 200 }, &json!(format!("{object}/{id}"))),
        Err(cause) => json_answer(400, &json!({"code": "Client.Ibap.Data", "text": cause})),
    }
}
