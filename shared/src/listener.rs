//! The listening socket, its TLS settings, and the limits on who may connect.

use crate::conf::Conf;
use anyhow::{Result, anyhow};
use dashmap::DashMap;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use rustls::ServerConfig;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use socket2::{Domain, Socket, Type};
use std::io::ErrorKind;
use std::net::{IpAddr, Ipv6Addr, SocketAddr, TcpListener};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

/// Descriptors kept back for databases, logs and map files.
const RESERVED_FILES: u64 = 64;
/// The kernel lowers this to `net.core.somaxconn`.
const BACKLOG: i32 = 16_384;

pub struct ListenerSettings {
    pub address: SocketAddr,
    pub tls: Option<Arc<ServerConfig>>,
    pub behind_proxy: bool,
    pub proxy_protocol: bool,
    max_connections: usize,
    max_per_address: usize,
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

    /// Raises the open-file limit as far as allowed, and keeps connections within it.
    pub fn gate(&self) -> Arc<Gate> {
        let hard = getrlimit(Resource::Nofile).maximum;
        let wanted = (self.max_connections as u64 + RESERVED_FILES).min(hard.unwrap_or(u64::MAX));
        // A failure shows in the limit that is read back.
        let _ = setrlimit(Resource::Nofile, Rlimit { current: Some(wanted), maximum: hard });
        let files = getrlimit(Resource::Nofile).current.unwrap_or(u64::MAX);
        let limit = self.max_connections.min(files.saturating_sub(RESERVED_FILES) as usize);
        if limit < self.max_connections {
            tracing::warn!(
                target: "network",
                "the open-file limit of {files} allows {limit} connections, fewer than Network.MaxConnections = {}; \
                 raise it with `ulimit -n` or systemd's LimitNOFILE",
                self.max_connections
            );
        }
        // Behind a proxy every client has the proxy's address.
        let per_address = if self.behind_proxy { usize::MAX } else { self.max_per_address };
        Arc::new(Gate { limit, per_address, open: AtomicUsize::new(0), by_address: DashMap::new() })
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

/// The unit in which addresses are limited and banned: one IPv6 customer has a whole /64.
pub fn address_group(address: IpAddr) -> IpAddr {
    match address.to_canonical() {
        IpAddr::V6(v6) if !v6.is_loopback() => Ipv6Addr::from_bits(v6.to_bits() >> 64 << 64).into(),
        other => other,
    }
}

pub struct Gate {
    limit: usize,
    per_address: usize,
    open: AtomicUsize,
    by_address: DashMap<IpAddr, usize>,
}

/// One connection's place, given back when dropped.
pub struct Permit {
    gate: Arc<Gate>,
    address: IpAddr,
}

impl Gate {
    /// Fails with the reason.
    pub fn admit(self: &Arc<Self>, address: IpAddr) -> Result<Permit, &'static str> {
        let address = address_group(address);
        let from_address = *self.by_address.entry(address).and_modify(|count| *count += 1).or_insert(1);
        let open = self.open.fetch_add(1, Ordering::Relaxed) + 1;
        let permit = Permit { gate: self.clone(), address };
        if open > self.limit {
            return Err("Network.MaxConnections or the open-file limit is reached");
        }
        if from_address > self.per_address && !address.is_loopback() {
            return Err("Network.MaxConnectionsPerIP is reached");
        }
        Ok(permit)
    }
}

impl Drop for Permit {
    fn drop(&mut self) {
        self.gate.open.fetch_sub(1, Ordering::Relaxed);
        self.gate.by_address.remove_if_mut(&self.address, |_, count| {
            *count -= 1;
            *count == 0
        });
    }
}

/// Lets a warning that could repeat endlessly through on its 1st, 2nd, 4th, 8th ... time.
#[derive(Default)]
pub struct Repeats(u64);

impl Repeats {
    pub fn is_worth_logging(&mut self) -> bool {
        self.0 += 1;
        self.0.is_power_of_two()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_address_cannot_take_every_place() {
        let gate = Arc::new(Gate { limit: 3, per_address: 2, open: AtomicUsize::new(0), by_address: DashMap::new() });
        let admit = |address: &str| gate.admit(address.parse().unwrap());
        let held = [admit("2001:db8::1").unwrap(), admit("2001:db8::2").unwrap()];
        assert!(admit("2001:db8::3").is_err());
        let other = admit("192.0.2.1").unwrap();
        assert!(admit("192.0.2.2").is_err());
        drop((held, other));
        assert!(gate.by_address.is_empty());
        assert!(admit("2001:db8::3").is_ok());
    }
}
