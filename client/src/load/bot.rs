//! One bot's connection.

use super::fighter::Fighter;
use super::{Roaming, Tally, Walker};
use crate::client::KEEP_ALIVE;
use crate::{Client, Error, Player, Result, View, Wire};
use gridrealm_proto::framing::FramingError;
use gridrealm_proto::server_message::Kind;
use gridrealm_proto::{
    ClientMessage, GroupAction, GroupRequest, Ping, RelocationCause, ServerMessage, client_message, packed_move,
};
use prost::Message;
use std::collections::VecDeque;
use std::time::Instant;

/// The first byte of a `ServerMessage` that holds a frame.
const FRAME_KEY: u8 = 0x0a;
const REMEMBERED_MOVES: usize = 32;

pub(super) struct Bot {
    pub name: String,
    pub wire: Wire,
    pub player: Option<Player>,
    /// Only a witness keeps one; the others skip frames.
    pub view: Option<View>,
    pub walker: Walker,
    pub fighter: Option<Fighter>,
    pub group_size: usize,
    /// Its latest moves, packed as the server would, newest first.
    pub sent: VecDeque<(u64, Instant)>,
    /// When it last entered a map or was teleported.
    pub placed: Instant,
    last_ping: Instant,
    pub dropped: Option<String>,
}

impl Bot {
    pub fn new(mut client: Client, is_witness: bool, roaming: &Roaming, seed: u64) -> Result<Self> {
        let Player { position: start, entity, .. } = *client.in_world()?;
        client.wire.socket().set_nonblocking(true)?;
        Ok(Self {
            name: client.view.get(entity).map(|own| own.name.clone()).unwrap_or_default(),
            wire: client.wire,
            player: client.player,
            view: is_witness.then_some(client.view),
            walker: Walker::new(roaming, (start.x, start.y), seed),
            fighter: None,
            group_size: 0,
            sent: VecDeque::new(),
            placed: Instant::now(),
            last_ping: Instant::now(),
            dropped: None,
        })
    }

    /// Its map, instance and entity.
    pub fn identity(&self) -> Option<(u32, u32, u32)> {
        self.player.as_ref().map(|player| (player.map, player.instance, player.entity))
    }

    fn drop_out(&mut self, cause: &Error) {
        self.dropped.get_or_insert_with(|| cause.to_string());
        self.player = None;
    }

    /// Takes a step if it is roaming, and otherwise keeps its connection alive. True if it moved.
    pub fn act(&mut self, roaming: Option<&Roaming>) -> bool {
        let Some(player) = &mut self.player else { return false };
        let message = if let Some(roaming) = roaming {
            let here = player.position;
            let (x, y, z) = match self.fighter.as_mut().and_then(|fighter| fighter.stand(player)) {
                Some(facing) => {
                    player.position.facing = facing % std::f32::consts::TAU;
                    (here.x, here.y, None)
                }
                None => self.walker.step(roaming, here.x, here.y),
            };
            let step = player.step_to(x, y, z);
            // Only a move to a new spot can be told from the others, and so timed.
            self.sent.truncate(if (x, y) == (here.x, here.y) { 0 } else { REMEMBERED_MOVES - 1 });
            if (x, y) != (here.x, here.y) {
                self.sent.push_front((packed_move::pack(player.entity, &player.position), Instant::now()));
            }
            client_message::Kind::Move(step)
        } else if self.last_ping.elapsed() >= KEEP_ALIVE {
            self.last_ping = Instant::now();
            client_message::Kind::Ping(Ping::default())
        } else {
            return false;
        };
        self.send(message) && roaming.is_some()
    }

    pub fn send(&mut self, message: client_message::Kind) -> bool {
        self.wire.send(&ClientMessage::from(message)).inspect_err(|error| self.drop_out(error)).is_ok()
    }

    /// Gives the moves that a witness saw.
    pub fn read(&mut self, buffer: &mut [u8], roaming: &Roaming, tally: &mut Tally) -> Vec<u64> {
        let mut moves = Vec::new();
        let mut read = || loop {
            let (length, may_have_more) = self.wire.fill_ready(buffer)?;
            tally.bytes += length as u64;
            while let Some(body) = self.wire.next_body()? {
                if (self.view.is_some() || body.first() != Some(&FRAME_KEY))
                    && let Some(message) = ServerMessage::decode(body).map_err(FramingError::from)?.kind
                {
                    moves.append(&mut self.follow(message, roaming, tally)?);
                }
            }
            if !may_have_more {
                return Ok(());
            }
        };
        if let Err(error) = read() {
            self.drop_out(&error);
        }
        moves
    }

    fn follow(&mut self, message: Kind, roaming: &Roaming, tally: &mut Tally) -> Result<Vec<u64>> {
        self.view.iter_mut().try_for_each(|view| view.follow(&message))?;
        Player::follow(&mut self.player, &message);
        self.fighter.iter_mut().for_each(|fighter| fighter.follow(&message));
        match (message, &self.player) {
            (Kind::GroupInvitation(_), _) => {
                self.send(client_message::Kind::GroupRequest(GroupRequest {
                    action: GroupAction::Accept.into(),
                    name: String::new(),
                }));
            }
            (Kind::GroupStatus(status), _) => self.group_size = status.members.len(),
            (Kind::Frame(frame), _) => return Ok(frame.moves),
            (Kind::Goodbye(goodbye), _) => return Err(Error::Goodbye(goodbye)),
            (Kind::LoggedOut(_), _) => return Err(Error::Impossible("the server logged it out".into())),
            (Kind::Relocated(relocated), _) if relocated.is_correction() => {
                tally.corrections += 1;
                self.walker.turn(roaming);
            }
            (Kind::Relocated(relocated), _) if relocated.cause() == RelocationCause::Forced => {
                self.placed = Instant::now()
            }
            (Kind::EnteredMap(_) | Kind::Relocated(_), Some(player)) => {
                self.placed = Instant::now();
                self.walker.recentre((player.position.x, player.position.y));
            }
            _ => {}
        }
        Ok(Vec::new())
    }
}
