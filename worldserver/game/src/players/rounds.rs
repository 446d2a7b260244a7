//! What is done for each player twice a second, a tenth of them at a time.

use crate::Map;
use crate::entities::Key;

const SHIFTS: u64 = 10;
const SHIFT_MILLIS: u64 = 50;

#[derive(Default)]
pub(super) struct Rounds {
    shifts: [Vec<Key>; SHIFTS as usize],
    last_shift: u64,
}

impl Rounds {
    pub fn add(&mut self, key: Key) {
        self.shifts.iter_mut().min_by_key(|shift| shift.len()).into_iter().for_each(|shift| shift.push(key));
    }
}

impl Map {
    pub(crate) fn make_rounds(&mut self) {
        let current = self.now.millis() / SHIFT_MILLIS;
        let last = std::mem::replace(&mut self.players.rounds.last_shift, current);
        for shift in (last + 1..=current).rev().take(SHIFTS as usize).map(|shift| (shift % SHIFTS) as usize) {
            let mut keys = std::mem::take(&mut self.players.rounds.shifts[shift]);
            keys.retain(|&key| self.entities.all.contains_key(key));
            for &key in &keys {
                self.be_noticed(key);
                self.report_to_group(key);
            }
            self.players.rounds.shifts[shift] = keys;
        }
    }
}
