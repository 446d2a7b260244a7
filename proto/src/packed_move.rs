//! The 64-bit moves of `Frame.moves`. `view.proto` gives the layout.

use crate::Position;
use std::f32::consts::TAU;

const STEPS_PER_YARD: f32 = 16.0;
const AXIS_BITS: u32 = 11;
const AXIS_MASK: i32 = (1 << AXIS_BITS) - 1;
const FACING_STEPS: f32 = 256.0;
const FACING_SHIFT: u32 = 3 * AXIS_BITS;
const ID_SHIFT: u32 = FACING_SHIFT + 8;

pub const MAX_ENTITY_ID: u32 = (1 << (64 - ID_SHIFT)) - 1;
/// A move unpacks correctly against any position nearer than this on each axis, in yards.
pub const REACH: f32 = 63.0;

fn steps(yards: f32) -> i32 {
    (yards * STEPS_PER_YARD).round_ties_even() as i32
}

pub fn pack(entity: u32, position: &Position) -> u64 {
    let axis = |yards: f32, index: u32| ((steps(yards) & AXIS_MASK) as u64) << (index * AXIS_BITS);
    let facing = (position.facing * (FACING_STEPS / TAU)).round_ties_even() as i32 as u8;
    axis(position.x, 0)
        | axis(position.y, 1)
        | axis(position.z, 2)
        | u64::from(facing) << FACING_SHIFT
        | u64::from(entity) << ID_SHIFT
}

pub fn entity(packed: u64) -> u32 {
    (packed >> ID_SHIFT) as u32
}

/// The position that `packed` means for an entity last known at `known`.
pub fn unpack(packed: u64, known: &Position) -> Position {
    let axis = |known: f32, index: u32| {
        let known = steps(known);
        let wrapped = ((packed >> (index * AXIS_BITS)) as i32).wrapping_sub(known);
        let signed = wrapped << (32 - AXIS_BITS) >> (32 - AXIS_BITS);
        known.wrapping_add(signed) as f32 / STEPS_PER_YARD
    };
    let facing = f32::from((packed >> FACING_SHIFT) as u8) * (TAU / FACING_STEPS);
    Position { x: axis(known.x, 0), y: axis(known.y, 1), z: axis(known.z, 2), facing }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn moves_come_back_within_a_sixteenth_of_a_yard_and_a_256th_of_a_turn() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let id = rng.u32(1..=MAX_ENTITY_ID);
            let mut within = |reach: f32| (rng.f32() * 2.0 - 1.0) * reach;
            let sent = Position { x: within(17e3), y: within(17e3), z: within(2e3), facing: within(TAU) };
            let known = Position { x: sent.x + within(REACH), y: sent.y + within(REACH), z: sent.z - REACH, ..sent };
            let packed = pack(id, &sent);
            let got = unpack(packed, &known);
            assert_eq!(entity(packed), id);
            assert!((got.x - sent.x).hypot(got.y - sent.y).hypot(got.z - sent.z) <= 1.0 / 16.0);
            let turn = ((got.facing - sent.facing) / TAU).rem_euclid(1.0);
            assert!(turn.min(1.0 - turn) <= 1.0 / 256.0);
        }
    }
}
