//! A non-blocking socket, with or without TLS, that keeps what the kernel would not take.

use mio::net::TcpStream;
use rustix::net::{RecvFlags, SendFlags};
use rustls::ServerConnection;
use socket2::SockRef;
use std::collections::VecDeque;
use std::io::{self, ErrorKind, IoSlice, Read, Write};

pub struct Transport {
    pub socket: TcpStream,
    tls: Option<Box<ServerConnection>>,
    backlog: VecDeque<u8>,
}

/// Writes to the socket, or behind what is already waiting. It always takes everything.
struct Sink<'a>(&'a TcpStream, &'a mut VecDeque<u8>);

/// rustix makes the system call directly, without the cancellation bookkeeping of libc's wrapper.
fn send(socket: &TcpStream, parts: &[IoSlice]) -> io::Result<usize> {
    let result = match parts {
        [part] => rustix::net::send(socket, part, SendFlags::empty()).map_err(io::Error::from),
        _ => SockRef::from(socket).send_vectored(parts),
    };
    match result {
        Err(error) if error.kind() == ErrorKind::WouldBlock => Ok(0),
        other => other,
    }
}

impl Write for Sink<'_> {
    fn write_vectored(&mut self, parts: &[IoSlice]) -> io::Result<usize> {
        let total = parts.iter().map(|part| part.len()).sum();
        let mut sent = if self.1.is_empty() { send(self.0, parts)? } else { 0 };
        if sent < total {
            for part in parts {
                self.1.extend(&part[sent.min(part.len())..]);
                sent = sent.saturating_sub(part.len());
            }
        }
        Ok(total)
    }

    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.write_vectored(&[IoSlice::new(bytes)])
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Transport {
    pub fn new(socket: TcpStream, tls: Option<ServerConnection>) -> Self {
        let tls = tls.map(|mut tls| {
            // The backlog has the limit, and a frame must never be cut.
            tls.set_buffer_limit(None);
            Box::new(tls)
        });
        Self { socket, tls, backlog: VecDeque::new() }
    }

    pub fn backlog(&self) -> usize {
        self.backlog.len()
    }

    pub fn is_tls(&self) -> bool {
        self.tls.is_some()
    }

    pub fn read(&self, buffer: &mut [u8]) -> io::Result<usize> {
        Ok(rustix::net::recv(&self.socket, buffer, RecvFlags::empty())?.0)
    }

    /// One system call for both parts.
    pub fn write(&mut self, parts: [&[u8]; 2]) -> io::Result<()> {
        let slices = parts.map(IoSlice::new);
        let slices = &slices[usize::from(parts[0].is_empty())..2 - usize::from(parts[1].is_empty())];
        match &mut self.tls {
            None => Sink(&self.socket, &mut self.backlog).write_vectored(slices).map(drop),
            Some(tls) => tls.writer().write_vectored(slices).and_then(|_| self.write_records()),
        }
    }

    fn write_records(&mut self) -> io::Result<()> {
        while let Some(tls) = self.tls.as_mut().filter(|tls| tls.wants_write()) {
            tls.write_tls(&mut Sink(&self.socket, &mut self.backlog))?;
        }
        Ok(())
    }

    pub fn flush_backlog(&mut self) -> io::Result<()> {
        if !self.backlog.is_empty() {
            let (front, back) = self.backlog.as_slices();
            let sent = send(&self.socket, &[IoSlice::new(front), IoSlice::new(back)])?;
            self.backlog.drain(..sent);
            if self.backlog.is_empty() {
                self.backlog = VecDeque::new();
            }
        }
        Ok(())
    }

    /// Appends the plain text in `records` to `plain`.
    pub fn decrypt(&mut self, mut records: &[u8], plain: &mut Vec<u8>) -> io::Result<()> {
        while let Some(tls) = self.tls.as_mut().filter(|_| !records.is_empty()) {
            if tls.read_tls(&mut records)? == 0 {
                break;
            }
            let outcome = tls.process_new_packets().map_err(|error| io::Error::new(ErrorKind::InvalidData, error));
            let outcome =
                outcome.and_then(|state| tls.reader().take(state.plaintext_bytes_to_read() as u64).read_to_end(plain));
            // Handshake replies, or the alert that explains a failure.
            self.write_records()?;
            outcome?;
        }
        Ok(())
    }

    /// Ends our side of the stream after what has been written.
    pub fn finish(&mut self) {
        if let Some(tls) = &mut self.tls {
            tls.send_close_notify();
        }
        let _ = self.write_records().and_then(|()| self.flush_backlog());
        let _ = self.socket.shutdown(std::net::Shutdown::Write);
        self.backlog = VecDeque::new();
    }
}
