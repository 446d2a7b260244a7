//! Under random play, every view is checked against a brute-force model of who is where.

use crate::scenario::*;
use glam::Vec2;
use gridrealm_game::{Action, ClientId, Destination, GroupId, Order, UnitOrder};
use gridrealm_proto::EntityKind;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use std::collections::{BTreeMap, BTreeSet};
use std::hash::Hasher;
use std::sync::LazyLock;
use std::time::Duration;

const PLAYERS: u64 = 12;
const STEALTH: u32 = 1;

#[derive(Clone, Debug)]
enum Deed {
    /// Logs in there if out, and otherwise teleports.
    Go(Vec2),
    Head(f32),
    Stop,
    Leave,
    Reconnect,
    Hide(bool),
    Promote(u8),
    Sneak(bool),
    EnterPhases(u32),
    JoinGroup(Option<GroupId>),
    Kill(usize),
    Respawn,
    Tick(u64),
}

/// Places are in visibility distances from the origin, where four grids meet.
fn deeds() -> impl Strategy<Value = Vec<(u64, Deed)>> {
    let deed = prop_oneof![
        4 => (-1.3f32..1.3, -1.3f32..1.3).prop_map(|(x, y)| Deed::Go(Vec2::new(x, y))),
        5 => (0f32..6.3).prop_map(Deed::Head),
        1 => Just(Deed::Stop),
        1 => Just(Deed::Leave),
        1 => Just(Deed::Reconnect),
        2 => any::<bool>().prop_map(Deed::Hide),
        1 => (0u8..3).prop_map(Deed::Promote),
        3 => prop::bool::weighted(0.7).prop_map(Deed::Sneak),
        2 => (1u32..8).prop_map(Deed::EnterPhases),
        3 => prop::option::of(0u64..3).prop_map(Deed::JoinGroup),
        2 => (0usize..50).prop_map(Deed::Kill),
        1 => Just(Deed::Respawn),
        16 => prop_oneof![9 => Just(50), 1 => 1u64..900].prop_map(Deed::Tick),
    ];
    prop::collection::vec((1..=PLAYERS, deed), 100..500)
}

/// What it takes to see an entity.
#[derive(Clone, Copy)]
struct Cover {
    gm_level: u8,
    phases: u32,
    /// The player, while it is in stealth.
    sneaker: Option<u64>,
}

struct Model {
    world: Scenario,
    distance: f32,
    headings: BTreeMap<u64, f32>,
    hidden: BTreeSet<u64>,
    phases: BTreeMap<u64, u32>,
    /// Those who have asked for something this tick that ends their stay or their view.
    unsettled: BTreeSet<u64>,
    pairs_checked: usize,
}

impl Model {
    fn new(distance: f32, far_interval: u64) -> Self {
        static ROWS: LazyLock<Setup> = LazyLock::new(|| {
            Setup::from_rows("INSERT INTO aura (id, name, control) VALUES (1, 'Stealth', 'stealth');", &[])
        });
        let (mut setup, mut rng) = (ROWS.clone(), fastrand::Rng::with_seed(1));
        (setup.rules.visibility_distance, setup.rules.far_interval) = (distance, Duration::from_millis(far_interval));
        setup.rules.corpse_decay = [Duration::from_secs(2); 5];
        for index in 0..25 {
            let home = (Vec2::new(rng.f32(), rng.f32()) - 0.5) * 2.6 * distance;
            setup = setup.spawn(&format!("C{index}"), home, if index % 5 == 0 { 0.0 } else { distance / 3.0 });
            setup.spawn_mut(index).respawn_seconds = index as u32 % 5..=index as u32 % 5;
        }
        let mut world = setup.start();
        // They stand so close that every creature is within R of one: they are the model's eyes.
        for (id, index) in (100..).zip(0..16) {
            world.send_in(id, (Vec2::new((index / 4) as f32, (index % 4) as f32) - 1.5) * distance, 0);
        }
        world.advance(Duration::from_secs(4));
        Self {
            world,
            distance,
            headings: BTreeMap::new(),
            hidden: BTreeSet::new(),
            phases: BTreeMap::new(),
            unsettled: BTreeSet::new(),
            pairs_checked: 0,
        }
    }

    fn play(&mut self, id: u64, deed: Deed) {
        let order = |order| Action::Order(0, Box::new(order));
        let is_here = self.world.seats.get(&id).map(|seat| seat.player.is_some() && !self.unsettled.contains(&id));
        let action = match (deed, is_here) {
            (Deed::Tick(millis), _) => return self.tick(Duration::from_millis(millis)),
            (Deed::Go(to), None) => {
                self.hidden.remove(&id);
                self.headings.remove(&id);
                self.phases.remove(&id);
                return self.world.send_in(id, to * self.distance, (id % 3) as u8);
            }
            (_, None | Some(false)) => return,
            (Deed::Head(angle), _) => {
                self.headings.insert(id, angle);
                order(Order::SetSpeed(10.0))
            }
            (Deed::Stop, _) => return self.headings.retain(|&walker, _| walker != id),
            (Deed::Go(to), _) => order(Order::Teleport(Destination::on_ground(1, to * self.distance, 0.0))),
            (Deed::Leave, _) => Action::Leave,
            (Deed::Reconnect, _) => Action::Attach(Some(ClientId(id))),
            (Deed::Hide(hide), _) => {
                _ = if hide { self.hidden.insert(id) } else { self.hidden.remove(&id) };
                order(Order::SetHidden(hide))
            }
            (Deed::Promote(level), _) => {
                self.world.gm_levels.insert(id, level);
                Action::SetGmLevel(level)
            }
            (Deed::Sneak(sneaks), _) => {
                self.world.act(id, Action::Select(0));
                order(Order::OnUnit(if sneaks { UnitOrder::AddAura(STEALTH) } else { UnitOrder::RemoveAura(STEALTH) }))
            }
            (Deed::EnterPhases(phases), _) => {
                self.phases.insert(id, phases);
                self.world.act(id, Action::Select(0));
                order(Order::OnUnit(UnitOrder::SetPhases(phases)))
            }
            (Deed::JoinGroup(group), _) => {
                self.world.groups.remove(&id);
                self.world.groups.extend(group.map(|group| (id, group)));
                Action::SetGroup(group)
            }
            (Deed::Kill(index), _) => {
                let known: BTreeSet<_> = self.world.seat(id).view.entities().map(|entity| entity.id).collect();
                self.world.act(id, Action::Select(*known.iter().cycle().nth(index).unwrap()));
                order(Order::KillSelected)
            }
            (Deed::Respawn, _) => order(Order::Respawn),
        };
        if matches!(&action, Action::Leave | Action::Attach(_))
            || matches!(&action, Action::Order(_, it) if matches!(**it, Order::Teleport(_)))
        {
            self.unsettled.insert(id);
        }
        self.world.act(id, action);
    }

    fn tick(&mut self, diff: Duration) {
        for (&id, heading) in self.headings.iter().filter(|(id, _)| !self.unsettled.contains(id)) {
            if let Some(player) = self.world.seats.get(&id).and_then(|seat| seat.player.as_ref()) {
                let to = spot(player.position) + Vec2::from_angle(*heading) * player.speed * diff.as_secs_f32();
                self.world.step(id, to.clamp(Vec2::splat(-1.5 * self.distance), Vec2::splat(1.5 * self.distance)));
            }
        }
        self.world.tick(diff);
        self.unsettled.clear();
        self.check(self.world.setup.rules.far_interval.is_zero());
    }

    fn phases_of(&self, id: u64) -> u32 {
        self.phases.get(&id).copied().unwrap_or(1)
    }

    fn may_see(&self, id: u64, cover: Cover) -> bool {
        let group = |id| self.world.groups.get(&id);
        cover.gm_level <= self.world.gm_levels[&id]
            && cover.phases & self.phases_of(id) != 0
            && cover.sneaker.is_none_or(|it| it == id || (group(it).is_some() && group(it) == group(id)))
    }

    /// Each entity's id, true place, and cover.
    fn truth(&self) -> BTreeMap<u32, (Vec2, Cover)> {
        let (seats, time_ms) = (&self.world.seats, self.world.now.millis());
        let players = seats.iter().filter_map(|(id, seat)| {
            let player = seat.player.as_ref()?;
            let gm_level = if self.hidden.contains(id) { self.world.gm_levels[id] } else { 0 };
            let sneaks = seat.view.get(player.entity).expect("one sees oneself").stacks_of(STEALTH) > 0;
            let cover = Cover { gm_level, phases: self.phases_of(*id), sneaker: sneaks.then_some(*id) };
            Some((player.entity, (spot(player.position), cover)))
        });
        let in_the_open = Cover { gm_level: 0, phases: 1, sneaker: None };
        let watched =
            seats.range(100..).flat_map(|(_, seat)| seat.view.entities()).filter(|it| it.kind == EntityKind::Creature);
        let truth: BTreeMap<_, _> =
            players.chain(watched.map(|it| (it.id, (spot(it.position_at(time_ms)), in_the_open)))).collect();
        let stats = self.world.map.stats();
        assert_eq!(truth.len(), stats.players + stats.creatures, "the model and the map count differently");
        truth
    }

    fn check(&mut self, everyone_is_current: bool) {
        let (truth, time_ms) = (self.truth(), self.world.now.millis());
        for (id, seat) in &self.world.seats {
            let Some(own) = &seat.player else { continue };
            assert!(
                seat.view.entities().all(|known| truth.contains_key(&known.id)),
                "P{id} knows of something that is gone"
            );
            for (entity, &(place, cover)) in &truth {
                let (apart, may_see) = (place.distance(spot(own.position)), self.may_see(*id, cover));
                self.pairs_checked += 1;
                let Some(known) = seat.view.get(*entity) else {
                    assert!(!may_see || apart > self.distance, "P{id} lacks entity {entity}, {apart} yards off");
                    continue;
                };
                assert!(may_see && apart <= 1.5 * self.distance, "P{id} knows {}, {apart} yards off", known.name);
                let error = spot(known.position_at(time_ms)).distance(place);
                let must_be_exact = everyone_is_current || known.kind == EntityKind::Creature;
                assert!(
                    error <= if must_be_exact { 1.0 / 16.0 } else { 45.0 },
                    "P{id} has {} {error} yards off",
                    known.name
                );
            }
        }
    }

    fn run(distance: f32, far_interval: u64, deeds: &[(u64, Deed)]) -> Self {
        let mut model = Self::new(distance, far_interval);
        deeds.iter().cloned().for_each(|(id, deed)| model.play(id, deed));
        model.headings.clear();
        (0..15).for_each(|_| model.tick(TICK));
        // The last position always arrives.
        model.check(true);
        model
    }
}

proptest! {
    #![proptest_config(Config { cases: 64, rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..Config::default() })]

    #[test]
    fn every_view_meets_the_guarantee(
        distance in prop::sample::select(vec![10f32, 24.0, 100.0, 100.0, 533.0]),
        far_interval in prop::sample::select(vec![0u64, 300]),
        deeds in deeds(),
    ) {
        prop_assert!(Model::run(distance, far_interval, &deeds).pairs_checked > 1000);
    }
}

proptest! {
    #![proptest_config(Config { cases: 4, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Config::default() })]

    #[test]
    fn the_same_inputs_give_the_same_bytes(deeds in deeds()) {
        let run = || Model::run(100.0, 300, &deeds).world.all_bytes.finish();
        prop_assert_eq!(run(), run());
    }
}
