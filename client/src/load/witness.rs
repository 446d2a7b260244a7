//! What witnesses check and time.

use super::Swarm;
use super::bot::Bot;
use gridrealm_proto::{Position, packed_move};
use std::time::{Duration, Instant};

/// Yards allowed for frames that are on their way.
const SLACK: f32 = 5.0;
/// The same for one who has just been put somewhere.
const SETTLING: Duration = Duration::from_millis(500);
/// The x and y of a packed move. A bot may not know its z.
const PLANE_BITS: u64 = (1 << 22) - 1;

impl Swarm {
    pub(super) fn check_view(&mut self, witness: usize) {
        let now = Instant::now();
        let has_settled = |bot: &&Bot| now > bot.placed + SETTLING;
        let Some(Bot { view: Some(view), player: Some(own), .. }) = self.bots.get(witness).filter(has_settled) else {
            return;
        };
        let is_within =
            |yards: f32, a: &Position, b: &Position| (a.x - b.x).powi(2) + (a.y - b.y).powi(2) <= yards * yards;
        for other in self.bots.iter().filter(has_settled).filter_map(|bot| bot.player.as_ref()) {
            if (other.map, other.instance) == (own.map, own.instance)
                && is_within(own.visibility_distance - SLACK, &own.position, &other.position)
            {
                let is_right =
                    view.get(other.entity).is_some_and(|seen| is_within(SLACK, &seen.position, &other.position));
                self.tally.checked += 1;
                self.tally.missed += u64::from(!is_right);
            }
        }
    }

    pub(super) fn time_moves(&mut self, witness: usize, moves: &[u64]) {
        let Some((map, instance, own)) = self.bots[witness].identity().filter(|_| !moves.is_empty()) else { return };
        let now = Instant::now();
        for &seen in moves.iter().filter(|&&packed| packed_move::entity(packed) != own) {
            let Some(&mover) = self.by_entity.get(&(map, instance, packed_move::entity(seen))) else { continue };
            if let Some((_, sent_at)) = self.bots[mover].sent.iter().find(|(sent, _)| (sent ^ seen) & PLANE_BITS == 0) {
                self.tally.latency_us.saturating_record((now - *sent_at).as_micros() as u64);
            }
        }
    }
}
