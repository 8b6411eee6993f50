//! A way to Route 53's emulator that can be made slow, failing or rate-limited.

use std::{
    io::{self, Read, Write},
    net::{TcpListener, TcpStream},
    sync::{
        Arc, Mutex,
        atomic::{AtomicUsize, Ordering},
    },
    thread,
};

use crate::node::HOST;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Flow {
    Open,
    /// A write waits until the flow is another, and then lands, even if its sender has gone.
    WritesStall,
    WritesThrottled,
    AllDenied,
}

pub struct Valve {
    pub url: String,
    shared: Arc<(Mutex<Flow>, AtomicUsize)>,
}

impl Valve {
    pub fn before(url: &str) -> Self {
        let (listener, upstream) =
            (TcpListener::bind((HOST, 0)).unwrap(), url.trim_start_matches("http://").to_owned());
        let shared = Arc::new((Mutex::new(Flow::Open), AtomicUsize::new(0)));
        let valve = Self { url: format!("http://{}", listener.local_addr().unwrap()), shared: shared.clone() };
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let (upstream, shared) = (upstream.clone(), shared.clone());
                thread::spawn(move || relay(client, &upstream, &shared));
            }
        });
        valve
    }

    pub fn set(&self, flow: Flow) {
        *self.shared.0.lock().unwrap() = flow;
    }

    /// How many writes have reached it.
    pub fn writes(&self) -> usize {
        self.shared.1.load(Ordering::SeqCst)
    }
}

fn relay(mut client: TcpStream, upstream: &str, (flow, writes): &(Mutex<Flow>, AtomicUsize)) -> io::Result<()> {
    let mut server = TcpStream::connect(upstream)?;
    let (mut answers, mut back) = (server.try_clone()?, client.try_clone()?);
    thread::spawn(move || io::copy(&mut answers, &mut back).and_then(|_| back.shutdown(std::net::Shutdown::Both)));
    let mut buffer = vec![0; 1 << 16];
    loop {
        let length = client.read(&mut buffer)?;
        if length == 0 {
            return Ok(());
        }
        let is_write = buffer.starts_with(b"POST ");
        writes.fetch_add(is_write.into(), Ordering::SeqCst);
        while is_write && *flow.lock().unwrap() == Flow::WritesStall {
            crate::pause(50);
        }
        let code = match *flow.lock().unwrap() {
            Flow::AllDenied => "AccessDenied",
            Flow::WritesThrottled if is_write => "Throttling",
            _ => "",
        };
        if !code.is_empty() {
            let body =
                format!("<ErrorResponse><Error><Code>{code}</Code><Message>no</Message></Error></ErrorResponse>");
            let head = format!("HTTP/1.1 400 Bad Request\r\nConnection: close\r\nContent-Length: {}", body.len());
            write!(client, "{head}\r\n\r\n{body}")?;
            return io::copy(&mut client, &mut io::sink()).map(drop);
        }
        server.write_all(&buffer[..length])?;
    }
}
