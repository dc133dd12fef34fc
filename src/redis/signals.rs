//! Waiting on through signals. On a socket with a timeout, any signal that the process handles ends
//! a read or a write, and so do Ctrl-Z and a debugger. That would pass for a lost connection.

use std::io::{self, ErrorKind, IoSlice, Read, Write};
use std::time::{Duration, Instant};

pub struct Uninterrupted<S> {
    pub socket: S,
    /// The socket's own. It starts anew at each try, so it can't be left to end the wait.
    pub timeout: Duration,
}

impl<S> Uninterrupted<S> {
    fn insist<T>(&mut self, mut step: impl FnMut(&mut S) -> io::Result<T>) -> io::Result<T> {
        let started = Instant::now();
        loop {
            // Asked first, so that a reply which came during a long pause is still read.
            let is_last_try = started.elapsed() >= self.timeout;
            match step(&mut self.socket) {
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                result => return result,
            }
            if is_last_try {
                return Err(ErrorKind::TimedOut.into());
            }
        }
    }
}

impl<S: Read> Read for Uninterrupted<S> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.insist(|socket| socket.read(buffer))
    }
}

impl<S: Write> Write for Uninterrupted<S> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.insist(|socket| socket.write(bytes))
    }

    fn write_vectored(&mut self, parts: &[IoSlice<'_>]) -> io::Result<usize> {
        self.insist(|socket| socket.write_vectored(parts))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.insist(Write::flush)
    }
}
