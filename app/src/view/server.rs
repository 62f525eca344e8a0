//! Accepts connections on loopback: files for the page, and a session for each tab.

use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, Shutdown, TcpListener, TcpStream};
use std::sync::Arc;
use std::time::Duration;

use tungstenite::protocol::{Role, WebSocketConfig};
use tungstenite::{Message, WebSocket};

use super::request::{self, Refusal};
use super::session::{InitialSettings, Session};
use super::{assets, protocol};
use crate::error::{Error, Result};

/// Tried first, so that a bookmark and the page's saved look go on working.
const USUAL_PORT: u16 = 8734;
const MOST_CONNECTIONS: usize = 64;
const MOST_TABS: usize = 16;

/// The page may load and call nothing but its own server, and no other page may frame it.
const POLICY: &str =
    "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

pub(crate) struct Server {
    listener: TcpListener,
    pub url: String,
}

/// Gives out a limited number of permits, each held for as long as it lives.
#[derive(Clone, Default)]
struct Semaphore(Arc<()>);

impl Semaphore {
    fn try_acquire(&self, most: usize) -> Option<Arc<()>> {
        let permit = self.0.clone();
        (Arc::strong_count(&permit) <= most + 1).then_some(permit)
    }
}

impl Server {
    pub(crate) fn bind(port: Option<u16>) -> Result<Self> {
        let bind = |port| TcpListener::bind((Ipv4Addr::LOCALHOST, port));
        let listener = port.map_or_else(|| bind(USUAL_PORT).or_else(|_| bind(0)), bind);
        let bound = listener.and_then(|listener| {
            Ok(Self { url: format!("http://{}/", listener.local_addr()?), listener })
        });
        bound.map_err(|error| {
            Error::input(format!("--port {}: cannot listen there: {error}", port.unwrap_or(0)))
        })
    }

    /// Serves until the process ends.
    pub(crate) fn serve(&self, initial: &InitialSettings) -> ! {
        let (connections, tabs) = (Semaphore::default(), Semaphore::default());
        std::thread::scope(|scope| {
            loop {
                let Ok((stream, _)) = self.listener.accept() else {
                    // Most likely out of file handles, which closing connections will free.
                    std::thread::sleep(Duration::from_millis(100));
                    continue;
                };
                let Some(permit) = connections.try_acquire(MOST_CONNECTIONS) else { continue };
                let tabs = &tabs;
                // A connection that fails, or gets no thread, concerns only its own tab.
                let _ = std::thread::Builder::new().spawn_scoped(scope, move || {
                    let _ = answer(stream, initial, tabs);
                    drop(permit);
                });
            }
        })
    }
}

fn answer(mut stream: TcpStream, initial: &InitialSettings, tabs: &Semaphore) -> io::Result<()> {
    stream.set_nodelay(true)?;
    stream.set_write_timeout(Some(Duration::from_secs(30)))?;
    let request = match request::read(&mut stream)? {
        Ok(request) => request,
        Err(refusal) => return refuse(stream, refusal),
    };
    match (request.socket_key, assets::find(&request.path)) {
        (Some(key), _) if request.path == "/live" => match tabs.try_acquire(MOST_TABS) {
            Some(_permit) => serve_socket(stream, &key, initial),
            None => refuse(stream, ("503 Service Unavailable", "Too many tabs are open.")),
        },
        (_, Some((kind, body))) => respond(&mut stream, "200 OK", kind, body),
        _ => refuse(stream, ("404 Not Found", "There is no such page.")),
    }
}

fn respond(stream: &mut TcpStream, status: &str, kind: &str, body: &[u8]) -> io::Result<()> {
    let head = format!(
        "HTTP/1.1 {status}\r\nContent-Type: {kind}\r\nContent-Length: {}\r\n\
         Content-Security-Policy: {POLICY}\r\nX-Content-Type-Options: nosniff\r\n\
         Cross-Origin-Resource-Policy: same-origin\r\nCache-Control: no-cache\r\nConnection: close\r\n\r\n",
        body.len()
    );
    stream.write_all(&[head.as_bytes(), body].concat())
}

fn refuse(mut stream: TcpStream, (status, text): Refusal) -> io::Result<()> {
    respond(&mut stream, status, "text/plain; charset=utf-8", text.as_bytes())?;
    // Closing with bytes unread would reset the connection, and the refusal could be lost.
    stream.shutdown(Shutdown::Write)?;
    stream.set_read_timeout(Some(Duration::from_millis(200)))?;
    stream.read(&mut vec![0; 1 << 16]).map(drop)
}

fn serve_socket(mut stream: TcpStream, key: &str, initial: &InitialSettings) -> io::Result<()> {
    let accept = tungstenite::handshake::derive_accept_key(key.as_bytes());
    let head = "HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade";
    stream.write_all(format!("{head}\r\nSec-WebSocket-Accept: {accept}\r\n\r\n").as_bytes())?;
    // A hidden tab is silent for as long as it likes.
    stream.set_read_timeout(None)?;
    let largest = Some(protocol::LARGEST_REQUEST);
    let limits = WebSocketConfig::default().max_message_size(largest).max_frame_size(largest);
    let mut socket = WebSocket::from_raw_socket(stream, Role::Server, Some(limits));
    let mut session = Session::new(initial);
    loop {
        if let Message::Text(request) = socket.read().map_err(io::Error::other)? {
            socket.send(Message::binary(session.answer(&request))).map_err(io::Error::other)?;
        }
    }
}
