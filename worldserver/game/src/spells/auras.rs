//! Auras: gaining, stacking, ticking and losing them, and their stored form.

use crate::combat::{Blow, Source};
use crate::entities::{Aspect, Key};
use crate::{Aura, AuraId, GameTime, Map, SavedAura, SpellId};
use gridrealm_proto::{HitKind, Refusal};
use std::sync::Arc;
use std::time::Duration;

/// On one unit. Past it, the one that would end soonest makes room.
const MAX_AURAS: usize = 64;
/// Ticks further behind than this are not made up.
const MAX_CATCH_UP: Duration = Duration::from_secs(60);

pub(crate) struct ActiveAura {
    pub aura: Arc<Aura>,
    pub stacks: u32,
    pub ends: Option<GameTime>,
    tick_at: Option<GameTime>,
    source: Source,
    spell: SpellId,
}

impl ActiveAura {
    pub fn next_due(&self) -> Option<GameTime> {
        self.tick_at.into_iter().chain(self.ends).min()
    }

    pub fn save(&self, now: GameTime) -> SavedAura {
        let Source { level, spell_power, damage_done, .. } = self.source;
        let left = |at: GameTime| now.until(at).as_millis() as u64;
        let (remaining_ms, tick_ms) = (self.ends.map(left), self.tick_at.map(left));
        SavedAura {
            aura: self.aura.id,
            stacks: self.stacks,
            remaining_ms,
            tick_ms,
            spell: self.spell,
            level,
            spell_power,
            damage_done,
        }
    }
}

impl Map {
    /// A second one refreshes the first and adds a stack. Only a periodic aura is kept apart for each caster.
    pub(crate) fn add_aura(&mut self, key: Key, aura: &Arc<Aura>, source: &Source, spell: SpellId) {
        let (now, entities) = (self.now, &self.entities.all);
        let is_ours = |it: &ActiveAura| it.source.key == source.key || !entities.contains_key(it.source.key);
        let Some(unit) = self.living(key).filter(|_| !self.is_evading(key)) else { return };
        let same = unit.auras.iter().position(|it| it.aura.id == aura.id && (aura.tick.is_none() || is_ours(it)));
        let auras = &mut self.unit_mut(key).auras;
        let earlier = same.map(|index| auras.remove(index));
        if auras.len() >= MAX_AURAS {
            auras.remove(
                (0..auras.len()).min_by_key(|&index| auras[index].ends.unwrap_or(GameTime::NEVER)).unwrap_or(0),
            );
        }
        auras.push(ActiveAura {
            stacks: earlier.as_ref().map_or(1, |it| it.stacks + 1).min(aura.max_stacks),
            ends: aura.duration.map(|duration| now + duration),
            tick_at: aura.tick.as_ref().map(|tick| earlier.and_then(|it| it.tick_at).unwrap_or(now + tick.interval)),
            aura: aura.clone(),
            source: *source,
            spell,
        });
        self.auras_changed(key);
    }

    /// Those whose rows are gone are dropped.
    pub(crate) fn restore_auras(&mut self, key: Key, saved: Vec<SavedAura>) {
        let after = |millis: u64| self.now + Duration::from_millis(millis);
        let restore = |SavedAura { aura, stacks, remaining_ms, tick_ms, spell, level, spell_power, damage_done }| {
            let aura = self.catalog.auras.get(&aura)?.clone();
            Some(ActiveAura {
                stacks: stacks.clamp(1, aura.max_stacks),
                ends: remaining_ms.map(after),
                tick_at: aura.tick.as_ref().map(|_| after(tick_ms.unwrap_or(0))),
                source: Source { spell_power, damage_done, ..Source::nobody(level) },
                aura,
                spell,
            })
        };
        self.unit_mut(key).auras = saved.into_iter().filter_map(restore).take(MAX_AURAS).collect();
        self.auras_changed(key);
    }

    /// False if there was none.
    pub(crate) fn remove_auras(&mut self, key: Key, mut is_doomed: impl FnMut(&ActiveAura) -> bool) -> bool {
        let any = self.unit_mut(key).auras.extract_if(.., |it| is_doomed(it)).count() > 0;
        if any {
            self.auras_changed(key);
        }
        any
    }

    fn auras_changed(&mut self, key: Key) {
        self.visibility.changed(key, Aspect::Auras);
        self.refresh_unit(key);
        self.reschedule(key);
    }

    pub(crate) fn break_stealth(&mut self, key: Key) {
        if self.unit(key).is_stealthed {
            self.remove_auras(key, |it| it.aura.hides);
        }
    }

    pub(super) fn dispel(&mut self, key: Key, harmful: bool, mut count: usize) {
        self.remove_auras(key, |it| {
            let goes = count > 0 && it.aura.is_dispellable && it.aura.is_harmful == harmful;
            count -= usize::from(goes);
            goes
        });
    }

    pub(crate) fn cancel_aura(&mut self, key: Key, aura: AuraId) -> Result<(), Refusal> {
        let removed = self.remove_auras(key, |it| it.aura.id == aura && !it.aura.is_harmful);
        removed.then_some(()).ok_or_else(|| Refusal::not_allowed("you have no such aura that you could drop"))
    }

    pub(crate) fn update_auras(&mut self, key: Key) {
        let now = self.now;
        let is_due = |it: &&mut ActiveAura| it.tick_at.is_some_and(|at| at <= now.min(it.ends.unwrap_or(now)));
        // A tick can change the list, so it is searched afresh each time.
        while let Some(active) = self.unit_mut(key).auras.iter_mut().find(is_due) {
            let Some((tick, at)) = active.aura.tick.clone().zip(active.tick_at) else { break };
            active.tick_at = Some(if at + MAX_CATCH_UP < now { now } else { at } + tick.interval);
            let (source, spell, stacks) = (active.source, active.spell, active.stacks as f32);
            let amount = source.roll(tick.amount, false, &mut self.rng) * stacks;
            match tick.heals {
                true => self.heal(source.key, key, spell, amount, HitKind::Heal),
                false => self.harm(&source, key, Blow { spell, is_direct: false, ..Blow::plain(amount) }),
            }
        }
        self.remove_auras(key, |it| it.ends.is_some_and(|ends| ends <= now));
    }
}
