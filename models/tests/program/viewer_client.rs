//! Starts the viewer's server, and talks to it as its page does.

use std::io::{BufRead, BufReader};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};
use tungstenite::WebSocket;

pub struct Viewer {
    process: Child,
    pub address: String,
}

impl Viewer {
    pub fn start(flags: &str) -> Self {
        let mut process = Command::new(env!("CARGO_BIN_EXE_leastaction"))
            .args(format!("view --port 0 --json {flags}").split_whitespace())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let line = BufReader::new(process.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let url = serde_json::from_str::<Value>(&line).unwrap()["url"].take();
        let address =
            url.as_str().unwrap().trim_start_matches("http://").trim_end_matches('/').to_owned();
        Self { process, address }
    }

    pub fn tab(&self) -> Tab {
        let stream = TcpStream::connect(&self.address).unwrap();
        Tab(tungstenite::client(format!("ws://{}/live", self.address), stream).unwrap().0)
    }
}

impl Drop for Viewer {
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).unwrap();
    }
}

pub struct Tab(pub WebSocket<TcpStream>);

impl Tab {
    /// The header of the answer.
    pub fn ask(&mut self, actions: Value, advance: f64) -> Value {
        self.0
            .send(
                json!({ "actions": actions, "advance": advance, "density": 0 }).to_string().into(),
            )
            .unwrap();
        let bytes = self.0.read().unwrap().into_data();
        serde_json::from_slice(
            &bytes[4..][..u32::from_le_bytes(*bytes.first_chunk().unwrap()) as usize],
        )
        .unwrap()
    }
}
