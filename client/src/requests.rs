//! Each thing that a client can ask, with the wait for its answer.

use crate::{Client, Error, Result};
use gridrealm_proto::client_message::Kind as Request;
use gridrealm_proto::server_message::Kind as Reply;
use gridrealm_proto::{
    Channel, CharacterSummary, Chat, ChatLine, CreateCharacter, DeleteCharacter, EnterWorld, GroundPatch,
    GroundRequest, ListCharacters, Logout, PathFound, PathRequest, Ping, Position, Select, UseObject, event,
};
use std::time::{Duration, Instant};

impl Client {
    /// Sends a request and waits for the message that `pick` takes, or for a refusal.
    pub fn ask<T>(&mut self, request: Request, pick: impl FnMut(&Reply) -> Option<T>) -> Result<T> {
        self.send(request)?;
        self.wait_for(pick)
    }

    fn wait_for<T>(&mut self, mut pick: impl FnMut(&Reply) -> Option<T>) -> Result<T> {
        let deadline = Instant::now() + self.timeout;
        while let Some(wait) = deadline.checked_duration_since(Instant::now()) {
            let Some(message) = self.next(wait)? else { continue };
            match (pick(&message), message) {
                (Some(answer), _) => return Ok(answer),
                (None, Reply::Refusal(refusal)) => return Err(Error::Refused(refusal)),
                (None, other) => self.keep_notice(other),
            }
        }
        Err(Error::Timeout("the worldserver's answer".into()))
    }

    /// For a request that is answered only if it is refused. Returns once it has taken effect.
    pub(crate) fn send_and_settle(&mut self, request: Request) -> Result<()> {
        self.send(request)?;
        let Position { x, y, z, .. } = self.in_world()?.position;
        let is_settled = |reply: &Reply| matches!(reply, Reply::PathFound(_)).then_some(());
        match self.ask(Request::PathRequest(PathRequest { x, y, z: Some(z) }), is_settled) {
            // The path is still to come, and must not be taken for the answer to the next.
            Err(Error::Refused(refusal)) => self.wait_for(is_settled).and(Err(Error::Refused(refusal))),
            other => other,
        }
    }

    fn ask_for_list(&mut self, request: Request) -> Result<Vec<CharacterSummary>> {
        self.ask(
            request,
            |reply| if let Reply::CharacterList(list) = reply { Some(list.characters.clone()) } else { None },
        )
    }

    pub fn characters(&mut self) -> Result<Vec<CharacterSummary>> {
        self.ask_for_list(Request::ListCharacters(ListCharacters {}))
    }

    /// The id of the account's character with this name, in any letter case.
    pub fn find_character(&mut self, name: &str) -> Result<Option<u64>> {
        Ok(self.characters()?.iter().find(|it| it.name.to_lowercase() == name.to_lowercase()).map(|it| it.id))
    }

    /// Of the first class and faction. Gives its id.
    pub fn create_character(&mut self, name: &str) -> Result<u64> {
        self.create_character_as(name, 0, 0)
    }

    pub fn create_character_as(&mut self, name: &str, class: u32, faction: u32) -> Result<u64> {
        let list =
            self.ask_for_list(Request::CreateCharacter(CreateCharacter { name: name.into(), class, faction }))?;
        list.last().map(|newest| newest.id).ok_or_else(|| Error::Protocol("the new character is not listed".into()))
    }

    pub fn delete_character(&mut self, id: u64) -> Result<()> {
        self.ask_for_list(Request::DeleteCharacter(DeleteCharacter { id })).map(drop)
    }

    /// Returns with the first view in place.
    pub fn enter(&mut self, id: u64) -> Result<()> {
        self.ask(Request::EnterWorld(EnterWorld { id }), |reply| matches!(reply, Reply::EnteredMap(_)).then_some(()))?;
        self.wait_for_view()
    }

    /// Enters the world with the character of this name, creating it first if need be.
    pub fn play(&mut self, name: &str) -> Result<()> {
        let id = self.find_character(name)?.map_or_else(|| self.create_character(name), Ok)?;
        self.enter(id)
    }

    pub fn log_out(&mut self) -> Result<()> {
        self.ask(Request::Logout(Logout {}), |reply| matches!(reply, Reply::LoggedOut(_)).then_some(()))
    }

    pub fn ping(&mut self) -> Result<Duration> {
        let (sent, ping) = (Instant::now(), Ping { value: fastrand::u64(1..) });
        self.ask(Request::Ping(ping), |reply| (*reply == Reply::Pong(ping)).then(|| sent.elapsed()))
    }

    /// Returns when the line has come back. `to` is for whispers.
    pub fn chat(&mut self, channel: Channel, to: &str, text: &str) -> Result<ChatLine> {
        let chat = Chat { channel: channel.into(), text: text.into(), to: to.into() };
        let own_name = self.player.as_ref().and_then(|player| self.view.get(player.entity)).map(|own| own.name.clone());
        self.ask(Request::Chat(chat), |reply| match reply {
            Reply::ChatLine(line) if line.text == text && own_name.as_ref().is_none_or(|name| *name == line.from) => {
                Some(line.clone())
            }
            Reply::CommandResult(result) => Some(ChatLine::system(&result.text)),
            _ => None,
        })
    }

    pub fn say(&mut self, text: &str) -> Result<ChatLine> {
        self.chat(Channel::Say, "", text)
    }

    /// Runs a command, given without its dot.
    pub fn command(&mut self, line: &str) -> Result<String> {
        let chat = Chat { channel: Channel::Say.into(), text: format!(".{line}"), to: String::new() };
        let result =
            self.ask(
                Request::Chat(chat),
                |reply| if let Reply::CommandResult(it) = reply { Some(it.clone()) } else { None },
            )?;
        if result.ok { Ok(result.text) } else { Err(Error::Impossible(result.text)) }
    }

    pub fn select(&mut self, entity: u32) -> Result<()> {
        self.send(Request::Select(Select { entity }))
    }

    /// Also marks a point in the stream: all that was sent before it has taken effect.
    pub fn ground(&mut self) -> Result<GroundPatch> {
        self.ask(Request::GroundRequest(GroundRequest {}), |reply| {
            if let Reply::GroundPatch(it) = reply { Some(it.clone()) } else { None }
        })
    }

    /// The way from the player to a place. Like `ground`, it marks a point in the stream.
    pub fn path(&mut self, x: f32, y: f32, z: Option<f32>) -> Result<PathFound> {
        self.ask(Request::PathRequest(PathRequest { x, y, z }), |reply| {
            if let Reply::PathFound(it) = reply { Some(it.clone()) } else { None }
        })
    }

    /// Uses an object, such as a door. The view shows the effect when it returns.
    pub fn use_object(&mut self, entity: u32) -> Result<()> {
        self.ask(Request::UseObject(UseObject { entity }), |reply| {
            let Reply::Frame(frame) = reply else { return None };
            frame
                .events
                .iter()
                .any(|it| it.source == entity && matches!(it.kind, Some(event::Kind::Used(_))))
                .then_some(())
        })
    }

    /// Reports one step, on the ground. The server corrects it if it is too long or blocked.
    pub fn step_to(&mut self, x: f32, y: f32) -> Result<()> {
        self.move_to(x, y, None)
    }

    /// Reports one step, at a height if one is given.
    pub fn move_to(&mut self, x: f32, y: f32, z: Option<f32>) -> Result<()> {
        let step = self.in_world()?.step_to(x, y, z);
        self.send(Request::Move(step))
    }
}
