//! The players that have a client, and the messages meant for one of them alone.

use super::Visibility;
use super::areas::View;
use super::audiences::{Audience, AudienceId};
use crate::entities::Key;
use gridrealm_proto::server_message::Kind;
use gridrealm_proto::{ServerMessage, framing};
use slotmap::SecondaryMap;

/// Speech past this many bytes in one tick is not heard: nobody could read it, and it must not pile up.
const MAX_PRIVATE_BYTES: usize = 16 << 10;

/// Names a connection. Only the process that owns the sockets knows how.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ClientId(pub u64);

pub(super) struct Observer {
    pub key: Key,
    pub client: ClientId,
    pub eye: AudienceId,
    /// The centre of its view: itself, but for far sight.
    pub viewpoint: Key,
    /// What the client has been sent.
    pub view: Option<View>,
    /// Whole messages, which go before the frame.
    pub private: Vec<u8>,
}

#[derive(Default)]
pub(super) struct Observers {
    pub list: Vec<Observer>,
    indices: SecondaryMap<Key, u32>,
    /// Those who went this tick with messages still to be delivered.
    pub parted: Vec<Observer>,
}

impl Observers {
    pub fn get(&self, key: Key) -> Option<&Observer> {
        self.list.get(*self.indices.get(key)? as usize)
    }

    pub fn get_mut(&mut self, key: Key) -> Option<&mut Observer> {
        self.list.get_mut(*self.indices.get(key)? as usize)
    }
}

impl Visibility {
    pub fn observe(&mut self, key: Key, client: ClientId, eye: Audience) {
        let eye = self.audiences.id_of(eye);
        self.observers.indices.insert(key, self.observers.list.len() as u32);
        self.observers.list.push(Observer { key, client, eye, viewpoint: key, view: None, private: Vec::new() });
    }

    pub fn stop_observing(&mut self, key: Key) {
        let Observers { list, indices, parted } = &mut self.observers;
        let Some(index) = indices.remove(key) else { return };
        parted.push(list.swap_remove(index as usize));
        if let Some(swapped) = list.get(index as usize) {
            indices[swapped.key] = index;
        }
    }

    pub fn set_eye(&mut self, key: Key, eye: Audience) {
        if let Some(observer) = self.observers.get_mut(key) {
            observer.eye = self.audiences.id_of(eye);
        }
    }

    pub fn set_viewpoint(&mut self, key: Key, viewpoint: Key) {
        if let Some(observer) = self.observers.get_mut(key) {
            observer.viewpoint = viewpoint;
        }
    }

    pub fn send(&mut self, key: Key, message: Kind) {
        if let Some(observer) = self.observers.get_mut(key) {
            framing::write(&ServerMessage::from(message), &mut observer.private);
        }
    }

    pub fn send_unless_swamped(&mut self, key: Key, framed: &[u8]) {
        if let Some(observer) = self.observers.get_mut(key).filter(|it| it.private.len() < MAX_PRIVATE_BYTES) {
            observer.private.extend_from_slice(framed);
        }
    }
}
