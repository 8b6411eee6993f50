//! What a person sees and does in the console of Route 53, Cloudflare or PowerDNS.

use axum::http::Method;
use serde_json::{Value, json};

use super::{Account, Record, Service, power_dns};
use crate::{Json, cloud::Request, dns::Row};

impl Account {
    /// The first zone's records, less its NS and SOA.
    pub fn rows(&self) -> Vec<Row> {
        let rows = |Record { name, kind, body, .. }: &Record| {
            let (values, ttl) = match self.service {
                Service::Route53 => (body["ResourceRecords"].texts(), body["TTL"].text().parse().ok()),
                Service::PowerDns => {
                    let values = body["records"].items().iter().map(|one| one["content"].text().to_owned());
                    (values.collect(), body["ttl"].as_u64())
                }
                _ => (vec![body["content"].text().to_owned()], body["ttl"].as_u64()),
            };
            let row = |value| Row { name: name.clone(), kind: kind.clone(), value, ttl: ttl.unwrap_or_default() };
            values.into_iter().map(row).collect::<Vec<_>>()
        };
        let records = &self.state().zones[0].records;
        records.iter().filter(|record| !["NS", "SOA"].contains(&record.kind.as_str())).flat_map(rows).collect()
    }

    /// Makes records of one value each in the first zone.
    pub fn add(&self, rows: &[Row]) {
        if self.service == Service::PowerDns {
            let set = |Row { name, kind, value, ttl }: &Row| {
                let records = json!([{"content": value, "disabled": false}]);
                json!({"name": format!("{name}."), "type": kind, "ttl": ttl, "changetype": "REPLACE", "records": records})
            };
            return self.patch(&rows[0].name, &rows.iter().map(set).collect());
        }
        let record = |Row { name, kind, value, ttl }: &Row| {
            if self.service == Service::Route53 {
                let body = json!({"Name": format!("{name}."), "Type": kind, "TTL": ttl.to_string(), "ResourceRecords": [value]});
                Record::new(name, kind, "", body)
            } else {
                let content = value.trim_end_matches('.');
                let body =
                    json!({"name": name, "type": kind, "content": content, "ttl": ttl, "proxied": false, "tags": []});
                Record::new(name, kind, &fastrand::u64(..).to_string(), body)
            }
        };
        self.state().zones[0].records.extend(rows.iter().map(record));
    }

    /// Deletes a record of PowerDNS.
    pub fn delete(&self, name: &str, kind: &str) {
        self.patch(name, &json!([{"name": format!("{name}."), "type": kind, "changetype": "DELETE"}]));
    }

    /// Changes the zone of PowerDNS that holds `name`.
    fn patch(&self, name: &str, sets: &Value) {
        let state = &mut *self.state();
        let zone = state.zones.iter().find(|zone| name.ends_with(&zone.name)).unwrap().id.clone();
        let body = json!({"rrsets": sets}).to_string();
        let request = Request { method: Method::PATCH, path: vec![zone], query: [].into(), body };
        assert_eq!(power_dns::answer(state, &request).0, 204);
    }
}
