//! The client's own character.

use gridrealm_proto::server_message::Kind;
use gridrealm_proto::{
    AttackStatus, BattleStatus, CastStage, CastStatus, DeathStatus, GroundKind, Move, Position, Pvp, Sheet,
};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Player {
    pub map: u32,
    pub instance: u32,
    pub map_name: String,
    pub ground: GroundKind,
    pub entity: u32,
    /// Where it last said it is, or was put.
    pub position: Position,
    pub move_epoch: u32,
    pub speed: f32,
    /// Rooted, stunned or lying dead.
    pub held: bool,
    pub can_fly: bool,
    /// The named regions that it is in, or empty.
    pub zone: String,
    pub area: String,
    pub pvp: Pvp,
    pub visibility_distance: f32,
    /// How many of its moves the server has corrected on this map.
    pub corrections: u32,
    /// Each as the server last told it. The sheet's power is kept up to date.
    pub sheet: Sheet,
    pub attack: AttackStatus,
    pub cast: CastStatus,
    pub death: DeathStatus,
    pub battle: Option<BattleStatus>,
}

impl Player {
    /// Follows what a message says of the player. `None` is out of the world.
    pub fn follow(player: &mut Option<Self>, message: &Kind) {
        match (message, player.as_mut()) {
            (Kind::EnteredMap(entered), _) => {
                *player = Some(Self {
                    map: entered.map,
                    instance: entered.instance,
                    map_name: entered.map_name.clone(),
                    ground: entered.ground(),
                    entity: entered.entity,
                    position: entered.position.unwrap_or_default(),
                    move_epoch: entered.move_epoch,
                    speed: entered.speed,
                    visibility_distance: entered.visibility_distance,
                    can_fly: entered.can_fly,
                    ..Self::default()
                });
            }
            (Kind::Relocated(relocated), Some(player)) => {
                (player.position, player.move_epoch) = (relocated.position.unwrap_or_default(), relocated.move_epoch);
                player.corrections += u32::from(relocated.is_correction());
            }
            (Kind::SpeedChanged(change), Some(player)) => (player.speed, player.held) = (change.speed, change.held),
            (Kind::Sheet(sheet), Some(player)) => player.sheet = sheet.clone(),
            (Kind::PowerChanged(change), Some(player)) => player.sheet.power = change.power,
            (Kind::AttackStatus(status), Some(player)) => player.attack = status.clone(),
            (Kind::CastStatus(status), Some(player)) => player.cast = status.clone(),
            (Kind::DeathStatus(status), Some(player)) => player.death = status.clone(),
            (Kind::BattleStatus(status), Some(player)) => player.battle = Some(status.clone()),
            (Kind::FlightChanged(change), Some(player)) => player.can_fly = change.allowed,
            (Kind::AreaChanged(change), Some(player)) => {
                (player.zone, player.area, player.pvp) = (change.zone.clone(), change.area.clone(), change.pvp())
            }
            (Kind::LoggedOut(_), _) => *player = None,
            _ => {}
        }
    }

    /// Moves, facing the way it goes, and gives the message that says so.
    pub fn step_to(&mut self, x: f32, y: f32, z: Option<f32>) -> Move {
        let from = self.position;
        let facing = if (x, y) == (from.x, from.y) { from.facing } else { (y - from.y).atan2(x - from.x) };
        self.position = Position { x, y, z: z.unwrap_or(from.z), facing };
        Move { x, y, z, facing, epoch: self.move_epoch }
    }

    /// The same for a turn on the spot, to face a point.
    pub fn turn_to(&mut self, x: f32, y: f32) -> Move {
        self.position.facing = (y - self.position.y).atan2(x - self.position.x);
        self.step_to(self.position.x, self.position.y, None)
    }

    pub fn is_casting(&self) -> bool {
        matches!(self.cast.stage(), CastStage::Started | CastStage::Channelling)
    }

    /// In the x-y plane.
    pub fn distance_to(&self, x: f32, y: f32) -> f32 {
        (self.position.x - x).hypot(self.position.y - y)
    }
}
