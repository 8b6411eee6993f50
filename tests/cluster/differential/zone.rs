//! A zone in BIND or on moto, read as text that two copies can be compared by.

use harness::{
    chart::merged,
    dns::{Server, TSIG_SECRET},
    node::HOST,
    operand,
    process::shell,
    route53::Route53,
};
use serde_json::{Value, json};

/// One of the two copies of the zone.
pub enum Zone<'a> {
    Bind(Box<Server>, u16),
    Route53(&'a Route53, String),
}

impl Zone<'_> {
    pub fn spec(&self, source: &Value) -> Value {
        let spec = match self {
            Self::Bind(server, _) => operand::publishing(server, source),
            Self::Route53(emulator, id) => merged(emulator.publishing(source), &json!({"zones": [id]})),
        };
        merged(spec, &json!({"extraArgs": []}))
    }

    /// Each record's name, type, set identifier and the rest of it, less those that every zone starts with.
    pub fn records(&self) -> Vec<[String; 4]> {
        let mut records: Vec<[String; 4]> = match self {
            Self::Bind(_, port) => {
                let transfer = shell(&format!(
                    "dig +noall +answer +noidnout -y hmac-sha256:external-dns:{TSIG_SECRET} -p {port} @{HOST} example.com AXFR"
                ));
                let record = |words: Vec<&str>| {
                    [words[0].into(), words[3].into(), String::new(), format!("{} {}", words[1], words[4..].join(" "))]
                };
                transfer.lines().map(|line| record(line.split_whitespace().collect())).collect()
            }
            Self::Route53(emulator, id) => {
                let record = |xml: &str| {
                    let text = |tag: &str| {
                        xml.split(&format!("<{tag}>"))
                            .nth(1)
                            .and_then(|rest| rest.split('<').next())
                            .unwrap_or_default()
                            .to_owned()
                    };
                    let rest = xml.split("</Type>").nth(1).unwrap().split("</ResourceRecordSet>").next().unwrap();
                    [text("Name"), text("Type"), text("SetIdentifier"), rest.split_whitespace().collect()]
                };
                emulator.listing(id).split("<ResourceRecordSet>").skip(1).map(record).collect()
            }
        };
        records.iter_mut().for_each(|record| record[0] = record[0].trim_end_matches('.').to_lowercase());
        records.retain(|[name, kind, ..]| name != "example.com" || !["SOA", "NS"].contains(&kind.as_str()));
        records.sort();
        records
    }
}
