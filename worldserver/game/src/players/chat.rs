//! Speech that carries a distance. Its range is exact and may pass the view's, so it goes to each hearer.

use crate::Map;
use crate::entities::{Among, Key};
use gridrealm_proto::server_message::Kind;
use gridrealm_proto::{Channel, ChatLine, ServerMessage, framing};

impl Map {
    /// Any entity can. It stays within the speaker's phases.
    pub(crate) fn say(&mut self, key: Key, channel: Channel, text: String) {
        let range = if channel == Channel::Yell { self.rules.yell_range } else { self.rules.say_range };
        let line = ChatLine { channel: channel.into(), text, from: self.name_of(key).clone(), to: String::new() };
        let (bytes, phases) =
            (framing::to_vec(&ServerMessage::from(Kind::ChatLine(line))), self.entities.all[key].audience.phases);
        for hearer in self.in_range(self.point(key).truncate(), range, Among::Players) {
            if self.entities.all[hearer].audience.phases & phases != 0 {
                self.visibility.send_unless_swamped(hearer, &bytes);
            }
        }
    }
}
