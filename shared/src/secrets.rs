//! Random tokens.

use sha2::{Digest, Sha256};

/// 256 random bits, as hex.
pub fn token() -> String {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes).expect("the system has a source of randomness");
    hex::encode(bytes)
}

/// What to store or look up in place of a token, so that neither a leak nor timing gives it away.
pub fn fingerprint(token: &str) -> String {
    hex::encode(Sha256::digest(token))
}
