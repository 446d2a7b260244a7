//! Hands each new connection to the network thread that has the fewest.

use super::NetworkSettings;
use super::thread::{Command, Shared};
use gridrealm_shared::listener::Repeats;
use std::io;
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;
use tracing::warn;

pub fn start(listener: TcpListener, settings: Arc<NetworkSettings>, threads: Vec<Arc<Shared>>) -> io::Result<()> {
    let (gate, mut troubles) = (settings.listener.gate(), Repeats::default());
    let accept = move || loop {
        let (stream, peer) = match listener.accept() {
            Ok(accepted) => accepted,
            Err(error) => {
                if troubles.is_worth_logging() {
                    warn!(target: "network", "cannot accept a connection: {error}");
                }
                std::thread::sleep(Duration::from_millis(50));
                continue;
            }
        };
        match gate.admit(peer.ip()) {
            Ok(permit) if configure(&stream, &settings).is_ok() => {
                let thread =
                    threads.iter().min_by_key(|it| it.connections.load(Ordering::Relaxed)).expect("at least one");
                thread.connections.fetch_add(1, Ordering::Relaxed);
                thread.push([Command::Accept(mio::net::TcpStream::from_std(stream), peer.ip(), permit)]);
            }
            Err(reason) if troubles.is_worth_logging() => warn!(target: "network", "refused {peer}: {reason}"),
            _ => {}
        }
    };
    std::thread::Builder::new().name("acceptor".into()).spawn(accept).map(drop::<std::thread::JoinHandle<()>>)
}

fn configure(stream: &TcpStream, settings: &NetworkSettings) -> io::Result<()> {
    stream.set_nonblocking(true)?;
    stream.set_nodelay(settings.no_delay)?;
    settings.send_buffer.map_or(Ok(()), |bytes| socket2::SockRef::from(stream).set_send_buffer_size(bytes))
}
