//! The head of an HTTP request, and whether it comes from our own page.

use std::io::{self, Read};
use std::net::TcpStream;
use std::time::{Duration, Instant};

/// Cookies that other programs set for localhost come along, so this is not tight.
const LARGEST_HEAD: usize = 32 << 10;
const TIMEOUT: Duration = Duration::from_secs(5);

/// The status line and the text of a refusal.
pub(super) type Refusal = (&'static str, &'static str);

pub(super) struct HttpRequest {
    /// Without its query.
    pub path: String,
    /// The key of a request for a WebSocket.
    pub socket_key: Option<String>,
}

/// Reads and checks a request. It is an error if the peer leaves or dawdles.
pub(super) fn read(stream: &mut TcpStream) -> io::Result<Result<HttpRequest, Refusal>> {
    let (mut head, mut length) = (vec![0; LARGEST_HEAD], 0);
    let deadline = Instant::now() + TIMEOUT;
    while length < head.len() {
        let left =
            deadline.checked_duration_since(Instant::now()).ok_or(io::ErrorKind::TimedOut)?;
        stream.set_read_timeout(Some(left))?;
        match stream.read(&mut head[length..])? {
            0 => return Err(io::ErrorKind::UnexpectedEof.into()),
            count => length += count,
        }
        let mut headers = [httparse::EMPTY_HEADER; 64];
        let mut request = httparse::Request::new(&mut headers);
        match request.parse(&head[..length]) {
            Ok(httparse::Status::Partial) => {}
            Ok(httparse::Status::Complete(_)) => return Ok(admit(&request)),
            Err(_) => return Ok(Err(("400 Bad Request", "This is not an HTTP request."))),
        }
    }
    Ok(Err(("431 Request Header Fields Too Large", "The request is too large.")))
}

fn admit(request: &httparse::Request) -> Result<HttpRequest, Refusal> {
    let values = |name: &str| -> Vec<String> {
        let named = request.headers.iter().filter(|header| header.name.eq_ignore_ascii_case(name));
        named.map(|header| String::from_utf8_lossy(header.value).trim().to_owned()).collect()
    };
    // A site can point its own name at this machine, but its requests then carry that name.
    let host = match &values("host")[..] {
        [host] if is_loopback(host) => host.to_lowercase(),
        _ => return Err(("403 Forbidden", "The viewer answers only to 127.0.0.1 and localhost.")),
    };
    if values("origin").iter().any(|origin| origin.to_lowercase() != format!("http://{host}")) {
        return Err(("403 Forbidden", "The viewer answers only to its own page."));
    }
    if request.method != Some("GET") {
        return Err(("405 Method Not Allowed", "The viewer answers only to GET."));
    }
    let path = request.path.unwrap_or("/").split('?').next().unwrap_or("/").to_owned();
    Ok(HttpRequest { path, socket_key: values("sec-websocket-key").pop() })
}

/// Any port will do, since an SSH tunnel may change it.
fn is_loopback(host: &str) -> bool {
    let port = host.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok());
    let name = port.map_or(host, |(name, _)| name);
    ["127.0.0.1", "localhost", "[::1]"].iter().any(|known| name.eq_ignore_ascii_case(known))
}
