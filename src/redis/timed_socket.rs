//! A socket that waits as long as its timeout, and neither longer nor shorter.

use std::io::{self, ErrorKind, IoSlice, Read, Write};
use std::net::{TcpStream, ToSocketAddrs};
#[cfg(unix)]
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

/// Enough to read a reply that came while the process was paused. A timeout can't be zero.
const LAST_TRY: Duration = Duration::from_millis(1);

pub struct TimedSocket<S> {
    socket: S,
    /// For each step: connecting, a read or a write.
    timeout: Duration,
}

pub trait Socket: Read + Write {
    fn wait_at_most(&self, limit: Duration) -> io::Result<()>;
}

impl Socket for TcpStream {
    fn wait_at_most(&self, limit: Duration) -> io::Result<()> {
        self.set_read_timeout(Some(limit))?;
        self.set_write_timeout(Some(limit))
    }
}

#[cfg(unix)]
impl Socket for UnixStream {
    fn wait_at_most(&self, limit: Duration) -> io::Result<()> {
        self.set_read_timeout(Some(limit))?;
        self.set_write_timeout(Some(limit))
    }
}

pub fn tcp(host: &str, port: u16, timeout: Duration) -> io::Result<TimedSocket<TcpStream>> {
    let mut socket = Err(io::Error::other("its name has no address"));
    for address in (host, port).to_socket_addrs()? {
        socket = socket.or_else(|_| TcpStream::connect_timeout(&address, timeout));
    }
    let socket = socket?;
    socket.set_nodelay(true)?;
    TimedSocket::new(socket, timeout)
}

/// `UnixStream::connect` takes no timeout, and waits for good once a hung server's queue is full.
#[cfg(unix)]
pub fn unix(path: &std::path::Path, timeout: Duration) -> io::Result<TimedSocket<UnixStream>> {
    use socket2::{Domain, SockAddr, SockRef, Type};

    let address = SockAddr::unix(path)?;
    let unconnected = socket2::Socket::new(Domain::UNIX, Type::STREAM, None)?;
    let mut timed = TimedSocket::new(UnixStream::from(unconnected), timeout)?;
    timed.step(|socket| SockRef::from(&*socket).connect(&address))?;
    Ok(timed)
}

impl<S: Socket> TimedSocket<S> {
    fn new(socket: S, timeout: Duration) -> io::Result<Self> {
        socket.wait_at_most(timeout)?;
        Ok(Self { socket, timeout })
    }

    /// On a socket with a timeout, any signal that the process handles ends a wait, and so do Ctrl-Z
    /// and a debugger. That says nothing about the server, so the wait goes on for the time left.
    fn step<T>(&mut self, mut attempt: impl FnMut(&mut S) -> io::Result<T>) -> io::Result<T> {
        let started = Instant::now();
        let mut result = attempt(&mut self.socket);
        while is_interrupted(&result) {
            let time_left = self.timeout.saturating_sub(started.elapsed());
            self.socket.wait_at_most(time_left.max(LAST_TRY))?;
            result = attempt(&mut self.socket);
            self.socket.wait_at_most(self.timeout)?;
            if time_left.is_zero() && is_interrupted(&result) {
                return Err(ErrorKind::TimedOut.into());
            }
        }
        result
    }
}

fn is_interrupted<T>(result: &io::Result<T>) -> bool {
    matches!(result, Err(error) if error.kind() == ErrorKind::Interrupted)
}

impl<S: Socket> Read for TimedSocket<S> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.step(|socket| socket.read(buffer))
    }
}

impl<S: Socket> Write for TimedSocket<S> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.step(|socket| socket.write(bytes))
    }

    fn write_vectored(&mut self, parts: &[IoSlice<'_>]) -> io::Result<usize> {
        self.step(|socket| socket.write_vectored(parts))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.socket.flush()
    }
}
