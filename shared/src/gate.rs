//! The acceptor thread, and the limits on who may connect.

use crate::listener::ListenerSettings;
use crate::logging::Repeats;
use dashmap::DashMap;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use std::io;
use std::net::{IpAddr, Ipv6Addr, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::Duration;
use tracing::warn;

/// Descriptors kept back for databases, logs and map files.
const RESERVED_FILES: u64 = 64;

/// The unit in which addresses are limited and banned: one IPv6 customer has a whole /64.
pub fn address_group(address: IpAddr) -> IpAddr {
    match address.to_canonical() {
        IpAddr::V6(v6) if !v6.is_loopback() => Ipv6Addr::from_bits(v6.to_bits() >> 64 << 64).into(),
        other => other,
    }
}

#[derive(Default)]
pub struct Gate {
    limit: usize,
    per_address: usize,
    is_shut: AtomicBool,
    open: AtomicUsize,
    by_address: DashMap<IpAddr, usize>,
}

/// One connection's place, given back when dropped.
pub struct Permit {
    gate: Arc<Gate>,
    pub address: IpAddr,
    is_counted_by_address: bool,
}

/// Raises the open-file limit as far as allowed, and gives the connections that fit in it.
fn connections_allowed(wanted: usize) -> usize {
    let hard = getrlimit(Resource::Nofile).maximum;
    let files = (wanted as u64 + RESERVED_FILES).min(hard.unwrap_or(u64::MAX));
    // A failure shows in the limit that is read back.
    let _ = setrlimit(Resource::Nofile, Rlimit { current: Some(files), maximum: hard });
    let files = getrlimit(Resource::Nofile).current.unwrap_or(u64::MAX);
    let allowed = wanted.min(files.saturating_sub(RESERVED_FILES) as usize);
    if allowed < wanted {
        warn!(
            target: "network",
            "the open-file limit of {files} allows {allowed} connections, fewer than Network.MaxConnections = {wanted}; \
             raise it with `ulimit -n` or systemd's LimitNOFILE"
        );
    }
    allowed
}

impl Gate {
    /// Gives each connection that is within the limits to `serve`, as a non-blocking socket.
    pub fn open(
        listener: TcpListener,
        settings: &ListenerSettings,
        mut serve: impl FnMut(TcpStream, Permit) -> io::Result<()> + Send + 'static,
    ) -> io::Result<Arc<Self>> {
        let (limit, per_address) = (connections_allowed(settings.max_connections), settings.max_per_address);
        let handle = Arc::new(Self { limit, per_address, ..Self::default() });
        let (gate, is_direct, mut troubles) = (handle.clone(), !settings.behind_proxy, Repeats::default());
        std::thread::Builder::new().name("acceptor".into()).spawn(move || {
            loop {
                // Such as running out of descriptors, which trying again at once would not mend.
                let accepted = listener.accept().inspect_err(|_| std::thread::sleep(Duration::from_millis(50)));
                let served = accepted.and_then(|(stream, peer)| {
                    let permit =
                        gate.admit(peer.ip(), is_direct).map_err(|why| io::Error::other(format!("{peer}: {why}")))?;
                    stream.set_nonblocking(true)?;
                    serve(stream, permit)
                });
                if let Err(error) = served
                    && troubles.is_worth_logging()
                {
                    warn!(target: "network", "turned a connection away: {error}");
                }
            }
        })?;
        Ok(handle)
    }

    /// Turns everyone away, but keeps the port, so that no second server starts while this one is still saving.
    pub fn shut(&self) {
        self.is_shut.store(true, Ordering::Relaxed);
    }

    /// A proxy's own address is not limited.
    fn admit(self: &Arc<Self>, address: IpAddr, is_direct: bool) -> Result<Permit, &'static str> {
        let open = self.open.fetch_add(1, Ordering::Relaxed) + 1;
        let mut permit = Permit { gate: self.clone(), address, is_counted_by_address: false };
        match () {
            () if self.is_shut.load(Ordering::Relaxed) => Err("the server is stopping"),
            () if open > self.limit => Err("Network.MaxConnections or the open-file limit is reached"),
            () if is_direct => permit.identify(address).map(|()| permit),
            () => Ok(permit),
        }
    }
}

impl Permit {
    /// Says, once, where the client really is.
    pub(crate) fn identify(&mut self, address: IpAddr) -> Result<(), &'static str> {
        (self.address, self.is_counted_by_address) = (address, true);
        let group = address_group(address);
        let count = *self.gate.by_address.entry(group).and_modify(|count| *count += 1).or_insert(1);
        if count > self.gate.per_address && !group.is_loopback() {
            return Err("Network.MaxConnectionsPerIP is reached");
        }
        Ok(())
    }
}

impl Drop for Permit {
    fn drop(&mut self) {
        self.gate.open.fetch_sub(1, Ordering::Relaxed);
        if self.is_counted_by_address {
            self.gate.by_address.remove_if_mut(&address_group(self.address), |_, count| {
                *count -= 1;
                *count == 0
            });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::proxy::HeaderReader;

    fn gate() -> Arc<Gate> {
        Arc::new(Gate { limit: 3, per_address: 2, ..Gate::default() })
    }

    #[test]
    fn one_address_cannot_take_every_place() {
        let gate = gate();
        let admit = |address: &str| gate.admit(address.parse().unwrap(), true);
        let held = [admit("2001:db8::1").unwrap(), admit("2001:db8::2").unwrap()];
        assert!(admit("2001:db8::3").is_err());
        let other = admit("192.0.2.1").unwrap();
        assert!(admit("192.0.2.2").is_err());
        drop((held, other));
        assert!(gate.by_address.is_empty());
        assert!(admit("2001:db8::3").is_ok());
    }

    #[test]
    fn behind_a_proxy_the_limit_is_on_the_address_in_the_header() {
        let one = b"PROXY TCP4 192.0.2.7 192.0.2.1 5000 8085\r\n\xff\xfe";
        let two = b"\r\n\r\n\0\r\nQUIT\n\x21\x11\0\x0c\xc0\0\x02\x07\xc0\0\x02\x01\x13\x88\x1f\x95\xff\xfe";
        let gate = gate();
        let mut permits = [(); 3].map(|()| gate.admit("192.0.2.1".parse().unwrap(), false).unwrap());
        for (bytes, permit) in [&one[..], two].into_iter().zip(&mut permits) {
            let (mut reader, (header, rest)) = (HeaderReader::default(), bytes.split_at(bytes.len() - 3));
            assert!(header.chunks(1).all(|byte| reader.feed(byte, permit) == Ok(None)));
            assert_eq!((reader.feed(rest, permit), permit.address.to_string()), (Ok(Some(1)), "192.0.2.7".into()));
        }
        assert!(HeaderReader::default().feed(b"\x05hello\r\n", &mut permits[2]).is_err());
        assert!(HeaderReader::default().feed(one, &mut permits[2]).unwrap_err().contains("PerIP"));
    }
}
