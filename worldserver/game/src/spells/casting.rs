//! A cast from its start to its release: what it takes, how long, and what breaks it.

use super::{Aim, Shot};
use crate::agenda::Task;
use crate::entities::{Key, Pose};
use crate::scripts::Hook;
use crate::{Aimed, GameTime, Map, Spell, SpellId, millis};
use glam::Vec3;
use gridrealm_proto::server_message::Kind;
use gridrealm_proto::{self as proto, CastStage, CastStatus, Casting, Reason, Refusal, event};
use std::sync::Arc;
use std::time::Duration;

/// A cast may arrive this much before the global cooldown ends. The next one ends no sooner for it.
const EARLY: Duration = Duration::from_millis(150);
/// How many yards a target may get past the range while a cast is under way.
const LEEWAY: f32 = 3.0;

pub(crate) struct Cast {
    pub spell: Arc<Spell>,
    aim: Aim,
    /// Its release, or the channel's next pulse or end.
    pub due: GameTime,
    /// Of a channel: its next pulse, and its end.
    channel: Option<(GameTime, GameTime)>,
}

impl Map {
    pub(crate) fn cast_for_player(&mut self, key: Key, cast: proto::Cast) -> Result<(), Refusal> {
        let spell = self.catalog.spells.get(&cast.spell).filter(|spell| self.knows(key, spell.id)).cloned();
        let spell = spell.ok_or_else(|| Refusal::not_allowed("you do not know that spell"))?;
        let target =
            (cast.entity != 0 && spell.aimed != Aimed::Caster).then(|| self.in_view(key, cast.entity)).transpose()?;
        self.begin_cast(key, spell, target, cast.point.map(|it| Vec3::new(it.x, it.y, it.z)))
    }

    pub(crate) fn begin_cast(
        &mut self,
        key: Key,
        spell: Arc<Spell>,
        target: Option<Key>,
        point: Option<Vec3>,
    ) -> Result<(), Refusal> {
        let (unit, now) = (self.unit(key), self.now);
        unit.check_able()?;
        let wait = now.until(self.cooldown_end(key, spell.id));
        if unit.cast.is_some() {
            return Err(Refusal::new(Reason::NotReady, "you are casting another spell"));
        } else if !wait.is_zero() {
            return Err(Refusal::new(
                Reason::NotReady,
                format!("{} is ready in {:.1} s", spell.name, wait.as_secs_f32()),
            ));
        } else if !spell.global_cooldown.is_zero() && now + EARLY < unit.ready_at {
            return Err(Refusal::new(Reason::NotReady, "the global cooldown is running"));
        }
        let aim = self.take_aim(key, &spell, target, point)?;
        self.check_means(key, &spell)?;
        self.check_aim(key, &spell, aim, 0.0)?;

        let unit = self.unit_mut(key);
        unit.ready_at = unit.ready_at.max(now) + spell.global_cooldown;
        if self.entities.creature(key).is_some() && (!spell.cast_time.is_zero() || spell.channel.is_some()) {
            self.halt(key);
        }
        if spell.aimed != Aimed::Caster {
            self.turn_creature_to(key, aim.point);
        }
        if spell.cast_time.is_zero() {
            self.release(key, spell, aim);
        } else {
            self.show_stage(key, &spell, aim, CastStage::Started, spell.cast_time);
            self.unit_mut(key).cast = Some(Box::new(Cast { due: now + spell.cast_time, spell, aim, channel: None }));
            self.reschedule(key);
        }
        Ok(())
    }

    pub(crate) fn cooldown_end(&self, key: Key, spell: SpellId) -> GameTime {
        self.unit(key).cooldowns.iter().find(|(id, _)| *id == spell).map_or(self.now, |&(_, end)| end)
    }

    pub(super) fn start_cooldown(&mut self, key: Key, spell: SpellId, length: Duration) {
        let (now, end) = (self.now, self.cooldown_end(key, spell).max(self.now + length));
        let cooldowns = &mut self.unit_mut(key).cooldowns;
        cooldowns.retain(|&(id, end)| id != spell && end > now);
        cooldowns.extend((end > now).then_some((spell, end)));
    }

    fn check_means(&self, key: Key, spell: &Spell) -> Result<(), Refusal> {
        let (unit, name) = (self.unit(key), &spell.name);
        if unit.power < spell.cost {
            let power = self.entities.player(key).map_or("power", |it| &self.catalog.class(it.class).power_name);
            Err(Refusal::new(
                Reason::NoPower,
                format!("{name} takes {} {power}, and you have {}", spell.cost, unit.power),
            ))
        } else if spell.needs_stealth && !unit.is_stealthed {
            Err(Refusal::not_allowed(format!("{name} needs stealth")))
        } else if spell.needs_peace && unit.is_in_combat() {
            Err(Refusal::not_allowed(format!("{name} cannot be cast in combat")))
        } else {
            Ok(())
        }
    }

    fn release(&mut self, key: Key, spell: Arc<Spell>, aim: Aim) {
        self.set_power(key, self.unit(key).power.saturating_sub(spell.cost));
        self.start_cooldown(key, spell.id, spell.cooldown);
        if spell.aimed != Aimed::Caster {
            self.break_stealth(key);
        }
        let Some((length, interval)) = spell.channel else { return self.cast_at_once(key, spell, aim) };
        self.announce(key, &spell, aim, CastStage::Channelling, length);
        let (pulse, end) = (self.now + interval, self.now + length);
        self.unit_mut(key).cast = Some(Box::new(Cast { spell, aim, due: pulse.min(end), channel: Some((pulse, end)) }));
        self.reschedule(key);
    }

    /// With no checks, time or cost. Any entity can.
    pub(crate) fn cast_at_once(&mut self, key: Key, spell: Arc<Spell>, aim: Aim) {
        self.announce(key, &spell, aim, CastStage::Done, self.flight_time(key, &spell, aim));
        self.launch(key, spell, aim);
    }

    fn announce(&mut self, key: Key, spell: &Spell, aim: Aim, stage: CastStage, duration: Duration) {
        self.combat.casts += 1;
        self.show_stage(key, spell, aim, stage, duration);
        self.hook(&spell.script, Hook::OnCast, || vec![key.into(), aim.target.unwrap_or_default().into()]);
    }

    fn flight_time(&self, key: Key, spell: &Spell, aim: Aim) -> Duration {
        let there = self.point_of(aim);
        Duration::try_from_secs_f32(self.point(key).distance(there) / spell.speed).unwrap_or_default()
    }

    fn launch(&mut self, key: Key, spell: Arc<Spell>, aim: Aim) {
        let flight = self.flight_time(key, &spell, aim);
        let shot = Shot { source: self.source(key), spell, aim };
        if flight.is_zero() {
            self.land(&shot);
        } else {
            self.agenda.add(self.now + flight, Task::Land(Box::new(shot)));
        }
    }

    fn show_stage(&mut self, key: Key, spell: &Spell, aim: Aim, stage: CastStage, duration: Duration) {
        let point = aim.target.is_none().then(|| Pose { point: aim.point, facing: 0.0 }.into());
        let casting = Casting { spell: spell.id, stage: stage.into(), target: 0, point, duration_ms: millis(duration) };
        self.visibility.event_naming(key, aim.target.filter(|&target| target != key), event::Kind::Casting(casting));
        if stage != CastStage::Failed {
            self.visibility
                .send(key, Kind::CastStatus(CastStatus { spell: spell.id, stage: stage.into(), failure: None }));
        }
    }

    pub(crate) fn update_cast(&mut self, key: Key) {
        let now = self.now;
        while let Some(mut cast) = self.unit_mut(key).cast.take_if(|cast| cast.due <= now) {
            let means = if cast.channel.is_some() { Ok(()) } else { self.check_means(key, &cast.spell) };
            let (spell, aim) = (cast.spell.clone(), cast.aim);
            match (cast.channel, means.and_then(|()| self.check_aim(key, &spell, aim, LEEWAY))) {
                (Some((pulse, end)), _) if pulse > end => {
                    self.show_stage(key, &spell, aim, CastStage::ChannelEnded, Duration::ZERO)
                }
                (_, Err(cause)) => self.fail(key, &cast, cause),
                (None, Ok(())) => self.release(key, spell, aim),
                (Some((pulse, end)), Ok(())) => {
                    let next = pulse + spell.channel.map_or(Duration::MAX, |(_, interval)| interval);
                    (cast.due, cast.channel) = (next.min(end), Some((next, end)));
                    self.unit_mut(key).cast = Some(cast);
                    self.launch(key, spell, aim);
                }
            }
        }
    }

    fn fail(&mut self, key: Key, cast: &Cast, cause: Refusal) {
        self.show_stage(key, &cast.spell, cast.aim, CastStage::Failed, Duration::ZERO);
        let status = CastStatus { spell: cast.spell.id, stage: CastStage::Failed.into(), failure: Some(cause) };
        self.visibility.send(key, Kind::CastStatus(status));
    }

    /// Ends far sight too. Gives the spell that was being cast.
    pub(crate) fn interrupt(&mut self, key: Key, cause: Refusal) -> Option<SpellId> {
        self.end_far_sight(key);
        let cast = self.unit_mut(key).cast.take()?;
        self.fail(key, &cast, cause);
        Some(cast.spell.id)
    }
}
