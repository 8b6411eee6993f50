//! A way to BIND that makes its zone transfers late, or cuts them short.
//!
//! A signed answer could not be replayed, so the server takes unsigned requests. It sends one record in each message.

use std::{
    io::{self, Read, Write},
    net::{TcpListener, TcpStream},
    sync::{Arc, Mutex},
    thread,
    time::{Duration, Instant},
};

use serde_json::{Value, json};

use crate::{dns::Server, node::HOST};

/// Without its id.
const TRANSFER_REQUEST: &[u8] = b"\0\0\0\x01\0\0\0\0\0\0\x07example\x03com\0\0\xfc\0\x01";
/// What the question of a transfer ends with.
const TRANSFER: &[u8] = b"\0\xfc\0\x01";

pub struct BindProxy {
    pub server: Server,
    /// The `provider` of a spec that writes through it.
    pub provider: Value,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    lag: Duration,
    /// How many transfers are yet to be cut, and after how many messages.
    cuts: (usize, usize),
    /// The zone as it was before each update.
    earlier: Vec<(Instant, Vec<Vec<u8>>)>,
}

impl BindProxy {
    pub fn start(records: &str) -> Self {
        let (server, listener) = (Server::bind_unsigned(records), TcpListener::bind((HOST, 0)).unwrap());
        let block = json!({"host": HOST, "port": listener.local_addr().unwrap().port(), "zones": ["example.com"]});
        let proxy = Self { server, provider: json!({"type": "RFC2136", "rfc2136": block}), state: Arc::default() };
        let state = proxy.state.clone();
        thread::spawn(move || listener.incoming().flatten().for_each(|client| drop(relay(client, &state))));
        proxy
    }

    pub fn set_lag(&self, milliseconds: u64) {
        self.state.lock().unwrap().lag = Duration::from_millis(milliseconds);
    }

    /// The next transfer ends after the SOA, the NS and so many more records.
    pub fn cut_next_transfer(&self, records: usize) {
        self.state.lock().unwrap().cuts = (1, records + 2);
    }

    pub fn has_cut(&self) -> bool {
        self.state.lock().unwrap().cuts.0 == 0
    }
}

fn read(stream: &mut TcpStream) -> io::Result<Vec<u8>> {
    let mut length = [0; 2];
    stream.read_exact(&mut length)?;
    let mut message = vec![0; u16::from_be_bytes(length).into()];
    stream.read_exact(&mut message).map(|()| message)
}

fn write(stream: &mut TcpStream, id: &[u8], rest: &[u8]) -> io::Result<()> {
    stream.write_all(&[&u16::try_from(rest.len() + 2).unwrap().to_be_bytes(), id, rest].concat())
}

/// A transfer ends with its SOA record again, whose last 20 bytes are its numbers.
fn transfer() -> io::Result<Vec<Vec<u8>>> {
    let mut server = TcpStream::connect((HOST, 53))?;
    write(&mut server, &[0, 0], TRANSFER_REQUEST)?;
    let mut messages = vec![read(&mut server)?, read(&mut server)?];
    while messages[0].last_chunk::<20>() != messages.last().unwrap().last_chunk() {
        messages.push(read(&mut server)?);
    }
    Ok(messages)
}

fn relay(mut client: TcpStream, state: &Mutex<State>) -> io::Result<()> {
    let (request, present) = (read(&mut client)?, transfer()?);
    let (id, mut state) = (&request[..2], state.lock().unwrap());
    if !request.ends_with(TRANSFER) {
        state.earlier.push((Instant::now(), present));
        let mut server = TcpStream::connect((HOST, 53))?;
        write(&mut server, id, &request[2..])?;
        return write(&mut client, id, &read(&mut server)?[2..]);
    }
    let kept = if state.cuts.0 > 0 { state.cuts.1 } else { usize::MAX };
    state.cuts.0 = state.cuts.0.saturating_sub(1);
    let shown = state.earlier.iter().find(|(at, _)| at.elapsed() < state.lag).map_or(&present, |(_, earlier)| earlier);
    shown.iter().take(kept).try_for_each(|message| write(&mut client, id, &message[2..]))
}
