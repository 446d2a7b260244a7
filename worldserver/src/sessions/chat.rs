//! Chat: commands and whispers end here, and speech goes on to the map.

use super::{Details, SessionKey};
use crate::opcodes;
use crate::world::World;
use gridrealm_game::Action;
use gridrealm_proto::server_message::Kind;
use gridrealm_proto::{Channel, Chat, ChatLine, Reason, Refusal};
use gridrealm_shared::rate::Rate;
use gridrealm_shared::{names, unix_seconds};
use std::time::Instant;

/// Faster than anyone types. Past it a line is refused and the player stays.
const SPEECH_RATE: Rate = Rate::per_second(2, 20);

impl Details {
    pub fn check_not_muted(&self) -> Result<(), Refusal> {
        match self.muted_until.saturating_sub(unix_seconds()) {
            seconds @ 1.. => Err(Refusal::not_allowed(format!("you are muted for another {seconds} s"))),
            _ => Ok(()),
        }
    }
}

impl World {
    pub(super) fn chat(&mut self, key: SessionKey, chat: Chat) -> Result<(), Refusal> {
        names::check_text(&chat.text).map_err(|rule| Refusal::new(Reason::Invalid, rule))?;
        if let Some(line) = opcodes::command_in(&chat) {
            self.run_chat_command(key, line);
            return Ok(());
        }
        let details = &mut self.sessions.all[key].details;
        details.check_not_muted()?;
        if !details.speech.take(SPEECH_RATE, Instant::now()) {
            return Err(Refusal::new(Reason::TooFast, "you are talking too fast"));
        }
        match chat.channel() {
            channel @ (Channel::Say | Channel::Yell) => self.send_to_map(key, Action::Say(channel, chat.text.into())),
            Channel::Whisper => self.whisper(key, chat)?,
            Channel::Group => {
                let (speaker, from) = self.character_of(key)?;
                self.group_of(speaker)?;
                let line = ChatLine { channel: chat.channel, text: chat.text, from, to: String::new() };
                self.groups
                    .party_of(speaker)
                    .into_iter()
                    .for_each(|it| self.tell_character(it, Kind::ChatLine(line.clone())));
            }
            _ => return Err(Refusal::new(Reason::Invalid, "the channel is say, yell, whisper or group")),
        }
        Ok(())
    }

    fn whisper(&mut self, key: SessionKey, chat: Chat) -> Result<(), Refusal> {
        let speaker = &self.sessions.all[key];
        let hearer = self
            .sessions
            .find(&chat.to, speaker.details.level)
            .filter(|(key, _)| self.sessions.all[*key].viewer().is_some());
        let (Some(from), Some((hearer, to))) = (&speaker.avatar, hearer) else {
            return Err(Refusal::new(Reason::NotFound, format!("{:?} is not in the world", chat.to)));
        };
        let line =
            ChatLine { channel: chat.channel, text: chat.text, from: from.name.to_string(), to: to.name.to_string() };
        if hearer != key {
            self.tell(hearer, Kind::ChatLine(line.clone()));
        }
        self.tell(key, Kind::ChatLine(line));
        Ok(())
    }

    pub fn notify(&mut self, key: SessionKey, text: &str) {
        self.tell(key, Kind::ChatLine(ChatLine::system(text)));
    }

    pub fn announce(&mut self, text: &str) {
        for key in self.sessions.keys() {
            self.notify(key, text);
        }
    }
}
