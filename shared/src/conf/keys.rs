//! Tells our keys from TrinityCore's and from mistakes.

use super::Server;
use super::syntax::{normalise, settings};

const TRINITYCORE_KEYS: &str = include_str!("trinitycore_keys.txt");
/// A key this few edits from one of ours is a slip, whatever family it seems to be of.
const SLIP_DISTANCE: usize = 2;

pub(super) enum Verdict {
    Ours,
    /// TrinityCore's, or our other server's.
    Unused,
    Misspelt(&'static str),
    Unknown(&'static str),
}

pub(super) struct Keys {
    ours: Vec<(String, &'static str)>,
    unused: Vec<String>,
    unused_prefixes: Vec<String>,
}

pub(super) fn keys_of(server: Server) -> impl Iterator<Item = &'static str> {
    settings(server.dist()).expect("the shipped conf files parse").into_iter().map(|setting| setting.key)
}

impl Keys {
    pub fn of(server: Server) -> Self {
        let listed = TRINITYCORE_KEYS.lines().filter(|line| !line.starts_with('#')).flat_map(str::split_whitespace);
        let known = listed.clone().chain(keys_of(Server::Auth)).chain(keys_of(Server::World));
        Self {
            ours: keys_of(server).map(|key| (normalise(key), key)).collect(),
            unused: known.map(normalise).collect(),
            unused_prefixes: listed.filter_map(|key| key.strip_suffix('*')).map(normalise).collect(),
        }
    }

    pub fn judge(&self, key: &str) -> Verdict {
        let key: String = normalise(key).chars().take(100).collect();
        if self.ours.iter().any(|(ours, _)| *ours == key) {
            return Verdict::Ours;
        }
        if self.unused.contains(&key) {
            return Verdict::Unused;
        }
        let distances = self.ours.iter().map(|(ours, name)| (strsim::osa_distance(ours, &key), *name));
        match distances.min().expect("each server has keys") {
            (..=SLIP_DISTANCE, nearest) => Verdict::Misspelt(nearest),
            _ if self.unused_prefixes.iter().any(|prefix| key.starts_with(prefix)) => Verdict::Unused,
            (_, nearest) => Verdict::Unknown(nearest),
        }
    }
}
