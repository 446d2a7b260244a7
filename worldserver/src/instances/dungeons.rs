//! Bindings: each copy of a dungeon belongs to one group, or to one character who is in none.

use crate::maps::MapKey;
use crate::sessions::SessionKey;
use crate::storage::Save;
use crate::world::World;
use gridrealm_game::{CharacterId, GroupId, InstanceId, MapId};
use gridrealm_proto::{Reason, Refusal};
use gridrealm_shared::unix_seconds;
use rustc_hash::FxHashSet;
use std::time::{Duration, Instant};

const HOUR: Duration = Duration::from_secs(3600);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Holder {
    Group(GroupId),
    Character(CharacterId),
}

impl std::fmt::Display for Holder {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Group(id) => write!(f, "group {id}"),
            Self::Character(id) => write!(f, "character {id}"),
        }
    }
}

#[derive(Clone, Copy)]
pub struct Binding {
    pub map: MapId,
    pub holder: Holder,
    /// In Unix seconds. It is reset then, or as soon after as it is empty.
    pub resets_at: Option<i64>,
}

impl World {
    pub(super) fn holder_for(&self, character: CharacterId) -> Holder {
        self.groups.of(character).map_or(Holder::Character(character), Holder::Group)
    }

    fn dungeons_of(&self, holder: Holder) -> Vec<MapKey> {
        let held = self.instances.by_holder.range((holder, 0)..=(holder, MapId::MAX));
        held.map(|(&(_, map), &instance)| MapKey { map, instance }).collect()
    }

    /// Makes one if there is none.
    pub(super) fn dungeon_for(
        &mut self,
        session: SessionKey,
        character: CharacterId,
        map: MapId,
        lasts: Option<Duration>,
    ) -> Result<InstanceId, String> {
        let holder = self.holder_for(character);
        if let Some(&instance) = self.instances.by_holder.get(&(holder, map)) {
            return Ok(instance);
        }
        let (most, is_staff) = (self.settings.instances_per_hour, self.is_staff(session));
        let opened = self.instances.opened.entry(self.sessions.all[session].details.account).or_default();
        if opened.len() >= most && !is_staff {
            return Err(format!("You have opened {most} dungeons within the hour; try again later."));
        }
        opened.push(Instant::now());
        let instance = self.instances.next_id();
        self.bind(
            instance,
            Binding { map, holder, resets_at: lasts.map(|lasts| unix_seconds() + lasts.as_secs() as i64) },
        );
        self.maps.create(&self.content, MapKey { map, instance });
        Ok(instance)
    }

    fn bind(&mut self, instance: InstanceId, binding: Binding) {
        let earlier = self.instances.dungeons.insert(instance, binding);
        earlier.map(|earlier| self.instances.by_holder.remove(&(earlier.holder, earlier.map)));
        if let Some(replaced) = self.instances.by_holder.insert((binding.holder, binding.map), instance) {
            self.forget_dungeon(replaced);
            self.instances.by_holder.insert((binding.holder, binding.map), instance);
        }
        self.store.save(Save::Binding(instance, binding));
    }

    /// Whoever is inside is sent out, and then it is unloaded.
    pub fn forget_dungeon(&mut self, instance: InstanceId) -> bool {
        let Some(Binding { map, holder, .. }) = self.instances.dungeons.remove(&instance) else { return false };
        self.instances.by_holder.remove(&(holder, map));
        self.store.save(Save::Reset(MapKey { map, instance }));
        true
    }

    /// Whether a copy of a map has anything to save.
    pub fn is_stored(&self, key: MapKey) -> bool {
        key.instance == 0 || self.instances.dungeons.contains_key(&key.instance)
    }

    /// From a character to a group, or back. One that has its own copy of a map keeps that, unless it is in the other.
    pub fn pass_dungeons(&mut self, character: CharacterId, group: GroupId, to_group: bool) {
        let (alone, together) = (Holder::Character(character), Holder::Group(group));
        let (from, holder) = if to_group { (alone, together) } else { (together, alone) };
        for key in self.dungeons_of(from) {
            let is_inside = self.sessions.avatar(character).is_some_and(|avatar| avatar.map == key);
            if self.instances.by_holder.contains_key(&(holder, key.map)) && !is_inside {
                self.forget_dungeon(key.instance);
            } else {
                self.bind(key.instance, Binding { holder, ..self.instances.dungeons[&key.instance] });
            }
        }
    }

    pub fn forget_dungeons_of(&mut self, holder: Holder) {
        self.dungeons_of(holder).into_iter().for_each(|key| _ = self.forget_dungeon(key.instance));
    }

    pub fn reset_dungeons(&mut self, session: SessionKey) -> Result<(), Refusal> {
        let (character, _) = self.character_of(session)?;
        self.check_leads(character)?;
        let held = self.dungeons_of(self.holder_for(character));
        if held.is_empty() {
            return Err(Refusal::new(Reason::NotFound, "you have no dungeon to reset"));
        } else if self.sessions.avatars().any(|avatar| held.contains(&avatar.map) && !avatar.hidden) {
            return Err(Refusal::not_allowed("someone is still inside"));
        }
        self.forget_dungeons_of(self.holder_for(character));
        Ok(())
    }

    pub(super) fn expire_dungeons(&mut self, now: Instant, occupied: &FxHashSet<MapKey>) {
        self.instances.opened.retain(|_, times| {
            times.retain(|&at| now - at < HOUR);
            !times.is_empty()
        });
        let today = unix_seconds();
        let is_over = |(&instance, it): (&InstanceId, &Binding)| {
            (it.resets_at.is_some_and(|at| at <= today) && !occupied.contains(&MapKey { map: it.map, instance }))
                .then_some(instance)
        };
        for instance in self.instances.dungeons.iter().filter_map(is_over).collect::<Vec<_>>() {
            self.forget_dungeon(instance);
        }
    }
}
