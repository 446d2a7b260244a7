//! The battleground queues, and who is in which team. The score is the map's business.

use crate::maps::MapKey;
use crate::sessions::SessionKey;
use crate::world::World;
use gridrealm_game::{Action, CharacterId, Destination, InstanceId, MapId, MapKind};
use gridrealm_proto::server_message::Kind;
use gridrealm_proto::{ChatLine, Reason, Refusal};
use rustc_hash::FxHashSet;
use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::time::{Duration, Instant};

/// One who has not arrived by then gives up its place.
const TIME_TO_ARRIVE: Duration = Duration::from_secs(30);

struct Fighter {
    team: u8,
    called: Instant,
    has_arrived: bool,
}

#[derive(Default)]
pub(super) struct Battle {
    pub map: MapId,
    fighters: BTreeMap<CharacterId, Fighter>,
    is_over: bool,
}

impl Battle {
    /// 0 for one who is in neither.
    pub fn team_of(&self, character: CharacterId) -> u8 {
        self.fighters.get(&character).map_or(0, |fighter| fighter.team)
    }

    fn size_of(&self, team: u8) -> usize {
        self.fighters.values().filter(|fighter| fighter.team == team).count()
    }

    /// Each party that fits joins the smaller team whole. Gives those that do not.
    fn take(&mut self, parties: &[Vec<CharacterId>], most: usize, called: Instant) -> Vec<Vec<CharacterId>> {
        let mut left_over = Vec::new();
        for party in parties {
            let team = if self.size_of(1) <= self.size_of(2) { 1 } else { 2 };
            match self.size_of(team) + party.len() <= most {
                true => {
                    self.fighters.extend(party.iter().map(|&id| (id, Fighter { team, called, has_arrived: false })))
                }
                false => left_over.push(party.clone()),
            }
        }
        left_over
    }
}

impl World {
    fn team_size(&self, map: MapId) -> Option<RangeInclusive<usize>> {
        let definition = self.content.maps.get(&map).filter(|map| map.source.is_ok())?;
        if let MapKind::Battleground(rules) = &definition.layout.kind { Some(rules.team_size.clone()) } else { None }
    }

    pub fn team_in(&self, instance: InstanceId, character: CharacterId) -> u8 {
        self.instances.battles.get(&instance).map_or(0, |battle| battle.team_of(character))
    }

    pub fn battle_is_over(&mut self, instance: InstanceId) {
        self.instances.battles.entry(instance).and_modify(|battle| battle.is_over = true);
    }

    fn is_engaged(&self, character: CharacterId) -> bool {
        let is_inside =
            |instance| self.sessions.avatar(character).is_some_and(|avatar| avatar.map.instance == instance);
        self.instances.queues.values().flatten().any(|party| party.contains(&character))
            || self
                .instances
                .battles
                .iter()
                .any(|(&id, it)| it.team_of(character) != 0 && (!it.is_over || is_inside(id)))
    }

    pub fn queue_for_battle(&mut self, session: SessionKey, map: MapId) -> Result<(), Refusal> {
        let (character, _) = self.character_of(session)?;
        if map == 0 {
            return self.leave_battle(session, character);
        }
        let size = self
            .team_size(map)
            .ok_or_else(|| Refusal::new(Reason::NotFound, format!("there is no battleground {map}")))?;
        let mut party = self.check_leads(character)?;
        party.retain(|&member| self.sessions.avatar(member).is_some());
        if party.len() > *size.end() {
            return Err(Refusal::not_allowed(format!("a team there has at most {} players", size.end())));
        } else if let Some(busy) =
            party.iter().find(|&&it| self.is_engaged(it)).and_then(|&it| self.sessions.avatar(it))
        {
            return Err(Refusal::not_allowed(format!("{} is in a queue or a battle already", busy.name)));
        }
        let notice = ChatLine::system(format!("You are in the queue for {}.", self.content.maps[&map].layout.name));
        party.iter().for_each(|&member| self.tell_character(member, Kind::ChatLine(notice.clone())));
        self.instances.queues.entry(map).or_default().push(party);
        Ok(())
    }

    fn leave_battle(&mut self, session: SessionKey, character: CharacterId) -> Result<(), Refusal> {
        if !self.is_engaged(character) {
            return Err(Refusal::new(Reason::NotFound, "you are in no queue or battle"));
        }
        self.instances.queues.values_mut().flatten().for_each(|party| party.retain(|&member| member != character));
        let here = self.sessions.avatar(character).map_or(0, |avatar| avatar.map.instance);
        self.instances.battles.values_mut().for_each(|battle| _ = battle.fighters.remove(&character));
        if self.instances.battles.contains_key(&here) {
            self.send_to_map(session, Action::SendBack);
        }
        Ok(())
    }

    pub(super) fn update_battles(&mut self, now: Instant, occupied: &FxHashSet<MapKey>) {
        self.instances.battles.retain(|&instance, battle| {
            let key = MapKey { map: battle.map, instance };
            battle.fighters.retain(|&id, fighter| {
                // One who is out of the world keeps its place, and may come back.
                let is_inside = self.sessions.avatar(id).map(|avatar| avatar.map == key);
                fighter.has_arrived |= is_inside == Some(true);
                if fighter.has_arrived { is_inside != Some(false) } else { now - fighter.called < TIME_TO_ARRIVE }
            });
            occupied.contains(&key) || battle.fighters.values().any(|fighter| !fighter.has_arrived)
        });
        for (map, mut parties) in std::mem::take(&mut self.instances.queues) {
            parties.iter_mut().for_each(|party| party.retain(|&member| self.sessions.avatar(member).is_some()));
            parties.retain(|party| !party.is_empty());
            let waiting = self.team_size(map).map(|size| self.match_parties(map, parties, size, now));
            self.instances.queues.extend(waiting.filter(|it| !it.is_empty()).map(|waiting| (map, waiting)));
        }
    }

    /// Fills the battles that are on, and then starts what the rest can. Gives those who go on waiting.
    fn match_parties(
        &mut self,
        map: MapId,
        mut parties: Vec<Vec<CharacterId>>,
        size: RangeInclusive<usize>,
        now: Instant,
    ) -> Vec<Vec<CharacterId>> {
        // Else the call would be a way out of a fight, or a free resurrection.
        let is_busy =
            |&member: &CharacterId| self.sessions.avatar(member).is_some_and(|it| it.is_fighting || it.is_dead);
        let mut waiting: Vec<_> = parties.extract_if(.., |party| party.iter().any(is_busy)).collect();
        for battle in self.instances.battles.values_mut().filter(|battle| battle.map == map && !battle.is_over) {
            parties = battle.take(&parties, *size.end(), now);
        }
        while !parties.is_empty() {
            let mut battle = Battle { map, ..Battle::default() };
            let left_over = battle.take(&parties, *size.end(), now);
            if battle.size_of(1).min(battle.size_of(2)) >= *size.start() {
                let instance = self.instances.next_id();
                self.maps.create(&self.content, MapKey { map, instance });
                self.instances.battles.insert(instance, battle);
                parties = left_over;
            } else {
                // A small party at the front must not block the large ones behind it.
                waiting.push(parties.remove(0));
            }
        }
        let (battles, graveyards) = (&self.instances.battles, &self.content.maps[&map].layout.graveyards);
        let fighters = battles
            .iter()
            .filter(|(_, it)| it.map == map)
            .flat_map(|(&id, it)| it.fighters.iter().map(move |it| (id, it)));
        let calls = fighters.filter(|(_, (_, fighter))| fighter.called == now).filter_map(
            |(instance, (&character, fighter))| {
                let start = graveyards.iter().find(|it| it.side == u32::from(fighter.team) && it.place.map == map)?;
                Some((character, Destination { instance: Some(instance), ..start.place }))
            },
        );
        for (character, start) in calls.collect::<Vec<_>>() {
            self.act_for(character, Action::Travel(Box::new(start)));
        }
        waiting
    }
}
