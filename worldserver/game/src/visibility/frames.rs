//! Cuts each observer's `Frame` out of the tick's buffers. Repeated protobuf fields concatenate, so this is
//! copying, not encoding. Observers with the same view share the very same bytes.

use super::areas::{Disc, Place, REACH, VIEW, View};
use super::audiences::Audiences;
use super::changes::{Changes, Mark};
use super::observers::{ClientId, Observer, Observers};
use super::residents::Residents;
use crate::GameTime;
use crate::entities::{Entities, Key};
use prost::encoding::{WireType, encode_key, encode_varint, encoded_len_varint, message, uint32, uint64};
use slotmap::SecondaryMap;
use std::ops::Range;

/// Field numbers in `view.proto`, and that of `ServerMessage.frame`.
const TIME_TAG: u32 = 1;
const CREATES_TAG: u32 = 2;
pub(super) const UPDATES_TAG: u32 = 3;
const MOVES_TAG: u32 = 4;
pub(super) const EVENTS_TAG: u32 = 5;
const DESTROYS_TAG: u32 = 6;
const FRAME_TAG: u32 = 1;

const INDEX_BITS: u32 = 63 - Place::BITS;
/// A buffer that a burst has blown up is cut back to this many bytes.
const KEPT_CAPACITY: usize = 1 << 20;

/// All that one tick sends.
#[derive(Default)]
pub struct Frames {
    bytes: Vec<u8>,
    pub deliveries: Vec<Delivery>,
}

pub struct Delivery {
    pub client: ClientId,
    private: Range<usize>,
    frame: Range<usize>,
}

impl Frames {
    /// What to write to the delivery's client, in order. Either part may be empty.
    pub fn parts(&self, delivery: &Delivery) -> [&[u8]; 2] {
        [&self.bytes[delivery.private.clone()], &self.bytes[delivery.frame.clone()]]
    }

    pub fn clear(&mut self) {
        self.bytes.shrink_to(KEPT_CAPACITY.max(4 * self.bytes.len()));
        self.bytes.clear();
        self.deliveries.clear();
    }

    fn deliver(&mut self, client: ClientId, private: Vec<u8>, frame: Range<usize>) {
        let start = self.bytes.len();
        if !private.is_empty() {
            self.bytes.extend_from_slice(&private);
        } else if frame.is_empty() {
            return;
        }
        self.deliveries.push(Delivery { client, private: start..self.bytes.len(), frame });
    }
}

pub(super) struct Tick<'a> {
    pub now: GameTime,
    pub time_ms: u64,
    pub audiences: &'a Audiences,
    pub changes: &'a Changes,
    pub residents: &'a Residents,
    pub entities: &'a Entities,
}

/// Each entity's create, encoded when the first observer needs it in a tick.
#[derive(Default)]
struct Creates {
    bytes: Vec<u8>,
    ranges: SecondaryMap<Key, Range<u32>>,
    encoded: Vec<Key>,
    scratch: gridrealm_proto::Entity,
}

impl Creates {
    fn clear(&mut self) {
        self.encoded.drain(..).for_each(|key| _ = self.ranges.remove(key));
        self.bytes.clear();
    }

    fn get(&mut self, key: Key, tick: &Tick) -> &[u8] {
        let range = self.ranges.get(key).cloned().unwrap_or_else(|| {
            let start = self.bytes.len() as u32;
            tick.entities.describe(key, tick.now, &mut self.scratch);
            message::encode(CREATES_TAG, &self.scratch, &mut self.bytes);
            self.ranges.insert(key, start..self.bytes.len() as u32);
            self.encoded.push(key);
            start..self.bytes.len() as u32
        });
        &self.bytes[range.start as usize..range.end as usize]
    }
}

#[derive(Default)]
pub(super) struct FrameBuilder {
    /// Where every move is sent; `None` if that is everywhere.
    near: Option<Disc>,
    creates: Creates,
    /// A view, whether it changed, and an observer's index.
    order: Vec<u64>,
    moves: Vec<[u8; 8]>,
    fields: Vec<u8>,
}

fn slice<T>(stream: &[T], from: u32, to: u32) -> &[T] {
    &stream[from as usize..to as usize]
}

impl FrameBuilder {
    pub fn new(near: Option<Disc>) -> Self {
        Self { near, ..Self::default() }
    }

    pub fn trim(&mut self) {
        *self = Self::new(self.near);
    }

    pub fn build_all(
        &mut self,
        tick: &Tick,
        observers: &mut Observers,
        view_of: impl Fn(&Observer) -> View,
        out: &mut Frames,
    ) {
        self.creates.clear();
        observers.parted.drain(..).for_each(|observer| out.deliver(observer.client, observer.private, 0..0));

        // In map order, neighbours read the same buffers while they are in the cache, and equal views meet.
        let mut order = std::mem::take(&mut self.order);
        order.extend(observers.list.iter().zip(0..).map(|(observer, index)| {
            let view = view_of(observer);
            (view.0.0 << 1 | u64::from(observer.view != Some(view))) << INDEX_BITS | index
        }));
        order.sort_unstable();

        let (mut built_for, mut frame) = (None, 0..0);
        for entry in order.drain(..) {
            let observer = &mut observers.list[(entry % (1 << INDEX_BITS)) as usize];
            let view = View(Place(entry >> (INDEX_BITS + 1)));
            let views = (observer.view.replace(view), view);
            if built_for.replace(views) != Some(views) {
                frame = self.build(tick, views.0, view, &mut out.bytes);
            }
            out.deliver(observer.client, std::mem::take(&mut observer.private), frame.clone());
        }
        self.order = order;
    }

    fn build(&mut self, tick: &Tick, was: Option<View>, view: View, out: &mut Vec<u8>) -> Range<usize> {
        self.moves.clear();
        self.fields.clear();
        self.gather(tick, was, view);
        if was != Some(view) {
            self.shift_view(tick, was, view);
        }
        let start = out.len();
        if !self.moves.is_empty() || !self.fields.is_empty() {
            self.write(tick.time_ms, out);
        }
        start..out.len()
    }

    /// Takes what happened inside the view, row by row.
    fn gather(&mut self, tick: &Tick, was: Option<View>, view: View) {
        let (changes, x) = (tick.changes, view.0.x());
        for &audience in tick.audiences.seen_by(view.0.audience()) {
            for (y, row) in changes.rows(audience, view.0.y() - REACH..view.0.y() + REACH + 1) {
                let distance = y.abs_diff(view.0.y()) as usize;
                let span = |half: i32| (changes.mark_at(row, x - half), changes.mark_at(row, x + half + 1));
                let (left, right) = span(VIEW[distance]);
                let mut take = |stream, from, to| self.moves.extend_from_slice(slice(stream, from, to));
                match self.near.as_ref().map(|near| near[distance]) {
                    None => take(&changes.moves, left.moves, right.moves),
                    Some(..0) => take(&changes.far_moves, left.far_moves, right.far_moves),
                    Some(half) => {
                        let (near_left, near_right) = span(half);
                        take(&changes.far_moves, left.far_moves, near_left.far_moves);
                        take(&changes.moves, near_left.moves, near_right.moves);
                        take(&changes.far_moves, near_right.far_moves, right.far_moves);
                    }
                }
                if (left.fields, left.arrivals, left.departures) != (right.fields, right.arrivals, right.departures) {
                    self.gather_fields(tick, (left, right), was, view);
                }
            }
        }
    }

    fn gather_fields(&mut self, tick: &Tick, (left, right): (&Mark, &Mark), was: Option<View>, view: View) {
        self.fields.extend_from_slice(slice(&tick.changes.fields, left.fields, right.fields));
        for arrival in slice(&tick.changes.arrivals, left.arrivals, right.arrivals) {
            if !was.zip(arrival.from).is_some_and(|(was, from)| was.contains(from, tick.audiences)) {
                self.fields.extend_from_slice(self.creates.get(arrival.key, tick));
            }
        }
        if was == Some(view) {
            self.destroy_departed(tick, (left, right), view);
        }
    }

    fn destroy_departed(&mut self, tick: &Tick, (left, right): (&Mark, &Mark), view: View) {
        for departure in slice(&tick.changes.departures, left.departures, right.departures) {
            if !departure.to.is_some_and(|to| view.contains(to, tick.audiences)) {
                uint32::encode(DESTROYS_TAG, &departure.id, &mut self.fields);
            }
        }
    }

    /// Creates what a view that moved has come to cover, and destroys what it has left.
    fn shift_view(&mut self, tick: &Tick, was: Option<View>, view: View) {
        view.without(was, tick.audiences, |place| {
            tick.residents.settled(place).for_each(|it| self.fields.extend_from_slice(self.creates.get(it.key, tick)));
        });
        let Some(was) = was else { return };
        was.without(Some(view), tick.audiences, |place| {
            tick.residents.settled(place).for_each(|it| uint32::encode(DESTROYS_TAG, &it.id, &mut self.fields));
        });
        for &audience in tick.audiences.seen_by(was.0.audience()) {
            for (y, row) in tick.changes.rows(audience, was.0.y() - REACH..was.0.y() + REACH + 1) {
                let columns = was.columns(y);
                let span = (tick.changes.mark_at(row, columns.start), tick.changes.mark_at(row, columns.end));
                self.destroy_departed(tick, span, view);
            }
        }
    }

    /// Writes a length-delimited `ServerMessage` round what was gathered. Every tag here takes one byte.
    fn write(&self, time_ms: u64, out: &mut Vec<u8>) {
        let moves = self.moves.as_flattened();
        let delimited = |length: usize| 1 + encoded_len_varint(length as u64) + length;
        let open = |tag, length: usize, out: &mut Vec<u8>| {
            encode_key(tag, WireType::LengthDelimited, out);
            encode_varint(length as u64, out);
        };
        let moves_length = if moves.is_empty() { 0 } else { delimited(moves.len()) };
        let length = uint64::encoded_len(TIME_TAG, &time_ms) + moves_length + self.fields.len();
        encode_varint(delimited(length) as u64, out);
        open(FRAME_TAG, length, out);
        uint64::encode(TIME_TAG, &time_ms, out);
        if !moves.is_empty() {
            open(MOVES_TAG, moves.len(), out);
            out.extend_from_slice(moves);
        }
        out.extend_from_slice(&self.fields);
    }
}
