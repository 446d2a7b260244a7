//! Speech that carries a distance. Its range is exact and may pass the view's, so it goes to each hearer.

use crate::Map;
use crate::entities::{Among, Key};
use gridrealm_proto::server_message::Kind;
use gridrealm_proto::{Channel, ChatLine, ServerMessage, framing};

impl Map {
    pub(super) fn say(&mut self, key: Key, channel: Channel, text: String) {
        let range = if channel == Channel::Yell { self.rules.yell_range } else { self.rules.say_range };
        let (speaker, &mut pose) = self.entities.player_mut(key);
        let line = ChatLine { channel: channel.into(), text, from: speaker.character.name.clone(), to: String::new() };
        let bytes = framing::to_vec(&ServerMessage::from(Kind::ChatLine(line)));
        for hearer in self.in_range(pose.point.truncate(), range, Among::Players) {
            self.visibility.send_unless_swamped(hearer, &bytes);
        }
    }
}
