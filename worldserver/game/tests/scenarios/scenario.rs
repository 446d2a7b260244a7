//! One map, with just enough of a worldserver round it.

use crate::world_rows::Rows;
use glam::{Affine3A, Vec2, Vec3};
use gridrealm_client::{Player, View};
use gridrealm_game::*;
use gridrealm_proto::server_message::Kind;
use gridrealm_proto::{Event, Position, ServerMessage, framing};
use gridrealm_spatial::collision::{Model, Placed, Scenery};
use gridrealm_spatial::regions::{Region, RegionKind, Regions};
use gridrealm_spatial::terrain::{GridData, HeightSamples, LiquidKind, Terrain, TerrainTile};
use gridrealm_spatial::{Bounds, GridCoord, Ground, Rect, Surface};
use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash};
use std::sync::{Arc, LazyLock, Mutex, Weak};
use std::time::Duration;

pub const TICK: Duration = Duration::from_millis(50);
pub const MINUTE: Duration = Duration::from_secs(60);
pub const HOUR: Duration = Duration::from_secs(3600);
pub const WATER_LEVEL: f32 = -5.0;

pub fn hills(point: Vec2) -> f32 {
    20.0 * (point.x / 60.0).sin()
}

pub fn block(min: [f32; 3], max: [f32; 3]) -> Bounds {
    Bounds::of([Vec3::from(min), Vec3::from(max)])
}

pub fn block_model(block: Bounds) -> Arc<Model> {
    Arc::new(Model::new(&block.triangles()))
}

pub fn character(id: u64) -> Character {
    Character { id, epoch: 1, name: format!("P{id}"), class: 1, level: 1, ..Character::default() }
}

pub fn spot(position: Position) -> Vec2 {
    Vec2::new(position.x, position.y)
}

#[derive(Default)]
pub struct Seat {
    pub player: Option<Player>,
    pub view: View,
    pub notices: Vec<Kind>,
    pub bytes: usize,
    pub creates: usize,
    pub destroys: usize,
    pub moves: Vec<u64>,
    pub events: Vec<Event>,
    /// All that it was sent, if it is `Some`.
    pub stream: Option<Vec<u8>>,
}

#[derive(Clone)]
pub struct Setup {
    pub rules: Rules,
    pub surface: Surface,
    /// On terrain, these boxes are all that there is, in place of the hills.
    pub blocks: Vec<Bounds>,
    /// More triangles among them.
    pub sheets: Vec<[Vec3; 3]>,
    pub regions: Vec<Region>,
    pub range_index: RangeIndex,
    pub objects: Vec<ObjectSpawn>,
    pub spawns: Vec<Arc<Spawn>>,
    pub catalog: Arc<Catalog>,
    pub layout: Arc<Layout>,
    pub instance: InstanceId,
    pub seed: u64,
}

impl Default for Setup {
    fn default() -> Self {
        static BARE: LazyLock<Setup> = LazyLock::new(|| Setup::from_rows("", &[]));
        BARE.clone()
    }
}

impl Setup {
    /// Map 1 of a world with these rows and scripts, on the default settings.
    pub fn from_rows(sql: &str, scripts: &[(&str, &str)]) -> Self {
        let Rows { edition: Edition { catalog, layout, rules }, spawns, objects } = Rows::load(sql, scripts);
        Self {
            rules,
            surface: Surface::Terrain(Terrain::default()),
            blocks: Vec::new(),
            sheets: Vec::new(),
            regions: Vec::new(),
            range_index: RangeIndex::default(),
            instance: (layout.kind != MapKind::Open).into(),
            seed: 7,
            objects,
            spawns,
            catalog,
            layout,
        }
    }

    /// A creature that returns six hours after its death.
    pub fn spawn(mut self, name: &str, home: Vec2, wander_distance: f32) -> Self {
        let template = CreatureTemplate {
            entry: 1,
            name: name.into(),
            min_level: 1,
            max_level: 3,
            walk_speed: 5.0,
            ..Default::default()
        };
        let id = self.spawns.len() as u64 + 1;
        self.spawns.push(Arc::new(Spawn {
            id,
            wander_distance,
            respawn_seconds: 21_600..=21_600,
            ..Spawn::at(template.into(), home)
        }));
        self
    }

    pub fn spawn_mut(&mut self, index: usize) -> &mut Spawn {
        Arc::make_mut(&mut self.spawns[index])
    }

    pub fn edition(&self) -> Edition {
        Edition { catalog: self.catalog.clone(), layout: self.layout.clone(), rules: self.rules.clone() }
    }

    fn build(&self, respawns: &BTreeMap<SpawnId, GameTime>, variables: Variables, now: GameTime) -> Map {
        let mut ground = Ground::from(self.surface.clone());
        let outlines = vec![Rect::around(Vec2::ZERO, 17_000.0).corners().into()];
        let sea = Region { kind: RegionKind::Liquid(LiquidKind::Water), outlines, bottom: f32::MIN, top: WATER_LEVEL };
        let regions = self.regions.iter().cloned().chain(self.blocks.is_empty().then_some(sea));
        ground.regions = Arc::new(Regions::new(regions.collect()));
        Map::new(MapSetup {
            id: 1,
            instance: self.instance,
            ground,
            range_index: self.range_index,
            edition: self.edition(),
            respawns: respawns.clone().into_iter().collect(),
            variables,
            seed: self.seed,
            now,
        })
    }

    pub fn start(self) -> Scenario {
        Scenario {
            map: self.build(&BTreeMap::new(), Variables::default(), GameTime::default()),
            setup: self,
            now: GameTime::default(),
            inbox: Vec::new(),
            seats: BTreeMap::new(),
            gm_levels: BTreeMap::new(),
            saves: Vec::new(),
            respawns: BTreeMap::new(),
            variables: Variables::default(),
            script_failures: Vec::new(),
            groups: BTreeMap::new(),
            teams: BTreeMap::new(),
            is_storage_away: false,
            answers: Vec::new(),
            terrain: Vec::new(),
            shares_terrain: true,
            disk_is_dead: false,
            all_bytes: DefaultHasher::new(),
        }
    }
}

pub struct Scenario {
    pub map: Map,
    pub setup: Setup,
    pub now: GameTime,
    pub inbox: Vec<Input>,
    pub seats: BTreeMap<u64, Seat>,
    pub gm_levels: BTreeMap<u64, u8>,
    pub saves: Vec<Character>,
    /// What storage holds.
    pub respawns: BTreeMap<SpawnId, GameTime>,
    pub variables: Variables,
    pub script_failures: Vec<String>,
    /// What the worldserver would tell the map of each traveller.
    pub groups: BTreeMap<u64, GroupId>,
    pub teams: BTreeMap<u64, u8>,
    /// No experience is confirmed meanwhile, or afterwards.
    pub is_storage_away: bool,
    answers: Vec<Answer>,
    /// Every tile that the map was given.
    pub terrain: Vec<Weak<GridData>>,
    /// Takes tiles from a cache, which is quicker but keeps them alive.
    pub shares_terrain: bool,
    pub disk_is_dead: bool,
    pub all_bytes: DefaultHasher,
}

impl Scenario {
    /// Players are named `P1`, `P2` and so on.
    pub fn send_in(&mut self, id: u64, at: Vec2, gm_level: u8) {
        self.send_in_as(character(id), at, gm_level);
    }

    pub fn send_in_as(&mut self, character: Character, at: Vec2, gm_level: u8) {
        let id = character.id;
        let route = [Destination::on_ground(1, at, 0.0)].into();
        self.seats.insert(id, Seat::default());
        self.gm_levels.insert(id, gm_level);
        self.travel(Box::new(Traveller { route, ..Traveller::new(character) }));
    }

    fn travel(&mut self, mut traveller: Box<Traveller>) {
        let id = traveller.character.id;
        (traveller.client, traveller.gm_level) = (Some(ClientId(id)), self.gm_levels[&id]);
        (traveller.group, traveller.team) = (self.groups.get(&id).copied(), self.teams.get(&id).copied().unwrap_or(0));
        self.seat(id).player = None;
        if !traveller.route.is_empty() {
            self.inbox.push(Input::Arrive(traveller));
        }
    }

    pub fn join(&mut self, id: u64, at: Vec2) -> u64 {
        self.send_in(id, at, 0);
        self.settle();
        id
    }

    pub fn act(&mut self, id: u64, action: Action) {
        self.inbox.push(Input::Action(id, action));
    }

    pub fn seat(&mut self, id: u64) -> &mut Seat {
        self.seats.get_mut(&id).unwrap()
    }

    pub fn player(&mut self, id: u64) -> &mut Player {
        self.seat(id).player.as_mut().unwrap()
    }

    pub fn step(&mut self, id: u64, to: Vec2) {
        let step = self.player(id).step_to(to.x, to.y, None);
        self.act(id, Action::Move(step));
    }

    /// At seven yards a second, with ten moves a second.
    pub fn walk(&mut self, id: u64, to: Vec2) {
        let from = spot(self.player(id).position);
        for count in 1..=(from.distance(to) / 0.7).ceil() as u32 {
            self.step(id, from.move_towards(to, count as f32 * 0.7));
            self.advance(2 * TICK);
        }
    }

    pub fn order(&mut self, id: u64, order: Order) -> Result<String, String> {
        self.act(id, Action::Order(0, Box::new(order)));
        self.tick(TICK);
        self.answers.pop().unwrap().outcome
    }

    pub fn teleport(&mut self, id: u64, to: Vec2) {
        self.order(id, Order::Teleport(Destination::on_ground(1, to, 0.0))).unwrap();
        self.settle();
    }

    pub fn kill(&mut self, id: u64, name: &str) -> Result<String, String> {
        let target = self.seat(id).view.named(name).next().unwrap().id;
        self.act(id, Action::Select(target));
        self.order(id, Order::KillSelected)
    }

    pub fn living(&mut self, id: u64, name: &str) -> usize {
        self.seat(id).view.named(name).filter(|entity| !entity.dead).count()
    }

    /// Where a client believes another is.
    pub fn seen_at(&mut self, id: u64, name: &str) -> Option<Vec2> {
        self.seat(id).view.named(name).next().map(|entity| spot(entity.position))
    }

    /// Builds the map anew from what was stored.
    pub fn restart(&mut self) {
        self.map = self.setup.build(&self.respawns, self.variables.clone(), self.now);
        self.seats.clear();
    }

    /// Long enough for a grid to load and a traveller to arrive.
    pub fn settle(&mut self) {
        self.advance(5 * TICK);
    }

    pub fn advance(&mut self, duration: Duration) {
        self.advance_by(duration, TICK);
    }

    pub fn advance_by(&mut self, duration: Duration, diff: Duration) {
        (0..duration.as_millis() / diff.as_millis()).for_each(|_| self.tick(diff));
    }

    pub fn tick(&mut self, diff: Duration) {
        let mut out = Outbox::default();
        self.now = self.now + diff;
        self.map.update(diff, &mut self.inbox, &mut out);
        self.map.delayed_update(&mut out);
        for delivery in &out.frames.deliveries {
            let bytes = out.frames.parts(delivery).concat();
            (delivery.client, &bytes).hash(&mut self.all_bytes);
            receive(self.seat(delivery.client.0), &bytes);
        }
        for message in out.messages {
            match message {
                Output::LoadGrid(_) if self.disk_is_dead => {}
                Output::LoadGrid(grid) => self.load(grid),
                Output::Departed(traveller) => self.travel(traveller),
                Output::Left(id) | Output::Stranded(id) => _ = self.seats.remove(&id),
                Output::Answer(_, answer) => self.answers.push(*answer),
                Output::SaveCharacter(character) => self.saves.push(*character),
                Output::SaveRespawn(spawn, Some(at)) => _ = self.respawns.insert(spawn, at),
                Output::SaveRespawn(spawn, None) => _ = self.respawns.remove(&spawn),
                Output::SaveVariables(variables) => self.variables = variables,
                Output::ScriptFailed(failure) => self.script_failures.push(failure),
                Output::Earned(..) if self.is_storage_away => {}
                Output::Earned(id, _, amount) => self.act(id, Action::ConfirmExperience(amount)),
                Output::LoadSpawns(grid) => self.inbox.push(Input::SpawnsLoaded(self.content_of(grid, None))),
                Output::Arrived(_)
                | Output::Returned(..)
                | Output::MemberState(..)
                | Output::Fighting(..)
                | Output::BattleOver => {}
            }
        }
    }

    fn load(&mut self, grid: GridCoord) {
        static TILES: LazyLock<Mutex<BTreeMap<GridCoord, Arc<GridData>>>> = LazyLock::new(Mutex::default);
        let make = || {
            let tile = TerrainTile::from_samples(HeightSamples::new(grid, hills, |_| true)).ok();
            Arc::new(GridData { tile, ..GridData::default() })
        };
        let place =
            |(block, id): (&Bounds, u64)| Placed::new(block_model(*block), Affine3A::IDENTITY, id, false).unwrap();
        let sheets = Placed::new(Arc::new(Model::new(&self.setup.sheets)), Affine3A::IDENTITY, 0, false);
        let scenery = Scenery::new(self.setup.blocks.iter().zip(1..).map(place).chain(sheets).collect());
        let tile = if !scenery.placed().is_empty() {
            Arc::new(GridData { scenery, ..GridData::default() })
        } else if self.shares_terrain {
            TILES.lock().unwrap().entry(grid).or_insert_with(make).clone()
        } else {
            make()
        };
        self.terrain.push(Arc::downgrade(&tile));
        self.inbox.push(Input::GridLoaded(self.content_of(grid, Some(tile))));
    }

    fn content_of(&self, grid: GridCoord, data: Option<Arc<GridData>>) -> Box<GridContent> {
        let spawns = self.setup.spawns.iter().filter(|spawn| GridCoord::of(spawn.home) == grid).cloned().collect();
        let objects = self.setup.objects.iter().filter(|it| GridCoord::of(it.row.spot) == grid).cloned().collect();
        Box::new(GridContent { grid, data, spawns, objects })
    }
}

/// `View` fails on a second create, and on anything else for an entity that it does not know.
fn receive(seat: &mut Seat, mut bytes: &[u8]) {
    seat.bytes += bytes.len();
    seat.stream.iter_mut().for_each(|stream| stream.extend(bytes));
    while !bytes.is_empty() {
        let message = framing::read::<ServerMessage>(&mut bytes, usize::MAX).unwrap().unwrap().kind.unwrap();
        seat.view.follow(&message).unwrap();
        Player::follow(&mut seat.player, &message);
        match message {
            Kind::Frame(frame) => {
                (seat.creates, seat.destroys) =
                    (seat.creates + frame.creates.len(), seat.destroys + frame.destroys.len());
                seat.moves.extend(frame.moves);
                seat.events.extend(frame.events);
            }
            other => seat.notices.push(other),
        }
    }
}
