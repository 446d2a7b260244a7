//! Requests about fights, spells and death.

use crate::{Client, Error, Progress, Result, Walk};
use gridrealm_proto::client_message::Kind as Request;
use gridrealm_proto::server_message::Kind as Reply;
use gridrealm_proto::{
    Attack, CancelAura, CancelCast, Cast, CastStage, Catalog, CatalogRequest, Lesson, PetAction, PetCommand, Position,
    Release, Revive, ReviveWay, Train,
};
use std::sync::Arc;

/// A walk towards an entity is planned anew once that has moved this many yards.
const DRIFT: f32 = 3.0;

impl Client {
    /// Asks only if it has none, or the server has reloaded since.
    pub fn catalog(&mut self) -> Result<Arc<Catalog>> {
        match self.catalog.clone() {
            Some(catalog) => Ok(catalog),
            None => self.ask(Request::CatalogRequest(CatalogRequest {}), |reply| {
                if let Reply::Catalog(it) = reply { Some(Arc::new(it.clone())) } else { None }
            }),
        }
    }

    /// The id of the spell with this name, in any letter case.
    pub fn spell_named(&mut self, name: &str) -> Result<u32> {
        let (catalog, sheet) = (self.catalog()?, &self.in_world()?.sheet);
        let named = catalog.spells.iter().filter(|spell| spell.name.to_lowercase() == name.to_lowercase());
        let best = named.max_by_key(|spell| sheet.spells.iter().any(|known| known.spell == spell.id));
        best.map(|spell| spell.id).ok_or_else(|| Error::Impossible(format!("there is no spell {name:?}")))
    }

    /// Where an entity in view is now.
    pub fn position_of(&self, entity: u32) -> Result<Position> {
        let known = self.view.get(entity).ok_or_else(|| Error::Impossible("it is not in view".into()))?;
        Ok(known.position_at(self.time_ms()))
    }

    /// Turns on the spot, which breaks no cast.
    pub fn face(&mut self, entity: u32) -> Result<()> {
        let there = self.position_of(entity)?;
        let turn = self.in_world()?.turn_to(there.x, there.y);
        self.send(Request::Move(turn))
    }

    /// Walks until it is within that many yards of an entity, and faces it.
    pub fn approach(&mut self, entity: u32, yards: f32) -> Result<()> {
        let mut walk = None;
        while self.step_towards(entity, yards, &mut walk)? {}
        self.face(entity)
    }

    /// One step of that. False once it is there.
    pub fn step_towards(&mut self, entity: u32, yards: f32, walk: &mut Option<(Walk, Position)>) -> Result<bool> {
        let there = self.position_of(entity)?;
        if self.in_world()?.distance_to(there.x, there.y) <= yards {
            return Ok(false);
        }
        walk.take_if(|(_, goal)| (goal.x - there.x).hypot(goal.y - there.y) > DRIFT);
        let (current, _) = match walk {
            Some(walk) => walk,
            None => walk.insert((Walk::new(self, there.x, there.y, Some(there.z))?, there)),
        };
        if current.step(self)? != Progress::Walking {
            *walk = None;
        }
        Ok(true)
    }

    /// Starts swinging at an entity in melee range. 0 stops.
    pub fn attack(&mut self, entity: u32) -> Result<()> {
        self.ask(Request::Attack(Attack { entity }), |reply| {
            matches!(reply, Reply::AttackStatus(it) if it.entity == entity).then_some(())
        })
    }

    /// Returns when the cast has started.
    pub fn start_cast(&mut self, cast: Cast) -> Result<CastStage> {
        self.ask(Request::Cast(cast), |reply| match reply {
            Reply::CastStatus(it) if it.spell == cast.spell && it.failure.is_none() => Some(it.stage()),
            _ => None,
        })
    }

    /// Returns when the spell has been released, or its channel has ended. `entity` may be 0.
    pub fn cast(&mut self, spell: u32, entity: u32) -> Result<()> {
        self.start_cast(Cast { spell, entity, point: None })?;
        self.finish_cast()
    }

    pub fn cast_at(&mut self, spell: u32, x: f32, y: f32, z: Option<f32>) -> Result<()> {
        let z = z.unwrap_or(self.in_world()?.position.z);
        self.start_cast(Cast { spell, entity: 0, point: Some(Position { x, y, z, facing: 0.0 }) })?;
        self.finish_cast()
    }

    /// Fails if the cast did.
    pub fn finish_cast(&mut self) -> Result<()> {
        self.wait_until("the end of the cast", |client| {
            !client.player.as_ref().is_some_and(|player| player.is_casting())
        })?;
        self.in_world()?.cast.failure.clone().map_or(Ok(()), |failure| Err(Error::Refused(failure)))
    }

    pub fn cancel_cast(&mut self) -> Result<()> {
        self.send(Request::CancelCast(CancelCast {}))
    }

    pub fn cancel_aura(&mut self, aura: u32) -> Result<()> {
        self.send_and_settle(Request::CancelAura(CancelAura { aura }))
    }

    /// Learns a spell, or with 0 only asks. Gives what the trainer can still teach.
    pub fn train(&mut self, entity: u32, spell: u32) -> Result<Vec<Lesson>> {
        self.ask(Request::Train(Train { entity, spell }), |reply| {
            if let Reply::TrainerList(list) = reply { Some(list.lessons.clone()) } else { None }
        })
    }

    pub fn command_pet(&mut self, action: PetAction, entity: u32) -> Result<()> {
        self.send_and_settle(Request::PetCommand(PetCommand { action: action.into(), entity }))
    }

    pub fn release(&mut self) -> Result<()> {
        self.send_and_settle(Request::Release(Release {}))
    }

    pub fn revive(&mut self, way: ReviveWay) -> Result<()> {
        self.send_and_settle(Request::Revive(Revive { way: way.into() }))
    }
}
