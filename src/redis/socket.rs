//! A socket that speaks Redis's protocol. The `redis` crate encodes and parses, but its own
//! connections can't be told which certificates to trust.

use super::address::Address;
use super::timed_socket;
use redis::{ConnectionLike, Parser, RedisResult, Value};
use rustls::pki_types::ServerName;
use rustls::{ClientConfig, ClientConnection, StreamOwned};
use std::io::{self, Read, Write};
use std::sync::Arc;
use std::time::Duration;

trait Stream: Read + Write + Send {}
impl<T: Read + Write + Send> Stream for T {}

/// After a failure to send or to receive, it must be dropped.
pub struct Connection {
    stream: Box<dyn Stream>,
    parser: Parser,
    /// Some proxies close the connection at a command that they do not know.
    pub survives_info: bool,
}

impl Connection {
    /// `timeout` is for each step.
    pub fn open(
        address: &Address,
        tls: Option<&Arc<ClientConfig>>,
        timeout: Duration,
    ) -> io::Result<Self> {
        let stream: Box<dyn Stream> = match (address, tls) {
            #[cfg(unix)]
            (Address::Unix(path), _) => Box::new(timed_socket::unix(path, timeout)?),
            #[cfg(not(unix))]
            (Address::Unix(_), _) => return Err(io::ErrorKind::Unsupported.into()),
            (Address::Tcp(host, port), None) => Box::new(timed_socket::tcp(host, *port, timeout)?),
            (Address::Tcp(host, port), Some(config)) => {
                let name = ServerName::try_from(host.clone()).map_err(io::Error::other)?;
                let mut session =
                    ClientConnection::new(config.clone(), name).map_err(io::Error::other)?;
                let mut socket = timed_socket::tcp(host, *port, timeout)?;
                session.complete_io(&mut socket)?;
                Box::new(StreamOwned::new(session, socket))
            }
        };
        Ok(Self {
            stream,
            parser: Parser::new(),
            survives_info: true,
        })
    }

    pub fn send_packed_command(&mut self, bytes: &[u8]) -> RedisResult<()> {
        self.stream.write_all(bytes)?;
        Ok(self.stream.flush()?)
    }

    /// An error that the server replies is a value.
    pub fn recv_response(&mut self) -> RedisResult<Value> {
        self.parser.parse_value(&mut self.stream)
    }
}

impl ConnectionLike for Connection {
    fn req_packed_command(&mut self, bytes: &[u8]) -> RedisResult<Value> {
        self.send_packed_command(bytes)?;
        self.recv_response()
    }

    fn req_packed_commands(
        &mut self,
        bytes: &[u8],
        skip: usize,
        count: usize,
    ) -> RedisResult<Vec<Value>> {
        self.send_packed_command(bytes)?;
        let replies = (0..skip + count).map(|_| self.recv_response());
        Ok(replies.collect::<RedisResult<Vec<_>>>()?.split_off(skip))
    }

    // Only the crate's pools of connections ask these three.
    fn get_db(&self) -> i64 {
        0
    }

    fn check_connection(&mut self) -> bool {
        true
    }

    fn is_open(&self) -> bool {
        true
    }
}
