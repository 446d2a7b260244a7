//! Spells: from the wish to cast one (`casting`), by what it is aimed at (`aiming`) and whom it lands on (`landing`), to
//! what it does (`effects`, `auras`).

mod aiming;
mod auras;
mod casting;
mod effects;
mod landing;
mod learning;

pub(crate) use aiming::Aim;
pub(crate) use auras::ActiveAura;
pub(crate) use casting::Cast;
pub(crate) use landing::{Pulse, Shot};
