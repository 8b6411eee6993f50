//! Route 53: a batch is atomic, a deletion must match exactly, and the sets of a name must fit together.

use axum::http::Method;
use roxmltree::{Document, Node};
use serde_json::{Value, json};

use super::{Record, State, Zone};
use crate::{
    Json,
    cloud::{Answer, Request},
};

/// Each set of one name and type has the same one of these. All but the first two must differ in value.
const POLICIES: [&str; 5] = ["Weight", "MultiValueAnswer", "Region", "Failover", "GeoLocation"];

pub(super) fn open(zone: &mut Zone) {
    zone.id = format!("Z{}", &zone.id[30..]);
    let servers = json!({"Name": format!("{}.", zone.name), "Type": "NS", "TTL": "172800", "ResourceRecords": ["ns.example.net."]});
    zone.records.push(Record::new(&zone.name, "NS", "", servers));
}

fn from_xml(node: Node<'_, '_>) -> Value {
    let children = node.children().filter(Node::is_element);
    if node.has_tag_name("ResourceRecords") {
        let values = node.descendants().filter(|node| node.has_tag_name("Value")).filter_map(|node| node.text());
        json!(crate::dns::sorted(values.map(String::from).collect()))
    } else if node.first_element_child().is_some() {
        children.map(|child| (child.tag_name().name().to_owned(), from_xml(child))).collect()
    } else {
        json!(node.text())
    }
}

fn to_xml(value: &Value) -> String {
    match value {
        Value::Array(values) => {
            values.iter().map(|value| to_xml(&json!({"ResourceRecord": {"Value": value}}))).collect()
        }
        Value::Object(fields) => {
            fields.iter().flat_map(|(tag, value)| [format!("<{tag}>"), to_xml(value), format!("</{tag}>")]).collect()
        }
        text => text.text().replace('&', "&amp;").replace('<', "&lt;"),
    }
}

fn change(records: &mut Vec<Record>, action: &str, mut body: Value) -> Result<(), String> {
    for field in ["/Name", "/AliasTarget/DNSName"] {
        body.pointer_mut(field)
            .into_iter()
            .for_each(|name| *name = format!("{}.", name.text().trim_end_matches('.')).into());
    }
    let new = Record::new(body["Name"].text(), body["Type"].text(), body["SetIdentifier"].text(), body.clone());
    let old = records.extract_if(.., |old| old.has_key_of(&new)).next();
    let policy = |record: &Record| POLICIES.iter().position(|policy| !record.body[policy].is_null());
    let clashes = |other: &Record| {
        let is_same_choice = |policy: &&str| !body[policy].is_null() && body[policy] == other.body[policy];
        (&other.name, &other.kind) == (&new.name, &new.kind)
            && (policy(other) != policy(&new) || POLICIES[2..].iter().any(is_same_choice))
    };
    let is_bad_text = |text: &Value| {
        !text.text().starts_with('"') || text.text().split("\" \"").any(|string| string.trim_matches('"').len() > 255)
    };
    match action {
        "DELETE" if old.as_ref() == Some(&new) => return Ok(()),
        "DELETE" => return Err(format!("{} was not found with those values", new.name)),
        "CREATE" if old.is_some() => return Err(format!("{} already exists", new.name)),
        _ if records.iter().any(clashes) => return Err(format!("{} conflicts with another set", new.name)),
        _ if new.kind == "TXT" && body["ResourceRecords"].items().iter().any(is_bad_text) => {
            return Err("a text is not well quoted".into());
        }
        _ => new.obstacle(records).map_or(Ok(()), |rule| Err(format!("{}: {rule}", new.name)))?,
    }
    records.push(new);
    Ok(())
}

pub(super) fn answer(state: &mut State, request: &Request) -> Answer {
    let page = |response: &str, list: &str, items: String| {
        (200, format!("<{response}><{list}>{items}</{list}><IsTruncated>false</IsTruncated></{response}>"))
    };
    let Some(id) = request.path.get(2) else {
        let zone = |zone: &Zone| {
            let config = json!({"PrivateZone": zone.is_private.to_string()});
            to_xml(
                &json!({"HostedZone": {"Id": format!("/hostedzone/{}", zone.id), "Name": format!("{}.", zone.name), "Config": config}}),
            )
        };
        return page("ListHostedZonesResponse", "HostedZones", state.zones.iter().map(zone).collect());
    };
    let place = state.place(id);
    if request.method == Method::GET {
        let sets = state.list(place).into_iter().map(|record| to_xml(&json!({"ResourceRecordSet": record.body})));
        return page("ListResourceRecordSetsResponse", "ResourceRecordSets", sets.collect());
    }
    let batch = Document::parse(&request.body).unwrap();
    let mut changes = batch.descendants().filter(|node| node.has_tag_name("Change")).map(from_xml);
    let apply = |records: &mut Vec<Record>| {
        changes.try_for_each(|one| change(records, one["Action"].text(), one["ResourceRecordSet"].clone()))
    };
    match state.write(place, apply) {
        Ok(()) => (
            200,
            to_xml(
                &json!({"ChangeResourceRecordSetsResponse": {"ChangeInfo": {"Id": "/change/C", "Status": "PENDING"}}}),
            ),
        ),
        Err(cause) => {
            (400, to_xml(&json!({"ErrorResponse": {"Error": {"Code": "InvalidChangeBatch", "Message": cause}}})))
        }
    }
}
