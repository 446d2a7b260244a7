//! The PROXY protocol header, by which a proxy in front names the real client.

use ppp::{HeaderResult, PartialResult, v1, v2};
use std::net::IpAddr;

pub const MAX_HEADER: usize = 1024;

#[derive(Debug, PartialEq)]
pub enum Header {
    Incomplete,
    Invalid,
    /// A proxy's own health check has no client.
    Complete {
        length: usize,
        client: Option<IpAddr>,
    },
}

pub fn parse(bytes: &[u8]) -> Header {
    match HeaderResult::parse(bytes) {
        HeaderResult::V1(Ok(header)) => {
            let client = match header.addresses {
                v1::Addresses::Tcp4(addresses) => Some(addresses.source_address.into()),
                v1::Addresses::Tcp6(addresses) => Some(addresses.source_address.into()),
                v1::Addresses::Unknown => None,
            };
            Header::Complete { length: header.header.len(), client }
        }
        HeaderResult::V2(Ok(header)) => {
            let client = match header.addresses {
                v2::Addresses::IPv4(addresses) => Some(addresses.source_address.into()),
                v2::Addresses::IPv6(addresses) => Some(addresses.source_address.into()),
                _ => None,
            };
            Header::Complete { length: header.len(), client }
        }
        result if result.is_incomplete() && bytes.len() < MAX_HEADER => Header::Incomplete,
        _ => Header::Invalid,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_versions_name_the_client_and_leave_what_follows() {
        let one = b"PROXY TCP4 192.0.2.7 192.0.2.1 5000 8085\r\n\xff\xfe";
        let two = b"\r\n\r\n\0\r\nQUIT\n\x21\x11\0\x0c\xc0\0\x02\x07\xc0\0\x02\x01\x13\x88\x1f\x95\xff\xfe";
        for bytes in [&one[..], two] {
            assert_eq!(parse(bytes), Header::Complete { length: bytes.len() - 2, client: "192.0.2.7".parse().ok() });
            assert_eq!(parse(&bytes[..4]), Header::Incomplete);
        }
        assert_eq!(parse(b"\x05hello\r\n"), Header::Invalid);
    }
}
