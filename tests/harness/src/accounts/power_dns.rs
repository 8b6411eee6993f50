//! A real PowerDNS. It judges every write, and the stand-in keeps a copy of its zones for listings that lag.

use std::{
    io::{Read, Write},
    net::TcpStream,
};

use axum::http::Method;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::{Record, State, Zone, json_answer};
use crate::{
    Json,
    cloud::{Answer, Request},
    dns,
    node::HOST,
    process::{Process, free_port},
    until,
};

pub(super) struct Server {
    pub dns_port: u16,
    api_port: u16,
    _running: (Process, TempDir),
}

impl Server {
    pub fn start() -> Self {
        let (dns_port, api_port) = (free_port(), free_port());
        let files = dns::configure_power_dns(dns_port, api_port);
        let process = Process::start("pdns_server", &[format!("--config-dir={}", files.path().display())], &[]);
        until("PowerDNS", || TcpStream::connect((HOST, api_port)).is_ok());
        Self { dns_port, api_port, _running: (process, files) }
    }
}

/// `path` follows that of the zones.
fn call(port: u16, method: &str, path: &str, body: &str) -> Answer {
    let (mut stream, mut answer) = (TcpStream::connect((HOST, port)).unwrap(), String::new());
    let head = format!(
        "{method} /api/v1/servers/localhost/zones{path} HTTP/1.0\r\nX-API-Key: test-key\r\nContent-Length: {}",
        body.len()
    );
    stream.write_all(format!("{head}\r\n\r\n{body}").as_bytes()).unwrap();
    stream.read_to_string(&mut answer).unwrap();
    (answer[9..12].parse().unwrap(), answer.split_once("\r\n\r\n").unwrap().1.into())
}

fn records(zone: &str) -> Vec<Record> {
    let sets = serde_json::from_str::<Value>(zone).unwrap()["rrsets"].take();
    sets.items().iter().map(|set| Record::new(set["name"].text(), set["type"].text(), "", set.clone())).collect()
}

pub(super) fn open(zone: &mut Zone, state: &State) {
    zone.id = format!("{}.", zone.name);
    let body = json!({"name": zone.id, "kind": "Native", "nameservers": ["ns.example.net."]});
    zone.records = records(&call(state.server.as_ref().unwrap().api_port, "POST", "", &body.to_string()).1);
}

pub(super) fn answer(state: &mut State, request: &Request) -> Answer {
    let (port, last) = (state.server.as_ref().unwrap().api_port, request.path.last().unwrap());
    if last == "zones" {
        return call(port, "GET", "", "");
    }
    let id = format!("{}.", last.trim_end_matches('.'));
    let (place, path) = (state.place(&id), format!("/{id}"));
    if request.method == Method::GET {
        let sets: Value = state.list(place).into_iter().map(|record| record.body).collect();
        return json_answer(200, &json!({"id": id, "name": id, "rrsets": sets}));
    }
    let patch = |own: &mut Vec<Record>| match call(port, "PATCH", &path, &request.body) {
        (204, _) => {
            *own = records(&call(port, "GET", &path, "").1);
            Ok(())
        }
        (_, error) => Err(error),
    };
    state.write(place, patch).map_or_else(|cause| json_answer(422, &json!({"error": cause})), |()| (204, String::new()))
}
