//! A connection that carries length-delimited messages, with or without TLS.

use crate::{Error, Result};
use gridrealm_proto::framing::{self, MAX_SERVER_MESSAGE};
use prost::Message;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName};
use rustls::{ClientConfig, ClientConnection, RootCertStore, StreamOwned};
use std::io::{self, ErrorKind, Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(30);
/// How a TLS alert starts, which is what a TLS server answers to plain text.
const TLS_ALERT: [u8; 2] = [0x15, 0x03];

/// The certificates that a server's must lead to.
#[derive(Clone, Debug)]
pub struct Trust(Arc<ClientConfig>);

impl Trust {
    pub fn system() -> Result<Self> {
        Self::of(rustls_native_certs::load_native_certs().certs, "the system")
    }

    pub fn pem_file(path: &Path) -> Result<Self> {
        let certificates = CertificateDer::pem_file_iter(path).and_then(Iterator::collect);
        let name = path.display().to_string();
        Self::of(certificates.map_err(|error| Error::Impossible(format!("{name}: {error}")))?, &name)
    }

    fn of(certificates: Vec<CertificateDer<'static>>, source: &str) -> Result<Self> {
        let mut roots = RootCertStore::empty();
        if roots.add_parsable_certificates(certificates).0 == 0 {
            return Err(Error::Impossible(format!("{source} has no certificate to trust")));
        }
        let config = ClientConfig::builder_with_provider(rustls::crypto::aws_lc_rs::default_provider().into());
        let config = config.with_safe_default_protocol_versions().map_err(io::Error::other)?;
        Ok(Self(Arc::new(config.with_root_certificates(roots).with_no_client_auth())))
    }
}

#[derive(Clone, Debug)]
pub struct Endpoint {
    pub host: String,
    pub port: u16,
    /// `None` for plain TCP.
    pub tls: Option<Trust>,
}

enum Stream {
    Plain(TcpStream),
    Tls(Box<StreamOwned<ClientConnection, TcpStream>>),
}

pub struct Wire {
    stream: Stream,
    input: Vec<u8>,
    consumed: usize,
}

impl Wire {
    pub fn connect(endpoint: &Endpoint) -> Result<Self> {
        let connect = || {
            let mut socket = TcpStream::connect((endpoint.host.as_str(), endpoint.port))?;
            socket.set_nodelay(true)?;
            let Some(Trust(config)) = &endpoint.tls else { return Ok(Self::over(socket)) };
            let name = ServerName::try_from(endpoint.host.clone()).map_err(io::Error::other)?;
            let mut tls = ClientConnection::new(config.clone(), name).map_err(io::Error::other)?;
            socket.set_read_timeout(Some(HANDSHAKE_TIMEOUT))?;
            while tls.is_handshaking() {
                tls.complete_io(&mut socket).map_err(|error| io::Error::other(format!("TLS failed: {error}")))?;
            }
            Ok(Self { stream: Stream::Tls(Box::new(StreamOwned::new(tls, socket))), input: Vec::new(), consumed: 0 })
        };
        connect().map_err(|error| Error::Connect(format!("{}:{}", endpoint.host, endpoint.port), error))
    }

    /// Plain messages over a socket that is already connected.
    pub fn over(socket: TcpStream) -> Self {
        Self { stream: Stream::Plain(socket), input: Vec::new(), consumed: 0 }
    }

    pub fn socket(&self) -> &TcpStream {
        match &self.stream {
            Stream::Plain(socket) => socket,
            Stream::Tls(stream) => &stream.sock,
        }
    }

    pub fn send(&mut self, message: &impl Message) -> Result<()> {
        let bytes = framing::to_vec(message);
        Ok(match &mut self.stream {
            Stream::Plain(socket) => socket.write_all(&bytes),
            Stream::Tls(stream) => stream.write_all(&bytes).and_then(|()| stream.flush()),
        }?)
    }

    /// `None` if no whole message has come by `deadline`.
    pub fn receive<M: Message + Default>(&mut self, deadline: Instant) -> Result<Option<M>> {
        loop {
            if let Some(message) = self.next_buffered()? {
                return Ok(Some(message));
            }
            let wait = deadline.saturating_duration_since(Instant::now());
            self.socket().set_nonblocking(wait.is_zero())?;
            self.socket().set_read_timeout(Some(wait).filter(|wait| !wait.is_zero()))?;
            let filled = self.fill(&mut [0; 16 << 10]);
            self.socket().set_nonblocking(false)?;
            if filled? == 0 {
                return Ok(None);
            }
        }
    }

    /// Reads once. 0 means that nothing was there.
    fn fill(&mut self, buffer: &mut [u8]) -> Result<usize> {
        self.input.drain(..std::mem::take(&mut self.consumed));
        let read = match &mut self.stream {
            Stream::Plain(socket) => socket.read(buffer),
            Stream::Tls(stream) => stream.read(buffer),
        };
        match read.map_err(|error| (error.kind(), error)) {
            Ok(length @ 1..) => {
                self.input.extend_from_slice(&buffer[..length]);
                Ok(length)
            }
            Err((ErrorKind::WouldBlock | ErrorKind::TimedOut | ErrorKind::Interrupted, _)) => Ok(0),
            _ if self.input.starts_with(&TLS_ALERT) => Err(Error::NeedsTls),
            Ok(0) | Err((ErrorKind::UnexpectedEof | ErrorKind::ConnectionReset, _)) => Err(Error::Closed),
            Err((_, error)) => Err(error.into()),
        }
    }

    /// For a non-blocking socket: reads what has come, and says how much and whether there may be more.
    pub(crate) fn fill_ready(&mut self, buffer: &mut [u8]) -> Result<(usize, bool)> {
        let length = self.fill(buffer)?;
        Ok((length, if matches!(self.stream, Stream::Tls(_)) { length > 0 } else { length == buffer.len() }))
    }

    pub(crate) fn next_buffered<M: Message + Default>(&mut self) -> Result<Option<M>> {
        Ok(self.next_body()?.map(M::decode).transpose().map_err(framing::FramingError::from)?)
    }

    pub(crate) fn next_body(&mut self) -> Result<Option<&[u8]>> {
        let mut rest = &self.input[self.consumed..];
        let body = framing::split(&mut rest, MAX_SERVER_MESSAGE)?;
        self.consumed = self.input.len() - rest.len();
        Ok(body)
    }
}
