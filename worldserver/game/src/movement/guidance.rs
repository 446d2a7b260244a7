//! What a client with no map data can ask: the ground round it, and the way to a place.

use crate::Map;
use crate::entities::{Key, Pose};
use glam::Vec2;
use gridrealm_proto::server_message::Kind;
use gridrealm_proto::{GroundPatch, PathFound, PathOutcome, PathRequest, Reason, Refusal};
use gridrealm_spatial::{GridCoord, Outcome, Search, Surface, nav};

/// A ground patch reaches this many yards each way.
const PATCH_RADIUS: i32 = 16;
/// Without a height, a place this near the player's is taken to be on the same storey.
const SAME_STOREY: f32 = 2.0;
/// Past this many in a tick, searches are cut short, so that a crowd's requests cannot slow the map.
const FULL_SEARCHES_PER_TICK: u32 = 8;
const PATCHES_PER_TICK: u32 = 16;
const SHORT_SEARCH: Search = Search { budget: 64, ..Search::ROUTINE };

impl Map {
    pub(crate) fn send_ground(&mut self, key: Key) {
        self.this_tick.patches += 1;
        if self.this_tick.patches > PATCHES_PER_TICK {
            return self
                .visibility
                .send(key, Kind::Refusal(Refusal::new(Reason::TooFast, "the map is busy; ask again")));
        }
        let (ground, here) = (&self.ground, self.entities.all[key].pose.point);
        let (corner, side) = (here.truncate().round().as_ivec2() - PATCH_RADIUS, 2 * PATCH_RADIUS + 1);
        let sample = |index| {
            let spot = corner.as_vec2() + Vec2::new((index % side) as f32, (index / side) as f32);
            let z = ground.floor(spot.extend(here.z + SAME_STOREY)).or_else(|| ground.terrain()?.height(spot))?;
            // So that a thin wall shows, wherever it runs between the samples.
            ground.has_room(spot.extend(z), 0.5).then_some(z)
        };
        let samples: Vec<_> = (0..side * side).map(sample).collect();
        let heights = match ground.surface {
            Surface::Tiles(_) => Vec::new(),
            _ => samples.iter().map(|height| height.unwrap_or(0.0)).collect(),
        };
        let walkable = samples.iter().map(|height| height.is_some().into()).collect();
        let patch = GroundPatch { x: corner.x, y: corner.y, side: side as u32, walkable, heights };
        self.visibility.send(key, Kind::GroundPatch(patch));
    }

    pub(crate) fn send_path(&mut self, key: Key, PathRequest { x, y, z }: PathRequest) {
        let (Pose { point: from, facing }, spot) = (self.entities.all[key].pose, Vec2::new(x, y));
        let on_this_storey =
            || self.ground.land(spot, Some(from.z + 1.0)).filter(|it| (it.z - from.z).abs() <= SAME_STOREY);
        let goal = z.is_none().then(on_this_storey).flatten().or_else(|| self.ground.land(spot, z));
        self.this_tick.searches += 1;
        let search = if self.this_tick.searches <= FULL_SEARCHES_PER_TICK { Search::ROUTINE } else { SHORT_SEARCH };
        let search = Search { kinds: !(nav::Kind::Harmful as u8), ..search };
        let mut path = self.ground.path(from, goal.unwrap_or(spot.extend(z.unwrap_or(from.z))), search);
        self.ground.drape(&mut path);
        let is_unknown =
            self.ground.terrain().is_some() && !self.grids.is_loaded(GridCoord::of(spot)) && path.points.len() > 1;
        let outcome = match path.outcome {
            Outcome::Complete => PathOutcome::Complete,
            Outcome::Unreachable if !is_unknown => PathOutcome::Unreachable,
            _ => PathOutcome::Partial,
        };
        let points = path.points[1..].iter().map(|&point| Pose { point, facing }.into()).collect();
        self.visibility.send(key, Kind::PathFound(PathFound { points, outcome: outcome.into() }));
    }
}
