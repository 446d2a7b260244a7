//! Which copy of a map a character enters, who may stay in it, and when it is unloaded.

mod battlegrounds;
mod dungeons;

pub use dungeons::{Binding, Holder};

use crate::maps::MapKey;
use crate::sessions::SessionKey;
use crate::world::World;
use battlegrounds::Battle;
use gridrealm_game::{Action, CharacterId, Destination, InstanceId, MapId, MapKind, NO_FOOTING};
use gridrealm_shared::accounts::Level;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;
use std::time::Instant;

#[derive(Default)]
pub struct Instances {
    last_id: InstanceId,
    dungeons: BTreeMap<InstanceId, Binding>,
    by_holder: BTreeMap<(Holder, MapId), InstanceId>,
    /// When each account opened the dungeons of its last hour.
    opened: FxHashMap<i64, Vec<Instant>>,
    battles: BTreeMap<InstanceId, Battle>,
    /// For each battleground, the parties that are waiting, oldest first.
    queues: BTreeMap<MapId, Vec<Vec<CharacterId>>>,
    /// Of the copies that are loaded and empty.
    empty_since: FxHashMap<MapKey, Instant>,
}

impl Instances {
    pub fn new(dungeons: BTreeMap<InstanceId, Binding>, last_id: InstanceId) -> Self {
        let by_holder = dungeons.iter().map(|(&id, binding)| ((binding.holder, binding.map), id)).collect();
        Self { last_id, dungeons, by_holder, ..Self::default() }
    }

    fn next_id(&mut self) -> InstanceId {
        self.last_id = self.last_id % InstanceId::MAX + 1;
        self.last_id
    }
}

impl World {
    /// The open copy that a stop is in, or why the character cannot go there.
    pub fn copy_for(
        &mut self,
        session: SessionKey,
        character: CharacterId,
        stop: &Destination,
    ) -> Result<MapKey, String> {
        let definition = self.content.maps.get(&stop.map).filter(|map| map.source.is_ok()).ok_or(NO_FOOTING)?;
        let (layout, map) = (definition.layout.clone(), stop.map);
        let instance = match (&layout.kind, stop.instance.filter(|&instance| instance != 0)) {
            (MapKind::Open, _) => 0,
            (_, Some(instance)) if self.may_be_in(session, character, MapKey { map, instance }) => instance,
            (MapKind::Dungeon { .. }, Some(_)) => {
                return Err(format!("That copy of {} has been reset, or is not yours.", layout.name));
            }
            (&MapKind::Dungeon { resets_after, .. }, None) => {
                self.dungeon_for(session, character, map, resets_after)?
            }
            (MapKind::Battleground(_), Some(_)) => return Err("That battle is over, or you are not in it.".into()),
            (MapKind::Battleground(_), None) => return Err(format!("{} is entered by its queue.", layout.name)),
        };
        let key = MapKey { map, instance };
        if let MapKind::Dungeon { max_players, .. } = layout.kind {
            // Only its party can be inside, staff aside.
            let others = self.groups.party_of(character).into_iter().filter(|&member| member != character);
            let inside = others.filter(|&member| self.sessions.avatar(member).is_some_and(|it| it.map == key)).count();
            if inside >= max_players && !self.is_staff(session) {
                return Err(format!("{} takes at most {max_players} players.", layout.name));
            } else if self.maps.get(key).is_none() && self.store.is_failing() {
                return Err(format!("{} cannot be loaded while the database is away.", layout.name));
            } else if self.maps.get(key).is_none() {
                self.load_map(key);
            }
        }
        if self.maps.is_open(key) { Ok(key) } else { Err(NO_FOOTING.into()) }
    }

    fn is_staff(&self, session: SessionKey) -> bool {
        self.sessions.all[session].details.level > Level::Player
    }

    fn may_be_in(&self, session: SessionKey, character: CharacterId, key: MapKey) -> bool {
        let holders = [Holder::Character(character), self.holder_for(character)];
        let dungeon = self.instances.dungeons.get(&key.instance).map(|it| (it.map, holders.contains(&it.holder)));
        let battle = || self.instances.battles.get(&key.instance).map(|it| (it.map, it.team_of(character) != 0));
        dungeon.or_else(battle).is_some_and(|(map, belongs)| map == key.map && (belongs || self.is_staff(session)))
    }

    /// Goes by present facts, so no missed event can leave anyone in the wrong place or a copy loaded for good.
    pub fn update_instances(&mut self, now: Instant) {
        let (mut occupied, mut intruders) = (FxHashSet::default(), Vec::new());
        for (session, avatar) in self.sessions.all.iter().filter_map(|(key, it)| Some((key, it.avatar.as_ref()?))) {
            if avatar.map.instance != 0 {
                occupied.insert(avatar.map);
                intruders
                    .extend((avatar.has_arrived && !self.may_be_in(session, avatar.id, avatar.map)).then_some(session));
            }
        }
        intruders.into_iter().for_each(|session| self.send_to_map(session, Action::SendBack));
        self.update_battles(now, &occupied);
        self.expire_dungeons(now, &occupied);

        let empty = self.maps.keys().filter(|key| key.instance != 0 && !occupied.contains(key));
        self.instances.empty_since =
            empty.map(|key| (key, self.instances.empty_since.get(&key).copied().unwrap_or(now))).collect();
        for (key, since) in self.instances.empty_since.clone() {
            let is_unwanted = match self.instances.dungeons.contains_key(&key.instance) {
                true => now - since >= self.settings.instance_unload_delay,
                false => !self.instances.battles.contains_key(&key.instance),
            };
            if is_unwanted {
                self.unload_map(key);
            }
        }
    }

    /// For `instance list`.
    pub fn describe_instances(&self) -> Vec<String> {
        let dungeons = self.instances.dungeons.iter().map(|(&id, it)| (id, it.map, it.holder.to_string()));
        let battles = self.instances.battles.iter().map(|(&id, it)| (id, it.map, "a battle".into()));
        let describe = |(instance, map, whose)| {
            let state = self
                .maps
                .get(MapKey { map, instance })
                .map_or("unloaded".into(), |it| format!("{} players", it.stats.players));
            format!("Instance {instance} of map {map}: {whose}, {state}")
        };
        dungeons.chain(battles).map(describe).collect()
    }
}
