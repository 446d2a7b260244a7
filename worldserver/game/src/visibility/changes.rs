//! One tick's changes, each encoded once and laid out in row order, so that any row of a view is one slice.
//! They are noted in any order, then sealed, then read by every observer.

use super::areas::Place;
use super::audiences::AudienceId;
use crate::entities::Key;
use prost::Message;
use std::ops::Range;

const INDEX_BITS: u32 = 64 - Place::BITS;

/// An entity that changed place this tick. It is filed under both places.
#[derive(Clone, Copy)]
pub(super) struct Crossing {
    pub key: Key,
    pub id: u32,
    pub from: Option<Place>,
    pub to: Option<Place>,
}

enum Change {
    Move { packed: u64, for_far: bool },
    Fields(Range<u32>),
    Arrival(Crossing),
    Departure(Crossing),
}

/// Where one place's changes begin in each stream.
#[derive(Clone, Copy, Default)]
pub(super) struct Mark {
    pub moves: u32,
    pub far_moves: u32,
    pub fields: u32,
    pub arrivals: u32,
    pub departures: u32,
}

/// 64 columns of a row: which have changes, and how many places with changes come before them.
#[derive(Clone, Copy, Default)]
struct Word {
    columns: u64,
    places_before: u32,
}

/// A row's words run from its first change to its last, and one more closes it.
/// The default row, for those with no changes, reads the empty word 0.
#[derive(Clone, Copy, Default)]
pub(super) struct Row {
    first_column: i32,
    width: i32,
    first_word: u32,
}

#[derive(Default)]
struct Audience {
    first_row: i32,
    rows: Vec<Row>,
}

#[derive(Default)]
pub(super) struct Changes {
    noted: Vec<Change>,
    /// A place and an index into `noted`, so that sorting keeps each place's changes in order.
    order: Vec<u64>,
    noted_fields: Vec<u8>,

    /// Every packed move, and the fewer that far observers get.
    pub moves: Vec<[u8; 8]>,
    pub far_moves: Vec<[u8; 8]>,
    /// Encoded fields of `Frame`: updates and events.
    pub fields: Vec<u8>,
    pub arrivals: Vec<Crossing>,
    pub departures: Vec<Crossing>,

    /// One for each place with changes, and one for the end.
    marks: Vec<Mark>,
    words: Vec<Word>,
    audiences: Vec<Audience>,
}

impl Changes {
    fn note(&mut self, place: Place, change: Change) {
        assert!(self.noted.len() < 1 << INDEX_BITS, "too many changes in one tick");
        self.order.push(place.0 << INDEX_BITS | self.noted.len() as u64);
        self.noted.push(change);
    }

    /// False once half the room is taken. The rest is kept for what views cannot do without.
    pub fn has_room_for_events(&self) -> bool {
        self.noted.len() < 1 << (INDEX_BITS - 1)
    }

    pub fn note_move(&mut self, place: Place, packed: u64, for_far: bool) {
        self.note(place, Change::Move { packed, for_far });
    }

    pub fn note_field(&mut self, place: Place, tag: u32, message: &impl Message) {
        let start = self.noted_fields.len() as u32;
        prost::encoding::message::encode(tag, message, &mut self.noted_fields);
        self.note(place, Change::Fields(start..self.noted_fields.len() as u32));
    }

    pub fn note_crossing(&mut self, crossing: Crossing) {
        crossing.from.into_iter().for_each(|from| self.note(from, Change::Departure(crossing)));
        crossing.to.into_iter().for_each(|to| self.note(to, Change::Arrival(crossing)));
    }

    /// Replaces the last tick's streams with what has been noted since.
    pub fn seal(&mut self) {
        self.clear_streams();
        let mut order = std::mem::take(&mut self.order);
        order.sort_unstable();
        let place_of = |entry: &u64| Place(entry >> INDEX_BITS);
        let row_of = |entry: &u64| (place_of(entry).audience(), place_of(entry).y());
        for row in order.chunk_by(|a, b| row_of(a) == row_of(b)) {
            let first_column = place_of(&row[0]).x();
            let first_word = self.words.len();
            for entries in row.chunk_by(|a, b| place_of(a) == place_of(b)) {
                let column = (place_of(&entries[0]).x() - first_column) as usize;
                self.words.resize(first_word + column / 64 + 1, self.empty_word());
                self.words[first_word + column / 64].columns |= 1 << (column % 64);
                self.marks.push(self.mark());
                entries.iter().for_each(|entry| self.append((entry % (1 << INDEX_BITS)) as usize));
            }
            let width = (self.words.len() - first_word) as i32 * 64;
            self.words.push(self.empty_word());
            self.add_row(place_of(&row[0]), Row { first_column, width, first_word: first_word as u32 });
        }
        self.marks.push(self.mark());
        order.clear();
        self.order = order;
        self.noted.clear();
        self.noted_fields.clear();
    }

    fn clear_streams(&mut self) {
        self.moves.clear();
        self.far_moves.clear();
        self.fields.clear();
        self.arrivals.clear();
        self.departures.clear();
        self.marks.clear();
        self.words.clear();
        self.words.push(Word::default());
        self.audiences.iter_mut().for_each(|audience| audience.rows.clear());
    }

    fn empty_word(&self) -> Word {
        Word { columns: 0, places_before: self.marks.len() as u32 }
    }

    fn mark(&self) -> Mark {
        Mark {
            moves: self.moves.len() as u32,
            far_moves: self.far_moves.len() as u32,
            fields: self.fields.len() as u32,
            arrivals: self.arrivals.len() as u32,
            departures: self.departures.len() as u32,
        }
    }

    fn append(&mut self, index: usize) {
        match &self.noted[index] {
            Change::Move { packed, for_far } => {
                self.moves.push(packed.to_le_bytes());
                self.far_moves.extend(for_far.then_some(packed.to_le_bytes()));
            }
            Change::Fields(range) => {
                self.fields.extend_from_slice(&self.noted_fields[range.start as usize..range.end as usize])
            }
            Change::Arrival(crossing) => self.arrivals.push(*crossing),
            Change::Departure(crossing) => self.departures.push(*crossing),
        }
    }

    fn add_row(&mut self, place: Place, row: Row) {
        let index = usize::from(place.audience());
        if self.audiences.len() <= index {
            self.audiences.resize_with(index + 1, Audience::default);
        }
        let audience = &mut self.audiences[index];
        if audience.rows.is_empty() {
            audience.first_row = place.y();
        }
        audience.rows.resize((place.y() - audience.first_row) as usize, Row::default());
        audience.rows.push(row);
    }

    /// The rows of `ys` that may have changes for an audience, each with its y.
    pub fn rows(&self, audience: AudienceId, ys: Range<i32>) -> impl Iterator<Item = (i32, &Row)> {
        let (first, rows) =
            self.audiences.get(usize::from(audience)).map_or((0, &[][..]), |it| (it.first_row, &it.rows[..]));
        let index = |y: i32| (y - first).clamp(0, rows.len() as i32) as usize;
        (ys.start.max(first)..).zip(&rows[index(ys.start)..index(ys.end)])
    }

    /// Where the changes of `column` and those after it begin. It takes no branch and no search.
    pub fn mark_at(&self, row: &Row, column: i32) -> &Mark {
        let column = (column - row.first_column).max(0).min(row.width) as u32;
        let word = self.words[(row.first_word + column / 64) as usize];
        &self.marks[(word.places_before + (word.columns & ((1 << (column % 64)) - 1)).count_ones()) as usize]
    }
}
