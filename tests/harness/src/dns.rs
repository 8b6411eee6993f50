//! Real DNS servers on the node's host, each with the zone example.com.

use std::{
    net::{Ipv4Addr, UdpSocket},
    path::Path,
    time::Duration,
};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{
    api,
    node::HOST,
    process::{Process, attempt, shell},
    until,
};

pub const TSIG_SECRET: &str = "dGhlLWtleS1vZi10aGUtdGVzdC1zZXJ2ZXItMDAwMQ==";
/// BIND has this too. It starts with a record for 192.0.2.200.
pub const REVERSE_ZONE: &str = "2.0.192.in-addr.arpa";
const PORT: u16 = 53;
const TRUNCATED: u8 = 2;
const ANYONE: &str = "any";
const KEY_HOLDERS: &str = "key external-dns";

pub struct Server {
    pub process: Process,
    /// The `provider` of a spec that writes to it.
    pub provider: Value,
    files: TempDir,
}

impl Server {
    pub fn bind() -> Self {
        Self::bind_holding("")
    }

    /// `records` are lines of a zone file.
    pub fn bind_holding(records: &str) -> Self {
        Self::start_bind(records, KEY_HOLDERS, PORT)
    }

    /// It accepts updates, but no zone transfer until `allow_transfers`.
    pub fn bind_refusing_transfers(records: &str) -> Self {
        Self::start_bind(records, "none", PORT)
    }

    /// One of several. This module's functions ask only the one on port 53.
    pub fn bind_on(port: u16) -> Self {
        Self::bind_on_holding(port, "")
    }

    pub fn bind_on_holding(port: u16, records: &str) -> Self {
        Self::start_bind(records, KEY_HOLDERS, port)
    }

    /// It needs no key, and sends one record in each message of a transfer.
    pub fn bind_unsigned(records: &str) -> Self {
        Self::start_bind(records, ANYONE, PORT)
    }

    /// How often BIND has been asked for the whole zone.
    pub fn listings(&self) -> usize {
        self.process.log().matches("AXFR started").count()
    }

    /// Restarts BIND, which keeps its records.
    pub fn allow_transfers(&mut self) {
        configure_bind(self.files.path(), KEY_HOLDERS, PORT);
        self.process.restart();
        await_server(PORT);
    }

    /// Restarts BIND, which then knows only this secret. `records` cannot read it afterwards.
    pub fn rotate_key(&mut self, secret: &str) {
        let config = self.files.path().join("named.conf");
        std::fs::write(&config, crate::read(&config).replace(TSIG_SECRET, secret)).unwrap();
        self.process.restart();
        await_server(PORT);
    }

    fn start_bind(records: &str, transfers: &str, port: u16) -> Self {
        let files = tempfile::tempdir().unwrap();
        let dir = files.path().display();
        let zone = format!("$TTL 60\n@ SOA ns hostmaster 1 60 60 60 60\n@ NS ns\nns A {HOST}\n{records}\n");
        std::fs::write(files.path().join("zone"), zone).unwrap();
        let reverse =
            "$TTL 60\n@ SOA ns.example.com. hostmaster 1 60 60 60 60\n@ NS ns.example.com.\n200 PTR old.example.com.\n";
        std::fs::write(files.path().join("reverse"), reverse).unwrap();
        configure_bind(files.path(), transfers, port);
        Self::set_tsig_secret(TSIG_SECRET);
        let tsig = json!({"keyName": "external-dns", "secret": {"name": "tsig"}});
        let mut provider =
            json!({"type": "RFC2136", "rfc2136": {"host": HOST, "zones": ["example.com"], "tsig": tsig}});
        if port != PORT {
            provider["rfc2136"]["port"] = port.into();
        }
        Self::started(Process::start("named", &["-g", "-c", &format!("{dir}/named.conf")], &[]), provider, files, port)
    }

    /// With the newline that `echo` adds.
    pub fn set_tsig_secret(secret: &str) {
        api::secret("tsig", &json!({"tsigSecret": format!("{secret}\n")}));
    }

    pub fn restore_tsig_secret() {
        Self::set_tsig_secret(TSIG_SECRET);
    }

    pub fn power_dns() -> Self {
        let files = configure_power_dns(PORT, 8081);
        let dir = files.path().display();
        shell(&format!("pdnsutil --config-dir={dir} create-zone example.com ns.example.com"));
        api::secret("powerdns", &json!({"apiKey": "test-key\n"}));
        let block = json!({"server": format!("http://{HOST}:8081"), "credentials": {"name": "powerdns"}});
        let process = Process::start("pdns_server", &[format!("--config-dir={dir}")], &[]);
        Self::started(process, json!({"type": "PowerDNS", "powerDNS": block}), files, PORT)
    }

    fn started(process: Process, provider: Value, files: TempDir, port: u16) -> Self {
        await_server(port);
        Self { process, provider, files }
    }

    /// The lines of BIND's log that record a deletion concerning this label.
    pub fn deletions(&self, label: &str) -> Vec<String> {
        let name = format!("{label}.example.com");
        self.process
            .log()
            .lines()
            .filter(|line| line.contains("deleting") && line.contains(&name))
            .map(str::to_owned)
            .collect()
    }
}

/// A folder with its configuration and an empty database.
pub(crate) fn configure_power_dns(port: u16, api_port: u16) -> TempDir {
    let files = tempfile::tempdir().unwrap();
    let dir = files.path().display();
    let schema = crate::read("/usr/share/pdns-backend-sqlite3/schema/schema.sqlite3.sql");
    attempt("sqlite3", &[&format!("{dir}/zones.db")], schema).ok();
    let config = format!(
        "launch=gsqlite3\ngsqlite3-database={dir}/zones.db\nsocket-dir={dir}\nlocal-address={HOST}\nlocal-port={port}\n\
         security-poll-suffix=\ncache-ttl=0\nquery-cache-ttl=0\nnegquery-cache-ttl=0\napi=yes\napi-key=test-key\n\
         webserver-address={HOST}\nwebserver-port={api_port}\nwebserver-allow-from=10.244.0.0/24\n"
    );
    std::fs::write(files.path().join("pdns.conf"), config).unwrap();
    files
}

fn configure_bind(folder: &Path, transfers: &str, port: u16) {
    let dir = folder.display();
    let (updates, format) = if transfers == ANYONE { (ANYONE, "one-answer") } else { (KEY_HOLDERS, "many-answers") };
    let config = format!(
        r#"options {{ directory "{dir}"; listen-on port {port} {{ {HOST}; }}; listen-on-v6 {{ none; }}; recursion no; notify no;
                      dnssec-validation no; pid-file none; transfer-format {format}; }};
           controls {{ }};
           key "external-dns" {{ algorithm hmac-sha256; secret "{TSIG_SECRET}"; }};
           zone "example.com" {{ type primary; file "zone";
                                 allow-transfer {{ {transfers}; }}; allow-update {{ {updates}; }}; }};
           zone "{REVERSE_ZONE}" {{ type primary; file "reverse";
                                    allow-transfer {{ {transfers}; }}; allow-update {{ {updates}; }}; }};"#
    );
    std::fs::write(folder.join("named.conf"), config).unwrap();
}

fn await_server(port: u16) {
    until("the DNS server", || !query_on(port, "example.com", "SOA").is_empty());
}

/// One value of a record. Its name has no final dot.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Row {
    pub name: String,
    pub kind: String,
    pub value: String,
    pub ttl: u64,
}

/// BIND's records, less those that every zone starts with.
pub fn transfer() -> Vec<Row> {
    let transfer =
        shell(&format!("dig +noall +answer -y hmac-sha256:external-dns:{TSIG_SECRET} @{HOST} example.com AXFR"));
    crate::assert_contains(&transfer, "SOA");
    let row = |line: &str| match line.split_whitespace().collect::<Vec<_>>()[..] {
        [name, ttl, "IN", kind, ref data @ ..] if !["SOA", "NS"].contains(&kind) && name != "ns.example.com." => {
            let name = name.trim_end_matches('.').into();
            Some(Row { name, kind: kind.into(), value: data.join(" "), ttl: ttl.parse().unwrap() })
        }
        _ => None,
    };
    transfer.lines().filter_map(row).collect()
}

/// The same as sorted lines of `LABEL TYPE DATA`.
pub fn records() -> Vec<String> {
    let line = |Row { name, kind, value, .. }| {
        format!("{} {kind} {value}", format!("{name}.").trim_end_matches(".example.com."))
    };
    sorted(transfer().into_iter().map(line).collect())
}

pub fn sorted(mut records: Vec<String>) -> Vec<String> {
    records.sort();
    records
}

/// BIND's zone starts at 1, and every change adds one.
pub fn serial() -> u32 {
    serial_on(PORT)
}

pub fn serial_on(port: u16) -> u32 {
    query_on(port, "example.com", "SOA").split_whitespace().nth(2).unwrap().parse().unwrap()
}

pub fn query(name: &str, kind: &str) -> String {
    query_on(PORT, name, kind)
}

/// What `dig +short` prints for a plain answer of addresses or none. Tests poll for those, and dig is slow to start.
pub fn plain_addresses(port: u16, name: &str) -> Option<String> {
    let mut question = vec![0, 1, 1, 0, 0, 1, 0, 0, 0, 0, 0, 0];
    for label in name.trim_end_matches('.').split('.') {
        question.push(u8::try_from(label.len()).ok()?);
        question.extend(label.bytes());
    }
    question.extend([0, 0, 1, 0, 1]);
    let (socket, mut buffer) = (UdpSocket::bind((HOST, 0)).ok()?, [0; 512]);
    socket.set_read_timeout(Some(Duration::from_secs(1))).ok()?;
    socket.connect((HOST, port)).and_then(|()| socket.send(&question)).ok()?;
    let length = socket.recv(&mut buffer).ok()?;
    let address = |answer: &[u8]| match answer {
        [0xc0, 12, 0, 1, 0, 1, _, _, _, _, 0, 4, octets @ ..] => {
            Some(Ipv4Addr::from(*octets.first_chunk::<4>()?).to_string())
        }
        _ => None,
    };
    // The header has the flags and the count of answers.
    let answers = buffer.get(question.len()..length)?.chunks(16).take(buffer[7].into());
    let addresses: Vec<String> = answers.map(address).collect::<Option<_>>()?;
    (buffer[2] & TRUNCATED == 0).then(|| addresses.join("\n"))
}

pub fn query_on(port: u16, name: &str, kind: &str) -> String {
    if kind == "A"
        && let Some(address) = plain_addresses(port, name)
    {
        return address;
    }
    let answer = attempt(
        "dig",
        &["+short", "+time=1", "+tries=1", "-p", &port.to_string(), &format!("@{HOST}"), name, kind],
        "",
    );
    if answer.code == 0 { answer.stdout.trim().to_owned() } else { String::new() }
}

/// Waits until LABEL.example.com has this address, or for "" none.
#[track_caller]
pub fn await_address(label: &str, address: &str) {
    crate::until_equal(|| query(&format!("{label}.example.com"), "A"), &address);
}

/// Changes BIND's zone by hand, with commands of nsupdate.
pub fn update_zone(commands: &str) {
    let key = format!("hmac-sha256:external-dns:{TSIG_SECRET}");
    attempt("nsupdate", &["-y", &key], format!("server {HOST}\nzone example.com\n{commands}\nsend\n")).ok();
}
