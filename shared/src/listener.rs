//! The listening socket and its TLS settings.

use crate::conf::Conf;
use anyhow::{Result, anyhow};
use rustls::ServerConfig;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use socket2::{Domain, Socket, Type};
use std::io::ErrorKind;
use std::net::{IpAddr, SocketAddr, TcpListener};
use std::sync::Arc;

/// The kernel lowers this to `net.core.somaxconn`.
const BACKLOG: i32 = 16_384;

pub struct ListenerSettings {
    pub address: SocketAddr,
    pub tls: Option<Arc<ServerConfig>>,
    pub behind_proxy: bool,
    pub proxy_protocol: bool,
    pub(crate) max_connections: usize,
    pub(crate) max_per_address: usize,
    port_key: &'static str,
}

impl ListenerSettings {
    pub fn read(conf: &Conf, port_key: &'static str) -> Result<Self> {
        let ip: IpAddr = conf.convert("BindIP", "an IP address such as 127.0.0.1", |text| text.parse().ok())?;
        let (tls, behind_proxy) = (read_tls(conf)?, conf.flag("TLS.BehindProxy")?);
        if !ip.is_loopback() && tls.is_none() && !behind_proxy {
            return Err(conf.error(
                "BindIP",
                "is not a loopback address, so logins would cross the network in the clear. Set TLS.Certificate \
                 and TLS.PrivateKey, or TLS.BehindProxy = 1 if a proxy in front provides TLS",
            ));
        }
        let proxy_protocol = conf.flag("Network.ProxyProtocol")?;
        Ok(Self {
            address: SocketAddr::new(ip, conf.number(port_key, 0..=u16::MAX)?),
            tls,
            behind_proxy: behind_proxy || proxy_protocol,
            proxy_protocol,
            max_connections: conf.number("Network.MaxConnections", 1..=1_000_000)?,
            max_per_address: conf.number("Network.MaxConnectionsPerIP", 1..=1_000_000)?,
            port_key,
        })
    }

    /// Whether only this machine can connect.
    pub fn is_local(&self) -> bool {
        self.address.ip().is_loopback() && !self.behind_proxy
    }

    pub fn bind(&self) -> Result<TcpListener> {
        let bind = || {
            let socket = Socket::new(Domain::for_address(self.address), Type::STREAM, None)?;
            socket.set_reuse_address(true)?;
            socket.bind(&self.address.into())?;
            socket.listen(BACKLOG)?;
            Ok(socket.into())
        };
        bind().map_err(|error: std::io::Error| {
            let advice = match error.kind() {
                ErrorKind::AddrInUse => format!("the port is in use; stop what has it, or change {}", self.port_key),
                ErrorKind::AddrNotAvailable => "this machine has no such address; change BindIP".into(),
                _ => error.to_string(),
            };
            anyhow!("cannot listen on {}: {advice}", self.address)
        })
    }
}

fn read_tls(conf: &Conf) -> Result<Option<Arc<ServerConfig>>> {
    let (certificate, key) = (conf.text("TLS.Certificate"), conf.text("TLS.PrivateKey"));
    if certificate.is_empty() && key.is_empty() {
        return Ok(None);
    }
    let unreadable = |name, path: &str, error| conf.error(name, format!("must name a PEM file; {path:?}: {error}"));
    let chain = CertificateDer::pem_file_iter(&certificate)
        .and_then(Iterator::collect)
        .map_err(|error| unreadable("TLS.Certificate", &certificate, error))?;
    let key = PrivateKeyDer::from_pem_file(&key).map_err(|error| unreadable("TLS.PrivateKey", &key, error))?;
    let config = ServerConfig::builder_with_provider(rustls::crypto::aws_lc_rs::default_provider().into());
    let config = config.with_safe_default_protocol_versions()?.with_no_client_auth().with_single_cert(chain, key);
    let unfit = |error| conf.error("TLS.Certificate", format!("does not go with TLS.PrivateKey: {error}"));
    Ok(Some(Arc::new(config.map_err(unfit)?)))
}
