//! The life of a grid, as a pure function.

use crate::GameTime;
use std::time::Duration;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum GridState {
    Invalid { requested: bool },
    Idle,
    Active,
    Removal { at: GameTime },
}

pub(super) struct Facts {
    pub loaded: bool,
    /// A player or an active object is near.
    pub watched: bool,
    /// `None` if grids never unload.
    pub clean_up_delay: Option<Duration>,
}

#[derive(Debug, PartialEq)]
pub(super) enum Effect {
    Load,
    Unload,
}

/// Looks at present facts rather than past events, so a missed event cannot strand a grid.
pub(super) fn next(state: GridState, facts: &Facts, now: GameTime) -> (GridState, Option<Effect>) {
    use GridState::*;
    match state {
        Invalid { requested: false } => (Invalid { requested: true }, Some(Effect::Load)),
        Invalid { .. } if facts.loaded => (Idle, None),
        Idle | Removal { .. } if facts.watched => (Active, None),
        Active if !facts.watched => (Idle, None),
        Idle => (facts.clean_up_delay.map_or(Idle, |delay| Removal { at: now + delay }), None),
        Removal { at } if now >= at => (Invalid { requested: false }, Some(Effect::Unload)),
        Invalid { .. } | Active | Removal { .. } => (state, None),
    }
}
