//! Who is in each area, for the observer whose view comes to cover it or leaves it.

use super::areas::Place;
use crate::entities::Key;
use rustc_hash::FxHashMap;
use slotmap::SecondaryMap;

pub(super) struct Resident {
    pub key: Key,
    pub id: u32,
    since_tick: u64,
}

#[derive(Default)]
pub(super) struct Residents {
    by_place: FxHashMap<Place, Vec<Resident>>,
    /// Each entity's index in its place's list.
    indices: SecondaryMap<Key, u32>,
    tick: u64,
}

impl Residents {
    pub fn start_tick(&mut self) {
        self.tick += 1;
    }

    pub fn places(&self) -> usize {
        self.by_place.len()
    }

    pub fn relocate(&mut self, key: Key, id: u32, from: Option<Place>, to: Place) {
        if let Some(from) = from {
            self.remove(from, key);
        }
        let residents = self.by_place.entry(to).or_default();
        self.indices.insert(key, residents.len() as u32);
        residents.push(Resident { key, id, since_tick: self.tick });
    }

    pub fn remove(&mut self, place: Place, key: Key) {
        let residents = self.by_place.get_mut(&place).expect("a resident's place has a list");
        let index = self.indices[key];
        residents.swap_remove(index as usize);
        if let Some(swapped) = residents.get(index as usize) {
            self.indices[swapped.key] = index;
        } else if residents.is_empty() {
            self.by_place.remove(&place);
        }
    }

    /// Those who were here before this tick too. The others are covered by their crossings.
    pub fn settled(&self, place: Place) -> impl Iterator<Item = &Resident> {
        self.by_place.get(&place).into_iter().flatten().filter(|resident| resident.since_tick != self.tick)
    }
}
