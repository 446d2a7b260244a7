//! Finding entities: by where they are, and by what a client calls them.

use super::Key;
use crate::Map;
use glam::{Vec2, Vec3};
use gridrealm_proto::{Reason, Refusal};
use gridrealm_spatial::{Bounds, CellCoord, Rect};

/// A walker's place in the index is brought up to date at least every this many yards.
pub(crate) const STALENESS: f32 = 8.0;
/// For a timer that fires late.
const SLACK: f32 = 1.0;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Among {
    Players,
    /// The creatures that attack on sight.
    Keen,
    All,
}

impl Map {
    /// Those within `radius` of a point in the x-y plane. A walking creature counts where its last timer left it.
    pub(crate) fn in_range(&self, centre: Vec2, radius: f32, among: Among) -> Vec<Key> {
        let mut found = Vec::new();
        let is_near = |spot: Vec2| spot.distance_squared(centre) <= radius * radius;
        let is_wanted = |key: &Key| {
            let entity = &self.entities.all[*key];
            is_near(entity.pose.point.truncate()) && (among == Among::All || entity.player().is_some())
        };
        if let Some(quadtree) = self.entities.quadtree.as_ref().filter(|_| among != Among::Keen) {
            quadtree.overlapping(Rect::around(centre, radius), |key| found.extend(Some(key).filter(is_wanted)));
            return found;
        }
        for (players, others) in CellCoord::covering(centre, radius).map(|cell| self.grids.members(cell)) {
            if among != Among::Keen {
                found.extend(players.iter().copied().filter(is_wanted));
            }
            if among != Among::Players {
                found.extend(
                    others.iter().filter(|it| (it.is_keen || among == Among::All) && is_near(it.spot)).map(|it| it.key),
                );
            }
        }
        found
    }

    /// Those that are now within `radius` and that `is_wanted` takes, nearest first.
    pub(crate) fn around(&self, centre: Vec3, radius: f32, is_wanted: impl Fn(Key) -> bool) -> Vec<Key> {
        let measured = self
            .maybe_around(centre, radius, Among::All)
            .into_iter()
            .map(|key| (self.point(key).distance_squared(centre), key));
        let mut found: Vec<_> =
            measured.filter(|&(squared, key)| squared <= radius * radius && is_wanted(key)).collect();
        found.sort_unstable_by_key(|&(squared, key)| (squared.to_bits(), key));
        found.into_iter().map(|(_, key)| key).collect()
    }

    /// At least those that are now within `radius`.
    pub(crate) fn maybe_around(&self, centre: Vec3, radius: f32, among: Among) -> Vec<Key> {
        self.in_range(centre.truncate(), radius + STALENESS + SLACK, among)
    }

    /// At least all who are now within `margin` of a box.
    pub(crate) fn maybe_near(&self, bounds: Bounds, margin: f32) -> Vec<Key> {
        let area = bounds.footprint();
        self.maybe_around(bounds.centre().into(), area.min.distance(area.max) / 2.0 + margin, Among::All)
    }

    /// The ids of the entities within `radius` of a point, in no particular order.
    pub fn entities_near(&self, centre: Vec2, radius: f32) -> impl Iterator<Item = u32> {
        self.in_range(centre, radius, Among::All).into_iter().map(|key| self.entities.all[key].id)
    }

    /// What is hidden, far off or gone is refused alike, so that a guess reveals nothing.
    pub(crate) fn in_view(&self, player: Key, id: u32) -> Result<Key, Refusal> {
        self.entities.by_id(id).filter(|&key| key == player || self.visibility.sees(player, key)).ok_or_else(unseen)
    }
}

pub(crate) fn unseen() -> Refusal {
    Refusal::new(Reason::NotFound, "there is no such target in view")
}
