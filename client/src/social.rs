//! Requests about groups, dungeons, battlegrounds and scripts.

use crate::{Client, Result};
use gridrealm_proto::client_message::Kind as Request;
use gridrealm_proto::server_message::Kind as Reply;
use gridrealm_proto::{Custom, Field, GroupAction, GroupRequest, QueueForBattle, ResetInstances};

impl Client {
    fn ask_until_done(&mut self, request: Request) -> Result<()> {
        self.ask(request, |reply| matches!(reply, Reply::Done(_)).then_some(()))
    }

    /// `name` is for inviting, kicking and promoting.
    pub fn change_group(&mut self, action: GroupAction, name: &str) -> Result<()> {
        self.ask_until_done(Request::GroupRequest(GroupRequest { action: action.into(), name: name.into() }))
    }

    pub fn reset_instances(&mut self) -> Result<()> {
        self.ask_until_done(Request::ResetInstances(ResetInstances {}))
    }

    /// Map 0 leaves the queue or the battle.
    pub fn queue_for_battle(&mut self, map: u32) -> Result<()> {
        self.ask_until_done(Request::QueueForBattle(QueueForBattle { map }))
    }

    /// To the map's scripts. Their messages come among the `notices`.
    pub fn send_custom(&mut self, name: &str, fields: Vec<Field>) -> Result<()> {
        self.send_and_settle(Request::Custom(Custom { name: name.into(), fields }))
    }
}
