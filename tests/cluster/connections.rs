//! The webhook's server, with clients that are wrong, idle or slow.

use std::{
    io::{BufRead, BufReader, ErrorKind, Read, Write},
    net::TcpStream,
    sync::Arc,
    time::Duration,
};

use base64::{Engine, prelude::BASE64_STANDARD};
use harness::{
    Json, api, assert_contains,
    operator::{Operator, WEBHOOK_PORT},
    resources::{self, create},
};
use rustls::{
    ClientConfig, ClientConnection, RootCertStore, StreamOwned,
    pki_types::{CertificateDer, pem::PemObject},
};
use serde_json::{Value, json};

tests![
    a_bad_request_gets_its_cause,
    an_undecodable_object_gets_a_verdict,
    a_thousand_stalled_handshakes_harm_no_other,
    a_thousand_idle_or_slow_clients_harm_no_other,
];

struct Client(BufReader<StreamOwned<ClientConnection, TcpStream>>);

fn connect() -> TcpStream {
    let stream = TcpStream::connect(("127.0.0.1", *WEBHOOK_PORT)).unwrap();
    stream.set_nodelay(true).unwrap();
    stream.set_read_timeout(Some(Duration::from_mins(1))).unwrap();
    stream
}

fn trusting_the_operator() -> Arc<ClientConfig> {
    let secret = api::get(&api::own("secrets", "external-dns-operator-ca")).unwrap();
    let pem = BASE64_STANDARD.decode(secret["data"]["ca.crt"].text()).unwrap();
    let mut roots = RootCertStore::empty();
    roots.add(CertificateDer::from_pem_slice(&pem).unwrap()).unwrap();
    #[allow(deprecated, reason = "the operator uses ring too")]
    let mut provider = rustls::crypto::ring::default_provider();
    provider.kx_groups = vec![rustls::crypto::ring::kx_group::X25519];
    let builder = ClientConfig::builder_with_provider(provider.into()).with_safe_default_protocol_versions().unwrap();
    builder.with_root_certificates(roots).with_no_client_auth().into()
}

impl Client {
    fn new(tls: &Arc<ClientConfig>) -> Self {
        let session = ClientConnection::new(tls.clone(), "127.0.0.1".try_into().unwrap()).unwrap();
        Self(BufReader::new(StreamOwned::new(session, connect())))
    }

    /// Announces `length` bytes, and sends `body`.
    fn send(&mut self, length: usize, body: &str) -> &mut Self {
        let path = "/validate-externaldns-olm-openshift-io-v1beta1-externaldns";
        let request = format!("POST {path} HTTP/1.1\r\nHost: webhook\r\nContent-Length: {length}\r\n\r\n{body}");
        self.0.get_mut().write_all(request.as_bytes()).unwrap();
        self
    }

    /// The status code, a space, and the body.
    fn answer(&mut self) -> String {
        let head: Vec<String> = (&mut self.0).lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
        let length = head.iter().find_map(|line| line.strip_prefix("content-length: ")).unwrap();
        let mut answer = format!("{} ", head[0].split(' ').nth(1).unwrap());
        (&mut self.0).take(length.parse().unwrap()).read_to_string(&mut answer).unwrap();
        answer
    }

    fn review(&mut self, object: &Value, stored: &Value) -> String {
        let kind = json!({"group": "externaldns.olm.openshift.io", "kind": "ExternalDNS"});
        let operation = if stored.is_null() { "CREATE" } else { "UPDATE" };
        let request = json!({"uid": "1", "kind": kind, "operation": operation, "object": object, "oldObject": stored});
        let body = json!({"request": request}).to_string();
        self.send(body.len(), &body).answer()
    }
}

const ALLOWED: &str = r#""allowed":true"#;

fn a_bad_request_gets_its_cause() {
    let operator = Operator::start();
    let answer = |length| Client::new(&trusting_the_operator()).send(length, "{").answer();
    assert_eq!(
        answer(1),
        "400 the body is not an AdmissionReview request: EOF while parsing an object at line 1 column 1"
    );
    assert_eq!(answer(8_000_000), "413 the body is over the limit of 7340032 bytes");
    assert_eq!(operator.metric("admission_rejected_requests_total"), 2);
}

/// The API server stores such an object only under another CRD.
fn an_undecodable_object_gets_a_verdict() {
    let _operator = Operator::start();
    let mut client = Client::new(&trusting_the_operator());
    let resource = |changes: Value| resources::resource("odd", &changes);
    let broken = resource(json!({"zones": "Z1", "registry": {"ownerID": "blue"}}));
    assert_contains(&client.review(&broken, &Value::Null), r#"spec.zones: invalid type: string \"Z1\""#);
    assert_contains(&client.review(&Value::Null, &Value::Null), "spec: is required");
    assert_contains(&client.review(&broken, &broken), ALLOWED);
    assert_contains(&client.review(&resource(json!({"registry": {"ownerID": "blue"}})), &broken), ALLOWED);
    assert_contains(&client.review(&resource(json!({})), &broken), "spec.registry.ownerID: this change orphans");
}

fn a_thousand_stalled_handshakes_harm_no_other() {
    let _operator = Operator::start();
    let mut idle: Vec<TcpStream> = (0..1000).map(|_| connect()).collect();
    // The start of a TLS record, and then nothing.
    idle.iter_mut().step_by(2).for_each(|stream| stream.write_all(&[22, 3, 1, 2, 0]).unwrap());
    create("among-idlers", &json!({}));
    for stream in &mut idle {
        let outcome = stream.read_to_end(&mut Vec::new()).map_err(|error| error.kind());
        assert!(matches!(outcome, Ok(_) | Err(ErrorKind::ConnectionReset)), "the server left it open: {outcome:?}");
    }
    create("afterwards", &json!({}));
}

fn a_thousand_idle_or_slow_clients_harm_no_other() {
    let _operator = Operator::start();
    let (tls, sample) = (trusting_the_operator(), resources::resource("sample", &json!({})));
    let admitted = |client: &mut Client| assert_contains(&client.review(&sample, &Value::Null), ALLOWED);
    let connected = |_| {
        let mut client = Client::new(&tls);
        admitted(&mut client);
        client
    };
    // One after another on a busy machine, the first would reach the server's idle timeout before the last has connected.
    let mut clients: Vec<Client> = std::thread::scope(|scope| {
        let groups = [(); 20].map(|()| scope.spawn(|| (0..50).map(connected).collect::<Vec<_>>()));
        groups.into_iter().flat_map(|group| group.join().unwrap()).collect()
    });

    let (slow, idle) = clients.split_at_mut(500);
    for (client, length) in slow.iter_mut().zip([1000, 1_000_000].into_iter().cycle()) {
        client.send(length, "{");
    }
    create("among-dawdlers", &json!({}));
    for client in slow {
        assert_eq!(client.answer(), "408 the body did not arrive within 5s");
    }
    idle.iter_mut().for_each(admitted);
}
