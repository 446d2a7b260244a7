//! The character list: listing, creating and deleting.

use super::{Pending, SessionKey};
use crate::storage::ListEdit;
use crate::world::World;
use gridrealm_proto::server_message::Kind;
use gridrealm_proto::{CharacterList, DeleteCharacter, Reason, Refusal, client_message};
use gridrealm_shared::names;

impl World {
    pub(super) fn list_characters(&mut self, key: SessionKey) {
        self.edit_list(key, ListEdit::None);
    }

    pub(super) fn create_character(&mut self, key: SessionKey, name: &str) -> Result<(), Refusal> {
        let name = names::check_character(name).map_err(|rule| Refusal::new(Reason::Invalid, rule))?;
        self.edit_list(key, ListEdit::Create { name, limit: self.settings.characters_per_account });
        Ok(())
    }

    pub(super) fn delete_character(&mut self, key: SessionKey, delete: DeleteCharacter) {
        if self.sessions.all[key].avatar.as_ref().is_some_and(|avatar| avatar.id == delete.id) {
            return self.leave_then(key, Pending::Packet(client_message::Kind::DeleteCharacter(delete)));
        }
        self.edit_list(key, ListEdit::Delete(delete.id));
    }

    fn edit_list(&mut self, key: SessionKey, edit: ListEdit) {
        let session = &self.sessions.all[key];
        let asker = session.client;
        self.defer_for(key, self.store.characters(session.details.account, edit), move |world, list| {
            let answer =
                list.map_or_else(Kind::Refusal, |characters| Kind::CharacterList(CharacterList { characters }));
            if let Some(client) = asker {
                world.network.send(client, answer);
            }
        });
    }
}
