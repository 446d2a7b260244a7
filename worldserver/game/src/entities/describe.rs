//! An entity as clients are told of it.

use super::{Entities, Entity, Key, Role};
use crate::units::Unit;
use crate::{GameTime, millis};
use gridrealm_proto::{self as proto, Auras, Fields, Update};

/// Fields that change together.
#[derive(Clone, Copy)]
pub(crate) enum Aspect {
    /// Dead, a ghost, or open.
    State = 1,
    Health = 2,
    /// Level, faction and the most health.
    Standing = 4,
    Combat = 8,
    Auras = 16,
    Fields = 32,
}

fn auras(unit: &Unit, now: GameTime) -> Vec<proto::Aura> {
    let remaining = |ends: Option<GameTime>| ends.map_or(0, |ends| millis(now.until(ends)).max(1));
    unit.auras
        .iter()
        .map(|it| proto::Aura { aura: it.aura.id, stacks: it.stacks, remaining_ms: remaining(it.ends) })
        .collect()
}

fn path(entity: &Entity, now: GameTime) -> Option<proto::Path> {
    let walk = entity.creature()?.walk.as_ref()?;
    Some(proto::Path { points: walk.ahead(now).map(Into::into).collect(), speed: walk.speed })
}

impl Entities {
    /// The id of `other` for what is said of `subject`: 0 unless all who see the subject may see it too.
    pub fn id_beside(&self, subject: Key, other: Option<Key>) -> u32 {
        let other = other.and_then(|other| self.all.get(other));
        other.filter(|other| self.all[subject].audience.is_within(other.audience)).map_or(0, |other| other.id)
    }

    /// Fills in a create, keeping its name's buffer.
    pub fn describe(&self, key: Key, now: GameTime, create: &mut proto::Entity) {
        let entity = &self.all[key];
        *create = proto::Entity {
            id: entity.id,
            kind: entity.kind().into(),
            name: std::mem::take(&mut create.name),
            entry: entity.entry(),
            position: Some(entity.pose_at(now).into()),
            path: path(entity, now),
            fields: entity.fields.to_fields(),
            ..Default::default()
        };
        create.name.clone_from(entity.name());
        if let Some(unit) = &entity.unit {
            (create.level, create.faction, create.dead) = (unit.level, unit.faction, unit.is_dead());
            (create.health, create.max_health, create.auras) = (unit.health, unit.max_health(), auras(unit, now));
            (create.in_combat, create.target) = (unit.is_in_combat(), self.id_beside(key, unit.victim));
        }
        match &entity.role {
            Role::Player(player) => {
                (create.class, create.team, create.ghost) = (player.class, player.team.into(), player.is_ghost)
            }
            Role::Creature(creature) => {
                (create.rank, create.owner) = (creature.spawn.template.rank as u32, self.id_beside(key, creature.owner))
            }
            Role::Object(object) => {
                let template = &object.row.template;
                (create.display, create.size, create.open) = (template.display, template.size, object.is_open);
            }
            Role::Marker(marker) => create.size = marker.radius,
        }
    }

    /// `aspects` has a bit for each `Aspect` that changed.
    pub fn update(&self, key: Key, now: GameTime, moved: bool, aspects: u8) -> Update {
        let entity = &self.all[key];
        let changed = |aspect: Aspect| Some(entity).filter(|_| aspects & aspect as u8 != 0);
        let unit = |aspect| changed(aspect).and_then(|entity| entity.unit.as_deref());
        Update {
            id: entity.id,
            position: moved.then(|| entity.pose_at(now).into()),
            path: moved.then(|| path(entity, now)).flatten(),
            dead: unit(Aspect::State).map(Unit::is_dead),
            ghost: changed(Aspect::State).and_then(Entity::player).map(|player| player.is_ghost),
            open: changed(Aspect::State).and_then(Entity::object).map(|object| object.is_open),
            health: unit(Aspect::Health).map(|unit| unit.health),
            max_health: unit(Aspect::Standing).map(Unit::max_health),
            level: unit(Aspect::Standing).map(|unit| unit.level),
            faction: unit(Aspect::Standing).map(|unit| unit.faction),
            in_combat: unit(Aspect::Combat).map(Unit::is_in_combat),
            target: unit(Aspect::Combat).map(|unit| self.id_beside(key, unit.victim)),
            auras: unit(Aspect::Auras).map(|unit| Auras { all: auras(unit, now) }),
            fields: changed(Aspect::Fields).map(|entity| Fields { all: entity.fields.to_fields() }),
        }
    }
}
