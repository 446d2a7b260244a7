//! The models of one map instance that come and go, such as closed doors.

use super::{Bih, Hit, Placed};
use crate::Ray;
use std::collections::BTreeMap;
use std::time::Duration;

const REBUILD_INTERVAL: Duration = Duration::from_millis(200);

/// Answers are exact at all times: what has come since the last rebuild is tested one by one, and what has gone is
/// passed over.
#[derive(Clone, Default)]
pub struct DynamicTree {
    placed: BTreeMap<u64, Placed>,
    tree: Bih,
    /// The id of each of the tree's items.
    in_tree: Vec<u64>,
    newcomers: Vec<u64>,
    is_stale: bool,
    since_rebuild: Duration,
    pub rebuilds: u64,
}

impl DynamicTree {
    pub fn is_empty(&self) -> bool {
        self.placed.is_empty()
    }

    pub(crate) fn insert(&mut self, placed: Placed) {
        self.newcomers.push(placed.id);
        self.placed.insert(placed.id, placed);
        self.is_stale = true;
    }

    pub(crate) fn remove(&mut self, id: u64) -> Option<Placed> {
        self.placed.remove(&id).inspect(|_| self.is_stale = true)
    }

    pub(crate) fn update(&mut self, diff: Duration) {
        self.since_rebuild = self.since_rebuild.saturating_add(diff);
        if self.is_stale && self.since_rebuild >= REBUILD_INTERVAL {
            self.tree = Bih::new(self.placed.values().map(|placed| placed.bounds).zip(0..));
            self.in_tree = self.placed.keys().copied().collect();
            self.newcomers.clear();
            (self.is_stale, self.since_rebuild, self.rebuilds) = (false, Duration::ZERO, self.rebuilds + 1);
        }
    }

    #[inline]
    pub fn first_hit(&self, ray: &Ray) -> Option<(Hit, &Placed)> {
        if self.is_empty() { None } else { self.search(ray) }
    }

    fn search(&self, ray: &Ray) -> Option<(Hit, &Placed)> {
        let mut nearest = None;
        let mut meet = |id, limit| {
            let placed = self.placed.get(&id).filter(|placed| placed.bounds.clip(ray, limit).is_some());
            let found = placed.and_then(|placed| Some((placed.first_hit(ray, limit)?, placed)));
            found.map_or(limit, |found| nearest.insert(found).0.share)
        };
        let limit = self.newcomers.iter().fold(1.0, |limit, &id| meet(id, limit));
        self.tree.along(ray, limit, |index, limit| meet(self.in_tree[index as usize], limit));
        nearest
    }
}
