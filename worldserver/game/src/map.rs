//! A map's tick, phase by phase.

use crate::agenda::Agenda;
use crate::battle::Battle;
use crate::creatures::Creatures;
use crate::entities::{Entities, Key};
use crate::grids::{GridCounts, Grids};
use crate::objects::Objects;
use crate::players::Players;
use crate::scripts::Scripting;
use crate::visibility::Visibility;
use crate::{Catalog, Edition, GameTime, Input, InstanceId, Layout, MapId, MapSetup, Outbox, Output, Rules, Variables};
use gridrealm_spatial::Ground;
use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

pub struct Map {
    pub(crate) id: MapId,
    pub(crate) instance: InstanceId,
    pub(crate) catalog: Arc<Catalog>,
    pub(crate) layout: Arc<Layout>,
    pub(crate) rules: Rules,
    pub(crate) now: GameTime,
    pub(crate) rng: fastrand::Rng,
    pub(crate) ground: Ground,
    pub(crate) grids: Grids,
    pub(crate) entities: Entities,
    pub(crate) players: Players,
    pub(crate) creatures: Creatures,
    pub(crate) objects: Objects,
    pub(crate) unit_timers: BTreeSet<(GameTime, Key)>,
    pub(crate) agenda: Agenda,
    pub(crate) scripting: Scripting,
    pub(crate) battle: Option<Battle>,
    pub(crate) variables: Variables,
    pub(crate) variables_changed: bool,
    pub(crate) visibility: Visibility,
    pub(crate) outputs: Vec<Output>,
    pub(crate) moves: MoveCounts,
    pub(crate) combat: CombatCounts,
    pub(crate) this_tick: Effort,
}

/// Costly work done so far in a tick, so that it can be capped.
#[derive(Default)]
pub(crate) struct Effort {
    pub searches: u32,
    pub patches: u32,
    pub creature_searches: u32,
    pub script_instructions: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize)]
pub struct MoveCounts {
    pub accepted: u64,
    pub corrected: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize)]
pub struct CombatCounts {
    pub swings: u64,
    pub casts: u64,
    pub hits: u64,
    pub deaths: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize)]
pub struct MapStats {
    pub players: usize,
    pub creatures: usize,
    pub objects: usize,
    pub grids: GridCounts,
    /// Cells, areas and timers in use. With nobody on the map it returns to what active creatures need.
    pub bookkeeping: usize,
    /// Since the map was built.
    pub moves: MoveCounts,
    pub combat: CombatCounts,
}

impl Map {
    pub fn new(setup: MapSetup) -> Self {
        let Edition { catalog, layout, rules } = setup.edition;
        let mut map = Self {
            id: setup.id,
            instance: setup.instance,
            now: setup.now,
            rng: fastrand::Rng::with_seed(setup.seed),
            ground: setup.ground,
            grids: Grids::new(rules.visibility_distance),
            entities: Entities::new(setup.range_index, setup.seed),
            players: Players::default(),
            creatures: Creatures::new(setup.respawns),
            objects: Objects::default(),
            unit_timers: BTreeSet::new(),
            agenda: Agenda::default(),
            scripting: Scripting::default(),
            battle: Battle::new(&layout.kind, setup.now),
            variables: setup.variables,
            variables_changed: false,
            visibility: Visibility::new(&rules, setup.now),
            outputs: Vec::new(),
            moves: MoveCounts::default(),
            combat: CombatCounts::default(),
            this_tick: Effort::default(),
            catalog,
            layout,
            rules,
        };
        map.adopt_edition();
        map
    }

    /// Advances one tick, and empties `inbox`.
    pub fn update(&mut self, diff: Duration, inbox: &mut Vec<Input>, out: &mut Outbox) {
        (self.now, self.this_tick) = (self.now + diff, Effort::default());
        self.ground.update(diff);
        self.handle_inputs(inbox);
        self.apply_gravity();
        self.place_travellers();
        self.process_respawns();
        self.switch_spawn_groups();
        self.reset_objects();
        self.update_walks();
        self.make_rounds();
        self.update_units();
        self.run_agenda();
        self.update_battle();
        self.run_scripts();
        // Last, so that clients and storage only ever see a finished step.
        self.visibility.publish(self.now, &self.entities, &mut out.frames);
        self.queue_saves();
        out.messages.append(&mut self.outputs);
    }

    /// Follows each `update`, on the main loop.
    pub fn delayed_update(&mut self, out: &mut Outbox) {
        self.update_grid_states(out);
    }

    fn handle_inputs(&mut self, inbox: &mut Vec<Input>) {
        for input in inbox.drain(..) {
            match input {
                Input::Action(character, action) => self.act(character, action),
                Input::Arrive(traveller) => self.receive(traveller),
                Input::GridLoaded(content) => self.populate_grid(*content),
                Input::SpawnsLoaded(content) => self.furnish_grid(*content),
                Input::AddSpawn(spawn) => self.add_spawn(spawn),
                Input::SaveAll => self.save_all(),
                Input::Reload(edition) => self.reload(*edition),
            }
        }
    }

    fn adopt_edition(&mut self) {
        self.grids.pin_for_good(&self.layout.active_spawns);
        self.fill_pools();
        self.restart_scripts();
    }

    /// The spawns follow, grid by grid.
    fn reload(&mut self, edition: Edition) {
        self.grids.unpin_for_good(&self.layout.active_spawns);
        Edition { catalog: self.catalog, layout: self.layout, rules: self.rules } = edition;
        self.adopt_edition();
        self.outputs.extend(self.grids.loaded().map(Output::LoadSpawns));
        for key in self.players.keys() {
            self.refresh_unit(key);
            self.note_whereabouts(key, true);
            self.send_sheet(key);
        }
    }

    /// Whether ticks can be skipped until the next input.
    pub fn is_dormant(&self) -> bool {
        // An empty dungeon stands still; it is unloaded whole.
        self.grids.is_empty() || (self.instance != 0 && self.players.is_empty() && self.unit_timers.is_empty())
    }

    pub fn stats(&self) -> MapStats {
        let (players, objects) = (self.players.count(), self.objects.count());
        MapStats {
            players,
            creatures: self.entities.all.len() - players - objects - self.entities.markers.len(),
            objects,
            grids: self.grids.counts(),
            bookkeeping: self.grids.bookkeeping()
                + self.visibility.bookkeeping()
                + self.players.bookkeeping()
                + self.objects.bookkeeping()
                + self.creatures.bookkeeping()
                + self.scripting.bookkeeping()
                + self.unit_timers.len()
                + self.agenda.len(),
            moves: self.moves,
            combat: self.combat,
        }
    }
}

/// For the copies of one map.
impl std::iter::Sum for MapStats {
    fn sum<I: Iterator<Item = Self>>(copies: I) -> Self {
        copies.fold(Self::default(), |mut sum, it| {
            (sum.players, sum.creatures) = (sum.players + it.players, sum.creatures + it.creatures);
            (sum.objects, sum.bookkeeping) = (sum.objects + it.objects, sum.bookkeeping + it.bookkeeping);
            let (grids, moves, combat) = (&mut sum.grids, &mut sum.moves, &mut sum.combat);
            (grids.loading, grids.idle) = (grids.loading + it.grids.loading, grids.idle + it.grids.idle);
            (grids.active, grids.removal) = (grids.active + it.grids.active, grids.removal + it.grids.removal);
            (moves.accepted, moves.corrected) =
                (moves.accepted + it.moves.accepted, moves.corrected + it.moves.corrected);
            (combat.swings, combat.casts) = (combat.swings + it.combat.swings, combat.casts + it.combat.casts);
            (combat.hits, combat.deaths) = (combat.hits + it.combat.hits, combat.deaths + it.combat.deaths);
            sum
        })
    }
}
