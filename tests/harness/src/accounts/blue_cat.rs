//! BlueCat's gateway: a record is listed with a relative name and a line of properties, and a session can end.

use axum::http::Method;
use serde_json::{Value, json};

use super::{Record, State, json_answer};
use crate::{
    Json,
    cloud::{Answer, Request},
};

/// Each collection's type, the field that a value is sent in, and the property that lists it.
const COLLECTIONS: [(&str, &str, &str, &str); 3] = [
    ("host_records", "A", "ip4_address", "addresses"),
    ("cname_records", "CNAME", "linked_record", "linkedRecordName"),
    ("text_records", "TXT", "txt", "txt"),
];

fn entity(record: &Record, zone: &str) -> Value {
    let name = record.name.strip_suffix(zone).unwrap().trim_end_matches('.');
    json!({"id": 1, "name": name, "properties": record.body})
}

/// The zones one level below a domain.
fn children(state: &State, domain: &str) -> Value {
    let zones = state.zones.iter().filter_map(|zone| {
        let (label, _) = zone.name.split_once('.').filter(|(_, parent)| *parent == domain)?;
        Some(json!({"id": 1, "name": label, "properties": format!("deployable=true|absoluteName={}|", zone.name)}))
    });
    zones.collect()
}

pub(super) fn answer(state: &mut State, request: &Request) -> Answer {
    let refusal = |status: u16, cause: &str| json_answer(status, &json!({"message": cause}));
    state.has_session |= request.path == ["rest_login"];
    let (Some(path), true) = (request.path.get(6..), state.has_session) else {
        let token = json!({"access_token": "BAMAuthToken: dummy"});
        return if state.has_session { json_answer(200, &token) } else { refusal(401, "not logged in") };
    };
    let pairs = path.chunks_exact(2).take_while(|pair| pair[0] == "zones");
    let mut labels: Vec<&str> = pairs.map(|pair| pair[1].as_str()).collect();
    labels.reverse();
    let (domain, rest) = (labels.join("."), &path[2 * labels.len()..]);
    let Some((_, kind, field, property)) = COLLECTIONS.into_iter().find(|(collection, ..)| rest[0] == *collection)
    else {
        return json_answer(200, &children(state, &domain));
    };
    let name = rest.get(1).map(|name| name.trim_start_matches('.'));
    let place = state.place_of_name(name.unwrap_or(&domain)).unwrap();
    let zone = state.zones[place].name.clone();
    let is_named = |record: &Record| record.kind == kind && Some(record.name.as_str()) == name;
    let (status, outcome) = match (&request.method, name) {
        (&Method::GET, None) => {
            let records = state.list(place).into_iter().filter(|record| record.kind == kind);
            return json_answer(200, &records.map(|record| entity(&record, &zone)).collect());
        }
        (&Method::GET, Some(_)) => {
            let found = state.zones[place].records.iter().find(|record| is_named(record));
            return found.map_or_else(|| refusal(404, "no such record"), |one| json_answer(200, &entity(one, &zone)));
        }
        (&Method::POST, _) => {
            let sent: Value = serde_json::from_str(&request.body).unwrap();
            let (name, ttl) = (sent["absolute_name"].text(), sent["ttl"].as_i64().map(|ttl| format!("ttl={ttl}|")));
            let properties =
                format!("{}absoluteName={name}|{property}={}|", ttl.unwrap_or_default(), sent[field].text());
            let new = Record::new(name, kind, &fastrand::u64(..).to_string(), properties.into());
            let create = |records: &mut Vec<Record>| {
                let is_repeat = records.iter().any(|old| (&old.name, &old.kind) == (&new.name, &new.kind));
                new.obstacle(records).or(is_repeat.then(|| "it is a duplicate".into())).map_or(Ok(()), Err)?;
                records.push(new);
                Ok(())
            };
            (201, state.write(place, create))
        }
        _ => {
            let delete = |records: &mut Vec<Record>| {
                records.extract_if(.., |record| is_named(record)).next().map(drop).ok_or("no such record".into())
            };
            (204, state.write(place, delete))
        }
    };
    outcome.map_or_else(|cause| refusal(500, &cause), |()| (status, String::new()))
}
