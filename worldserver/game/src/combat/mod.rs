//! Fighting: swings, the attack table, damage and healing, and death.

mod attack_table;
mod damage;
mod experience;
mod melee;

pub(crate) use damage::{Blow, Source};
pub(crate) use melee::Obstacle;
