//! What each client is told.
//!
//! During a tick the rules only flag what changed. `publish` then encodes each change once, under the area
//! where it happened (`changes`), and cuts every observer's frame out of those buffers (`frames`).
//! Creates and destroys follow from area crossings, so nothing records what a client knows but its last view.

mod areas;
mod audiences;
mod changes;
mod frames;
mod observers;
mod residents;

pub(crate) use audiences::Audience;
pub use frames::{Delivery, Frames};
pub use observers::ClientId;

use crate::entities::{Aspect, Entities, Key, Pose};
use crate::{GameTime, Rules};
use areas::{Areas, Place, View};
use audiences::Audiences;
use changes::{Changes, Crossing};
use frames::{EVENTS_TAG, FrameBuilder, Tick, UPDATES_TAG};
use glam::{Vec2, Vec3};
use gridrealm_proto::{Casting, Event, Hit, event, packed_move};
use observers::{Observer, Observers};
use residents::Residents;
use slotmap::SecondaryMap;
use std::collections::VecDeque;
use std::time::Duration;

/// While an entity is this near its anchor, any position that a client may hold is within a move's reach.
const ANCHOR_REACH: f32 = packed_move::REACH / 2.0;

/// Maps with so few may be many, so they give back now and then the buffers that a first view has blown up.
const FEW_OBSERVERS: usize = 10;
const TRIM_INTERVAL: Duration = Duration::from_secs(5);

/// An entity as visibility sees it.
struct Subject {
    id: u32,
    pose: Pose,
    place: Place,
    /// Its place as of the last publish.
    shown_at: Option<Place>,
    changed: Changed,
    /// The last position that near and far observers all got, and when far ones are due another.
    anchor: Vec3,
    far_due: GameTime,
    far_is_behind: bool,
    /// Whether it is in `stragglers`.
    is_straggler: bool,
}

#[derive(Clone, Copy, Default)]
struct Changed {
    /// Whether it is in `flagged`.
    at_all: bool,
    stepped: bool,
    jumped: bool,
    /// A bit for each `Aspect`.
    aspects: u8,
}

pub(crate) struct Visibility {
    areas: Areas,
    audiences: Audiences,
    far_interval: Duration,
    started: GameTime,
    trim_at: GameTime,
    subjects: SecondaryMap<Key, Subject>,
    residents: Residents,
    observers: Observers,
    flagged: Vec<Key>,
    /// Each with the other entity that it names.
    events: Vec<(Key, Option<Key>, event::Kind)>,
    /// Movers that far observers may be behind on, with when to look again.
    stragglers: VecDeque<(GameTime, Key)>,
    changes: Changes,
    builder: FrameBuilder,
}

impl Visibility {
    pub fn new(rules: &Rules, now: GameTime) -> Self {
        Self {
            areas: Areas::new(rules.visibility_distance),
            audiences: Audiences::default(),
            far_interval: rules.far_interval,
            started: now,
            trim_at: now,
            subjects: SecondaryMap::new(),
            residents: Residents::default(),
            observers: Observers::default(),
            flagged: Vec::new(),
            events: Vec::new(),
            stragglers: VecDeque::new(),
            changes: Changes::default(),
            builder: FrameBuilder::new((!rules.far_interval.is_zero()).then(|| areas::near_disc(rules.near_share))),
        }
    }

    pub fn add(&mut self, key: Key, id: u32, pose: Pose, audience: Audience) {
        let subject = Subject {
            id,
            pose,
            place: self.areas.place_of(pose.point.truncate(), self.audiences.id_of(audience)),
            shown_at: None,
            changed: Changed::default(),
            anchor: pose.point,
            far_due: GameTime::default(),
            far_is_behind: false,
            is_straggler: false,
        };
        self.subjects.insert(key, subject);
        self.flag(key);
    }

    pub fn remove(&mut self, key: Key) {
        self.stop_observing(key);
        if let Some(Subject { id, shown_at: from @ Some(place), .. }) = self.subjects.remove(key) {
            self.residents.remove(place, key);
            self.changes.note_crossing(Crossing { key, id, from, to: None });
        }
    }

    fn flag(&mut self, key: Key) -> &mut Subject {
        let subject = &mut self.subjects[key];
        if !std::mem::replace(&mut subject.changed.at_all, true) {
            self.flagged.push(key);
        }
        subject
    }

    fn reposition(&mut self, key: Key, pose: Pose) -> &mut Changed {
        let areas = self.areas;
        let subject = self.flag(key);
        (subject.pose, subject.place) = (pose, areas.follow(subject.place, pose.point.truncate()));
        &mut subject.changed
    }

    /// A player's move, sent packed.
    pub fn stepped(&mut self, key: Key, pose: Pose) {
        self.reposition(key, pose).stepped = true;
    }

    /// A new position, sent whole with the entity's path.
    pub fn jumped(&mut self, key: Key, pose: Pose) {
        self.reposition(key, pose).jumped = true;
    }

    /// Progress that clients work out for themselves.
    pub fn followed_path(&mut self, key: Key, pose: Pose) {
        self.reposition(key, pose);
    }

    pub fn changed(&mut self, key: Key, aspect: Aspect) {
        self.flag(key).changed.aspects |= aspect as u8;
    }

    pub fn event(&mut self, source: Key, kind: event::Kind) {
        self.event_naming(source, None, kind);
    }

    /// The other's id is filled in at the end of the tick, and only if all who get the event may see it.
    pub fn event_naming(&mut self, source: Key, other: Option<Key>, kind: event::Kind) {
        self.events.push((source, other, kind));
    }

    pub fn set_audience(&mut self, key: Key, audience: Audience) {
        let audience = self.audiences.id_of(audience);
        let subject = self.flag(key);
        subject.place = subject.place.with_audience(audience);
    }

    /// How long the entity stays in its area at this velocity.
    pub fn seconds_in_area(&self, key: Key, velocity: Vec2) -> f32 {
        let subject = &self.subjects[key];
        self.areas.seconds_until_leaving(subject.place, subject.pose.point.truncate(), velocity)
    }

    /// Whether the observer's client knows of `target`, and will not lose it to a change of audience in this tick.
    pub fn sees(&self, observer: Key, target: Key) -> bool {
        let view = self.observers.get(observer).and_then(|observer| observer.view);
        view.zip(self.subjects[target].shown_at).is_some_and(|(view, place)| {
            view.contains(place, &self.audiences)
                && self.audiences.sees(view.0.audience(), self.subjects[target].place.audience())
        })
    }

    pub fn bookkeeping(&self) -> usize {
        self.subjects.len() + self.residents.places() + self.stragglers.len()
    }

    pub fn publish(&mut self, now: GameTime, entities: &Entities, out: &mut Frames) {
        self.residents.start_tick();
        self.catch_up_far_observers(now);
        while let Some(key) = self.flagged.pop() {
            self.encode_changes(key, now, entities);
        }
        self.encode_events(entities);
        self.changes.seal();
        let (time_ms, audiences) = (now.millis() - self.started.millis(), &self.audiences);
        let tick = Tick { now, time_ms, audiences, changes: &self.changes, residents: &self.residents, entities };
        let view_of = |observer: &Observer| {
            let centre = self.subjects.get(observer.viewpoint).unwrap_or_else(|| &self.subjects[observer.key]);
            View(centre.place.with_audience(observer.eye))
        };
        self.builder.build_all(&tick, &mut self.observers, view_of, out);
        if self.observers.list.len() <= FEW_OBSERVERS && now >= self.trim_at {
            (self.changes, self.trim_at) = (Changes::default(), now + TRIM_INTERVAL);
            self.builder.trim();
        }
        let eyes = self.observers.list.iter().map(|observer| observer.eye);
        self.audiences.tidy(self.subjects.values().map(|subject| subject.place.audience()).chain(eyes));
    }

    fn encode_events(&mut self, entities: &Entities) {
        for (source, other, mut kind) in self.events.drain(..) {
            let Some(subject) = self.subjects.get(source).filter(|_| self.changes.has_room_for_events()) else {
                continue;
            };
            if let event::Kind::Hit(Hit { by: id, .. }) | event::Kind::Casting(Casting { target: id, .. }) = &mut kind {
                *id = entities.id_beside(source, other);
            }
            self.changes.note_field(subject.place, EVENTS_TAG, &Event { source: subject.id, kind: Some(kind) });
        }
    }

    /// Sends again the last position of each mover that stopped between two far updates.
    fn catch_up_far_observers(&mut self, now: GameTime) {
        while let Some((_, key)) = self.stragglers.pop_front_if(|(at, _)| *at <= now) {
            let Some(subject) = self.subjects.get_mut(key) else { continue };
            subject.is_straggler = subject.far_is_behind && now < subject.far_due;
            if subject.is_straggler {
                self.stragglers.push_back((now + self.far_interval, key));
            } else if subject.far_is_behind {
                // Near observers get it too: one of them may have been far until a moment ago.
                self.flag(key).changed.stepped = true;
            }
        }
    }

    fn encode_changes(&mut self, key: Key, now: GameTime, entities: &Entities) {
        let Some(subject) = self.subjects.get_mut(key) else { return };
        let (id, place, changed) = (subject.id, subject.place, std::mem::take(&mut subject.changed));
        let shown_at = subject.shown_at.replace(place);
        if shown_at != Some(place) {
            self.residents.relocate(key, id, shown_at, place);
            self.changes.note_crossing(Crossing { key, id, from: shown_at, to: Some(place) });
        }

        let strayed = (subject.pose.point - subject.anchor).abs().max_element() > ANCHOR_REACH;
        let whole = changed.jumped || (changed.stepped && strayed);
        // Whoever sees a newcomer gets its create, which has all that an update could say.
        if shown_at.is_some() && (whole || changed.aspects != 0) {
            let update = entities.update(key, now, whole, changed.aspects);
            self.changes.note_field(place, UPDATES_TAG, &update);
        }
        if !whole && !changed.stepped {
            return;
        }

        subject.far_is_behind = !whole && now < subject.far_due;
        if !whole {
            self.changes.note_move(place, packed_move::pack(id, &subject.pose.into()), !subject.far_is_behind);
        }
        if !subject.far_is_behind {
            (subject.anchor, subject.far_due) = (subject.pose.point, now + self.far_interval);
        } else if !std::mem::replace(&mut subject.is_straggler, true) {
            self.stragglers.push_back((now + self.far_interval, key));
        }
    }
}
