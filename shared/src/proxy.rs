//! The PROXY protocol header, by which a proxy in front names the real client.

use crate::gate::Permit;
use ppp::{HeaderResult, v1, v2};

const MAX_HEADER: usize = 1024;
const VERSION_1: &[u8] = b"PROXY ";
const VERSION_2: &[u8] = b"\r\n\r\n\0\r\nQUIT\n";

#[derive(Default)]
pub struct HeaderReader {
    bytes: Vec<u8>,
}

impl HeaderReader {
    /// Once the header is whole, puts its address on `permit` and says how many of `arrived` were part of it.
    pub fn feed(&mut self, arrived: &[u8], permit: &mut Permit) -> Result<Option<usize>, &'static str> {
        let earlier = self.bytes.len();
        self.bytes.extend(arrived.iter().take(MAX_HEADER - earlier));
        let may_be = |signature: &[u8]| self.bytes.iter().zip(signature).all(|(ours, theirs)| ours == theirs);
        // A proxy's own health check names no client.
        let (length, client) = match HeaderResult::parse(&self.bytes) {
            HeaderResult::V1(Ok(header)) => match header.addresses {
                v1::Addresses::Tcp4(ends) => (header.header.len(), Some(ends.source_address.into())),
                v1::Addresses::Tcp6(ends) => (header.header.len(), Some(ends.source_address.into())),
                v1::Addresses::Unknown => (header.header.len(), None),
            },
            HeaderResult::V2(Ok(header)) => match header.addresses {
                v2::Addresses::IPv4(ends) => (header.len(), Some(ends.source_address.into())),
                v2::Addresses::IPv6(ends) => (header.len(), Some(ends.source_address.into())),
                _ => (header.len(), None),
            },
            // The parser takes some unfinished headers for bad ones, so only the signature is judged early.
            _ if self.bytes.len() < MAX_HEADER && (may_be(VERSION_1) || may_be(VERSION_2)) => return Ok(None),
            _ => return Err("no PROXY protocol header"),
        };
        client.map(|client| permit.identify(client)).transpose()?;
        Ok(Some(length.saturating_sub(earlier)))
    }
}
