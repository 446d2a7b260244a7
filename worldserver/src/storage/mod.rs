//! The ordered stream of changes to the `characters` database. Loads go through it too, so none can
//! overtake a save.

mod maps;
mod queries;
mod writer;

pub use maps::{MapState, load_groups_and_dungeons};

use crate::instances::Binding;
use crate::maps::MapKey;
use crate::world::Mailbox;
use gridrealm_content::InjectedDelay;
use gridrealm_game::{Character, CharacterId, GameTime, GroupId, InstanceId, SpawnId, Variables};
use gridrealm_proto::{CharacterSummary, Reason, Refusal};
use gridrealm_shared::database::Pool;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;
use tokio::sync::{Notify, oneshot};

/// More than every session and map could ask for at once; past it requests are refused.
const MAX_WAITING_REQUESTS: usize = 100_000;

pub enum Save {
    Character(Box<Character>),
    /// With the map's epoch.
    Map(MapKey, u64, MapSave),
    /// No members ends it.
    Group(GroupId, Vec<CharacterId>),
    Binding(InstanceId, Binding),
    /// Removes a dungeon's binding and all that it has saved.
    Reset(MapKey),
}

pub enum MapSave {
    Respawn(SpawnId, Option<GameTime>),
    Variables(Variables),
}

/// Whose save it is, and in which epoch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Owner {
    Character(CharacterId, u64),
    Map(MapKey, u64),
}

/// A save replaces a waiting one with the same key, so an outage cannot grow the queue past one per thing.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum SaveKey {
    Owned(Owner, Option<SpawnId>),
    Group(GroupId),
    Binding(InstanceId),
    Reset(MapKey),
}

impl Save {
    fn key(&self) -> SaveKey {
        match *self {
            Self::Character(ref character) => SaveKey::Owned(Owner::Character(character.id, character.epoch), None),
            Self::Map(key, epoch, MapSave::Respawn(spawn, _)) => SaveKey::Owned(Owner::Map(key, epoch), Some(spawn)),
            Self::Map(key, epoch, MapSave::Variables(_)) => SaveKey::Owned(Owner::Map(key, epoch), None),
            Self::Group(id, _) => SaveKey::Group(id),
            Self::Binding(id, _) => SaveKey::Binding(id),
            Self::Reset(key) => SaveKey::Reset(key),
        }
    }
}

pub enum ListEdit {
    None,
    Create { name: String, class: u32, faction: u32, limit: usize },
    Delete(CharacterId),
}

type Reply<T> = oneshot::Sender<Result<T, Refusal>>;

/// Each is answered after its commit. Dropping one answers that the database is away.
enum Request {
    Characters(i64, ListEdit, Reply<Vec<CharacterSummary>>),
    ClaimCharacter(i64, CharacterId, Reply<Character>),
    ClaimMap(MapKey, Reply<MapState>),
    Flush(Reply<()>),
}

enum Change {
    Save(Save),
    Request(Request),
}

#[derive(Default)]
struct Queue {
    changes: Vec<Change>,
    /// The id of the newest change. Ids count up from 1.
    last_id: i64,
    saves: FxHashMap<SaveKey, usize>,
    /// Saves that the writer has taken and not yet committed.
    being_written: usize,
    is_failing: bool,
    rejected: usize,
}

struct Stream {
    id: String,
    database: Pool,
    queue: Mutex<Queue>,
    has_changes: Notify,
    has_request: Notify,
}

#[derive(Clone)]
pub struct Store(Arc<Stream>);

impl Store {
    pub async fn start(database: Pool, mailbox: Mailbox, delay: InjectedDelay) -> anyhow::Result<Self> {
        let id = gridrealm_shared::secrets::token();
        queries::open_stream(&database, &id).await?;
        let stream = Arc::new(Stream {
            id,
            database,
            queue: Mutex::default(),
            has_changes: Notify::new(),
            has_request: Notify::new(),
        });
        let rejected = move |owner| mailbox.post(move |world| world.save_rejected(owner));
        tokio::spawn(writer::run(stream.clone(), delay, rejected));
        Ok(Self(stream))
    }

    pub fn save(&self, save: Save) {
        self.save_together([save]);
    }

    /// They go into one commit.
    pub fn save_together(&self, saves: impl IntoIterator<Item = Save>) {
        let queue = &mut *self.0.queue.lock();
        for save in saves {
            queue.last_id += 1;
            match queue.saves.entry(save.key()) {
                Entry::Occupied(waiting) => queue.changes[*waiting.get()] = Change::Save(save),
                Entry::Vacant(entry) => {
                    entry.insert(queue.changes.len());
                    queue.changes.push(Change::Save(save));
                }
            }
            self.0.has_changes.notify_one();
        }
    }

    /// Takes its place in the stream now, not when the future is first polled.
    fn ask<T, F: FnOnce(Reply<T>) -> Request>(&self, request: F) -> Asked<T> {
        let asked = self.ask_without_hurry(request);
        self.0.has_request.notify_one();
        asked
    }

    fn ask_without_hurry<T, F: FnOnce(Reply<T>) -> Request>(&self, request: F) -> Asked<T> {
        let (reply, answer) = oneshot::channel();
        let mut queue = self.0.queue.lock();
        if !queue.is_failing && queue.changes.len() - queue.saves.len() < MAX_WAITING_REQUESTS {
            queue.last_id += 1;
            queue.changes.push(Change::Request(request(reply)));
            self.0.has_changes.notify_one();
        }
        Asked(answer)
    }

    /// The account's characters, after an edit.
    pub fn characters(&self, account: i64, edit: ListEdit) -> Asked<Vec<CharacterSummary>> {
        self.ask(|reply| Request::Characters(account, edit, reply))
    }

    /// Loads a character and fences off whoever had it before.
    pub fn claim_character(&self, account: i64, id: CharacterId) -> Asked<Character> {
        self.ask(|reply| Request::ClaimCharacter(account, id, reply))
    }

    pub fn claim_map(&self, map: MapKey) -> Asked<MapState> {
        self.ask(|reply| Request::ClaimMap(map, reply))
    }

    /// Answers when everything before it is on disk.
    pub fn flush(&self) -> Asked<()> {
        self.ask(Request::Flush)
    }

    /// The same, but it lets more saves gather first.
    pub fn next_commit(&self) -> Asked<()> {
        self.ask_without_hurry(Request::Flush)
    }

    /// The saves that are not yet committed.
    pub fn backlog(&self) -> usize {
        let queue = self.0.queue.lock();
        queue.saves.len() + queue.being_written
    }

    pub fn is_failing(&self) -> bool {
        self.0.queue.lock().is_failing
    }

    /// The saves so far whose owner had been fenced off.
    pub fn rejected(&self) -> usize {
        self.0.queue.lock().rejected
    }

    pub async fn close(&self) {
        // A row left behind does no harm.
        let _ = queries::close_stream(&self.0.database, &self.0.id).await;
        self.0.database.close().await;
    }
}

/// The answer to a request.
pub struct Asked<T>(oneshot::Receiver<Result<T, Refusal>>);

impl<T> Future for Asked<T> {
    type Output = Result<T, Refusal>;

    fn poll(mut self: std::pin::Pin<&mut Self>, context: &mut std::task::Context) -> std::task::Poll<Self::Output> {
        let away =
            |_| Err(Refusal::new(Reason::Unavailable, "the characters database is unavailable; try again later"));
        std::pin::Pin::new(&mut self.0).poll(context).map(|answer| answer.unwrap_or_else(away))
    }
}

#[cfg(test)]
mod tests;
