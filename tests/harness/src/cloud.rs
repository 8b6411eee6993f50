//! An HTTPS server for stand-ins of providers' APIs. It grants tokens, and remembers what it was sent.
//!
//! It is also a proxy that leads only to itself, for the SDKs whose endpoint cannot be named.

use std::{
    collections::HashMap,
    io,
    net::SocketAddr,
    sync::{Arc, LazyLock, Mutex},
};

use axum::{
    Router,
    http::{HeaderMap, Method, StatusCode, Uri, header},
    serve::Listener,
};
use rustls::pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject};
use serde_json::json;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::{TcpListener, TcpStream},
    task::JoinHandle,
};
use tokio_rustls::{TlsAcceptor, server::TlsStream};

use crate::{RUNTIME, node::HOST, process::shell};

const PROXIED_HOSTS: &str =
    "DNS:api.cloudflare.com,DNS:dns.googleapis.com,DNS:login.microsoftonline.com,DNS:management.azure.com";
pub const AZURE_TENANT: &str = "the-tenant";

/// A self-signed certificate and its key, as PEM.
pub static IDENTITY: LazyLock<(String, String)> = LazyLock::new(|| {
    let both = shell(&format!(
        "openssl req -x509 -newkey rsa:2048 -nodes -keyout - -subj /CN=cloud -addext subjectAltName=IP:{HOST},{PROXIED_HOSTS}"
    ));
    let (key, certificate) = both.split_at(both.find("-----BEGIN CERTIFICATE").unwrap());
    (certificate.into(), key.into())
});

pub struct Request {
    pub method: Method,
    /// Its parts between slashes.
    pub path: Vec<String>,
    pub query: HashMap<String, String>,
    pub body: String,
}

/// A status, and JSON or XML.
pub type Answer = (u16, String);

pub struct Cloud {
    pub port: u16,
    requests: Arc<Mutex<Vec<String>>>,
    server: JoinHandle<()>,
}

impl Cloud {
    /// It refuses all but the requests for tokens.
    pub fn start() -> Self {
        Self::serving(|_| (403, "{}".into()))
    }

    pub fn serving(api: impl Fn(&Request) -> Answer + Clone + Send + Sync + 'static) -> Self {
        let chain = vec![CertificateDer::from_pem_slice(IDENTITY.0.as_bytes()).unwrap()];
        #[allow(deprecated, reason = "ring is the only provider in this workspace")]
        let tls = rustls::ServerConfig::builder_with_provider(rustls::crypto::ring::default_provider().into());
        let tls = tls.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
        let tls = tls.with_single_cert(chain, PrivateKeyDer::from_pem_slice(IDENTITY.1.as_bytes()).unwrap()).unwrap();
        let tcp = RUNTIME.block_on(TcpListener::bind((HOST, 0))).unwrap();
        let port = tcp.local_addr().unwrap().port();

        let requests = Arc::<Mutex<Vec<String>>>::default();
        let log = requests.clone();
        let routes = Router::new().fallback(async move |method: Method, uri: Uri, headers: HeaderMap, body: String| {
            log.lock().unwrap().push(format!("{uri} {headers:?} {body}"));
            let decode = |text: &str| form_urlencoded::parse(text.as_bytes()).into_owned().collect::<Vec<_>>();
            let path = uri.path().split('/').flat_map(decode).map(|(part, _)| part).collect();
            let request =
                Request { method, path, query: decode(uri.query().unwrap_or_default()).into_iter().collect(), body };
            let (status, body) = sign_in(uri.path()).map_or_else(|| api(&request), |body| (200, body.to_string()));
            let media_type = if body.starts_with('<') { "text/xml" } else { "application/json" };
            // BlueCat's provider panics without a cookie.
            let headers = [(header::CONTENT_TYPE, media_type), (header::SET_COOKIE, "session=dummy")];
            (StatusCode::from_u16(status).unwrap(), headers, body)
        });
        let listener = Tunnels { tcp, tls: Arc::new(tls).into() };
        let server = RUNTIME.spawn(async { axum::serve(listener, routes).await.unwrap() });
        Self { port, requests, server }
    }

    /// Each is the path, the headers and the body.
    pub fn requests(&self) -> Vec<String> {
        self.requests.lock().unwrap().clone()
    }
}

impl Drop for Cloud {
    fn drop(&mut self) {
        self.server.abort();
    }
}

fn sign_in(path: &str) -> Option<serde_json::Value> {
    let authority = format!("https://login.microsoftonline.com/{AZURE_TENANT}");
    Some(match path.rsplit('/').next() {
        Some("instance") => {
            json!({"tenant_discovery_endpoint": format!("{authority}/v2.0/.well-known/openid-configuration")})
        }
        Some("openid-configuration") => json!({
            "issuer": format!("{authority}/v2.0"),
            "authorization_endpoint": format!("{authority}/oauth2/v2.0/authorize"),
            "token_endpoint": format!("{authority}/oauth2/v2.0/token"),
        }),
        Some("token") => json!({"access_token": "granted-token", "token_type": "Bearer", "expires_in": 3600}),
        _ => return None,
    })
}

/// Accepts TLS, directly or after a CONNECT.
struct Tunnels {
    tcp: TcpListener,
    tls: TlsAcceptor,
}

impl Tunnels {
    async fn try_accept(&self) -> io::Result<(TlsStream<TcpStream>, SocketAddr)> {
        let (mut stream, peer) = self.tcp.accept().await?;
        let mut first = [0];
        stream.peek(&mut first).await?;
        if first == *b"C" {
            let mut head = Vec::new();
            while !head.ends_with(b"\r\n\r\n") {
                head.push(stream.read_u8().await?);
            }
            stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await?;
        }
        Ok((self.tls.accept(stream).await?, peer))
    }
}

impl Listener for Tunnels {
    type Io = TlsStream<TcpStream>;
    type Addr = SocketAddr;

    async fn accept(&mut self) -> (Self::Io, Self::Addr) {
        loop {
            match self.try_accept().await {
                Ok(connection) => return connection,
                Err(error) => eprintln!("the stand-in cloud dropped a connection: {error}"),
            }
        }
    }

    fn local_addr(&self) -> io::Result<Self::Addr> {
        self.tcp.local_addr()
    }
}
