//! The character list: listing, creating and deleting.

use super::{Pending, SessionKey};
use crate::instances::Holder;
use crate::storage::ListEdit;
use crate::world::World;
use gridrealm_proto::server_message::Kind;
use gridrealm_proto::{CharacterList, CreateCharacter, DeleteCharacter, Reason, Refusal, client_message};
use gridrealm_shared::names;

impl World {
    pub(super) fn list_characters(&mut self, key: SessionKey) {
        self.edit_list(key, ListEdit::None);
    }

    pub(super) fn create_character(&mut self, key: SessionKey, create: &CreateCharacter) -> Result<(), Refusal> {
        let name = names::check_character(&create.name).map_err(|rule| Refusal::new(Reason::Invalid, rule))?;
        let catalog = &self.content.catalog;
        let no_such = |what, id| Refusal::new(Reason::Invalid, format!("there is no {what} {id}"));
        let class = catalog
            .classes
            .keys()
            .find(|&&id| [0, id].contains(&create.class))
            .ok_or_else(|| no_such("class", create.class))?;
        let playable = catalog.factions.iter().filter(|(_, faction)| faction.is_playable).map(|(&id, _)| id);
        let faction = playable.chain([0]).find(|&id| [0, id].contains(&create.faction));
        let faction = faction.ok_or_else(|| no_such("playable faction", create.faction))?;
        self.edit_list(
            key,
            ListEdit::Create { name, class: *class, faction, limit: self.settings.characters_per_account },
        );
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
        let (asker, deleted) = (session.client, if let ListEdit::Delete(id) = edit { Some(id) } else { None });
        self.defer_for(key, self.store.characters(session.details.account, edit), move |world, list| {
            if let Some(id) = deleted.filter(|_| list.is_ok()) {
                world.leave_group(id);
                world.forget_dungeons_of(Holder::Character(id));
            }
            let answer =
                list.map_or_else(Kind::Refusal, |characters| Kind::CharacterList(CharacterList { characters }));
            if let Some(client) = asker {
                world.network.send(client, answer);
            }
        });
    }
}
