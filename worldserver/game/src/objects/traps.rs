//! What a player sets off by stepping somewhere: traps and area triggers.

use crate::agenda::Task;
use crate::entities::Key;
use crate::scripts::{Argument, Hook};
use crate::spells::Shot;
use crate::{Circle, Map, ObjectKind};
use glam::Vec3;
use gridrealm_proto::{Used, event};
use gridrealm_spatial::Rect;

impl Map {
    pub(super) fn trap_circle(&self, key: Key) -> Option<Circle> {
        let entity = &self.entities.all[key];
        let ObjectKind::Trap { radius, .. } = entity.object()?.row.template.kind else { return None };
        (radius > 0.0).then(|| Circle { centre: entity.pose.point.truncate(), z: Some(entity.pose.point.z), radius })
    }

    pub(crate) fn step_on_traps(&mut self, player: Key, from: Vec3, to: Vec3) {
        let mut near = Vec::new();
        self.objects.traps.overlapping(Rect::of([from.truncate(), to.truncate()]), |key| near.push(key));
        for key in near {
            if self.trap_circle(key).is_some_and(|circle| circle.is_touched(from, to)) {
                self.spring(key, player);
            }
        }
    }

    /// Does nothing unless it is a trap that is set.
    pub(super) fn spring(&mut self, key: Key, victim: Key) {
        let entity = &self.entities.all[key];
        let Some(object) = entity.object().filter(|it| it.resets_at.is_none()) else { return };
        let ObjectKind::Trap { level, spell, cooldown, .. } = object.row.template.kind.clone() else { return };
        if self.is_exposed(victim, entity.audience.phases) {
            self.set_reset(key, Some(self.now + cooldown));
            self.visibility.event(key, event::Kind::Used(Used {}));
            self.entity_hook(key, Hook::OnUse, || vec![victim.into()]);
            let (mut source, aim) = (self.source(key), self.aim_at(victim));
            source.level = level;
            spell.into_iter().for_each(|spell| self.soon(Task::Land(Box::new(Shot { source, spell, aim }))));
        }
    }

    /// Its spell lands from the agenda, so that two which throw a player to and fro cannot hold up the tick.
    pub(crate) fn set_off_trigger(&mut self, player: Key, index: usize) {
        let layout = self.layout.clone();
        let (_, trigger) = &layout.triggers.all[index];
        if self.is_alive(player) {
            let (source, aim) = (self.source(player), self.aim_at(player));
            trigger
                .spell
                .iter()
                .for_each(|it| self.soon(Task::Land(Box::new(Shot { source, spell: it.clone(), aim }))));
            self.play_scene(player, trigger.scene);
            self.hook(&trigger.script, Hook::OnTrigger, || vec![player.into(), Argument::integer(trigger.id)]);
        }
    }
}
