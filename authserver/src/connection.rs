//! One client's connection: requests in, replies out, within limits of size and time.

use crate::login::{Service, Visitor};
use anyhow::{Result, bail};
use gridrealm_proto::auth_reply::Kind as Reply;
use gridrealm_proto::framing::{self, MAX_CLIENT_MESSAGE};
use gridrealm_proto::{AuthReply, AuthRequest, Reason, Refusal, auth_request};
use gridrealm_shared::gate::Permit;
use gridrealm_shared::proxy::HeaderReader;
use gridrealm_shared::rate::{Bucket, Rate};
use std::sync::Arc;
use std::time::{Duration, Instant};
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;
use tokio::time::timeout;
use tokio_rustls::TlsAcceptor;

const REQUEST_RATE: Rate = Rate::per_second(2, 20);
/// A person may take their time over the realm list.
const LOGGED_IN_TIMEOUT: Duration = Duration::from_secs(300);

pub async fn serve(service: Arc<Service>, stream: std::net::TcpStream, mut permit: Permit) {
    if let Err(error) = open(&service, stream, &mut permit).await {
        tracing::debug!(target: "network", "closed {}: {error}", permit.address);
    }
}

async fn open(service: &Service, stream: std::net::TcpStream, permit: &mut Permit) -> Result<()> {
    let (listener, patience) = (&service.settings.listener, service.settings.request_timeout);
    stream.set_nodelay(true)?;
    let mut stream = BufReader::with_capacity(MAX_CLIENT_MESSAGE, TcpStream::from_std(stream)?);
    if listener.proxy_protocol {
        timeout(patience, read_proxy_header(&mut stream, permit)).await??;
    }
    let visitor = Visitor { address: permit.address, account: None };
    match &listener.tls {
        Some(tls) => {
            converse(service, timeout(patience, TlsAcceptor::from(tls.clone()).accept(stream)).await??, visitor).await
        }
        None => converse(service, stream, visitor).await,
    }
}

async fn read_proxy_header(stream: &mut BufReader<TcpStream>, permit: &mut Permit) -> Result<()> {
    let mut reader = HeaderReader::default();
    while let arrived @ [_, ..] = stream.fill_buf().await? {
        let (length, end) = (arrived.len(), reader.feed(arrived, permit).map_err(anyhow::Error::msg)?);
        stream.consume(end.unwrap_or(length));
        if end.is_some() {
            return Ok(());
        }
    }
    bail!("the client hung up")
}

async fn converse(
    service: &Service,
    mut stream: impl AsyncRead + AsyncWrite + Unpin,
    mut visitor: Visitor,
) -> Result<()> {
    let (mut input, mut allowance) = (Vec::new(), Bucket::full(Instant::now()));
    let prompt = service.settings.request_timeout;
    loop {
        let patience = if visitor.account.is_some() { LOGGED_IN_TIMEOUT } else { prompt };
        let (reply, is_last) = match timeout(patience, read_request(&mut stream, &mut input)).await {
            Ok(Ok(None)) => return Ok(()),
            Ok(Ok(Some(request))) if allowance.take(REQUEST_RATE, Instant::now()) => {
                (service.answer(&mut visitor, request).await, false)
            }
            Ok(Ok(Some(_))) => (Reply::Refusal(Refusal::new(Reason::TooFast, "too many requests")), true),
            Ok(Err(error)) => (Reply::Refusal(error.downcast()?), true),
            Err(_) => (Reply::Refusal(Refusal::new(Reason::TimedOut, "no request came in time")), true),
        };
        let send = async {
            stream.write_all(&framing::to_vec(&AuthReply { kind: Some(reply) })).await?;
            if is_last { stream.shutdown().await } else { stream.flush().await }
        };
        timeout(prompt, send).await??;
        if is_last {
            bail!("it was silent, too fast or malformed");
        }
    }
}

/// `None` when the client has hung up.
async fn read_request(
    stream: &mut (impl AsyncRead + Unpin),
    input: &mut Vec<u8>,
) -> Result<Option<auth_request::Kind>> {
    loop {
        let mut rest = &input[..];
        if let Some(AuthRequest { kind }) = framing::read(&mut rest, MAX_CLIENT_MESSAGE).map_err(Refusal::from)? {
            input.drain(..input.len() - rest.len());
            return Ok(Some(kind.ok_or_else(|| Refusal::new(Reason::Malformed, "that is not an AuthRequest"))?));
        }
        input.reserve(256);
        if stream.read_buf(input).await? == 0 {
            return Ok(None);
        }
    }
}
