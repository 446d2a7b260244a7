//! `realm`, `siege` and `instances`: bots that fight, over real sockets.

use crate::boulders::{self, random_spot};
use crate::walking::{self, on_hills, spread_side};
use crate::{Options, merge};
use anyhow::{Result, anyhow};
use glam::Vec2;
use gridrealm_client::load::{Roaming, Swarm, Tactics};
use gridrealm_game::{Character, ClientId, Destination, GameTime, Input, Map, MapSetup, Outbox, Output, Traveller};
use gridrealm_proto::client_message::Kind as Request;
use gridrealm_proto::{Cast, GroupAction, GroupRequest};
use gridrealm_shared::database::Kind;
use gridrealm_spatial::DataDir;
use gridrealm_tests::map_files::{grids_within, hills};
use gridrealm_tests::{Realm, Site, scenes};
use serde_json::{Value, json};
use std::sync::Arc;
use std::time::{Duration, Instant};

/// A sturdy class, with a projectile, a burst round the caster, damage over time, and an area on the ground.
/// Wolves attack on sight, deer never, and the alpha is a boss with a script.
const RULES: &str = "
    INSERT INTO faction (id, name, playable) VALUES (1, 'Players', 1), (2, 'Wolves', 0);
    INSERT INTO faction_stance (faction, other, stance) VALUES (1, 2, 'hostile');
    UPDATE class_stat SET base = 20000 WHERE stat = 'max_health';
    UPDATE class_stat SET base = 20 WHERE stat = 'power_regen';
    INSERT INTO aura (id, name, duration_ms, harmful, tick_effect, tick_ms, amount) VALUES (1, 'Burning', 6000, 1, 'damage', 2000, 3);
    INSERT INTO spell (id, name, target, max_range, cost, global_cooldown_ms, speed) VALUES
    (1, 'Bolt', 'enemy', 30, 15, 1000, 25), (2, 'Nova', 'caster', 0, 25, 1000, 0), (3, 'Burn', 'enemy', 30, 15, 1000, 0),
    (4, 'Hail', 'ground', 30, 25, 1000, 0), (5, 'Ice', 'ground', 0, 0, 0, 0), (6, 'Descend', 'caster', 0, 0, 0, 0);
    INSERT INTO spell_effect (spell, effect, targets, radius, amount, entry, duration_ms, tick_ms) VALUES
    (1, 'damage', 'target', 0, 12, 0, 0, 1000), (2, 'damage', 'enemies', 8, 4, 0, 0, 1000), (3, 'aura', 'target', 0, 0, 1, 0, 1000),
    (4, 'area', 'target', 0, 0, 5, 3000, 1000), (5, 'damage', 'enemies', 5, 2, 0, 0, 1000);
    INSERT INTO class_spell (class, spell) VALUES (1, 1), (1, 2), (1, 3), (1, 4), (1, 6);
    INSERT INTO creature_template (entry, name, minlevel, maxlevel, faction, temper) VALUES
    (1, 'Deer', 1, 2, 1, 'passive'), (2, 'Wolf', 1, 3, 2, 'aggressive'), (3, 'Alpha', 3, 3, 2, 'aggressive');
    INSERT INTO creature_spell (creature, spell, first_ms) VALUES (2, 3, 3000), (3, 2, 0);";
const SCRIPT: &str = "local script = {}
    function script.on_player_enter(player) player:tell('Welcome, ' .. player:name()) end
    function script.on_creature_death() map.set('kills', (map.get('kills') or 0) + 1) end
    function script.on_spawn(me) me:every(2, function() me:set_field('rage', math.random(100)) end) end
    return script";
const SPELLS: [u32; 4] = [1, 2, 3, 4];
const DESCEND: u32 = 6;
/// Until fights, deaths and respawns have reached their usual rates.
const WARM_UP: Duration = Duration::from_secs(8);
const PATIENCE: Duration = Duration::from_secs(120);

const CONTINENT_SIDE: f32 = 4256.0;
const CONTINENT_SPAWNS: usize = 150_000;
const HUTS: usize = 3000;
/// Every cell this near a player is awake.
const WAKE_DISTANCE: f32 = 130.0;
const GROUP: usize = 5;
const DUNGEON_CREATURES: usize = 100;

/// One in `wolves` is a wolf. All wander, and return after half a minute.
fn add_creatures(site: &Site, map: u32, homes: &[Vec2], wolves: usize) {
    let row = |(index, home): (usize, &Vec2)| {
        format!("({}, {}, {map}, {}, {}, 8, 30)", index + 1, 1 + usize::from(index % wolves == 0), home.x, home.y)
    };
    let rows: Vec<_> = homes.iter().enumerate().map(row).collect();
    let columns = "guid, id, map, position_x, position_y, wander_distance, spawntimesecs";
    site.sql(Kind::World, &format!("{RULES} INSERT INTO creature ({columns}) VALUES {}", rows.join(",")));
}

fn start_fighting(realm: &Realm, players: usize, roaming: Roaming, attacks_players: bool) -> Result<Swarm> {
    let mut swarm = walking::swarm(realm, players, roaming)?;
    swarm.fight(Tactics { spells: SPELLS.into(), attacks_players });
    swarm.run(WARM_UP).map(|_| swarm).map_err(Into::into)
}

pub fn siege(options: &Options) -> Result<Value> {
    let site = Site::default().with_hills(60.0);
    site.sql(Kind::World, &format!("{RULES} UPDATE map SET pvp = 'all'"));
    let mut realm = walking::start(options, site, options.count());
    let mut swarm = start_fighting(&realm, options.count(), on_hills(60.0), true)?;
    walking::measure(options, &mut realm, &mut swarm, 1)
}

/// Builds map 1: rolling hills from a height map, with huts where the players roam. Gives the floor between the huts.
fn build_continent(
    site: &Site,
    side: f32,
    rng: &mut fastrand::Rng,
) -> Result<impl Fn(f32, f32) -> Option<f32> + use<>> {
    let pixels = (CONTINENT_SIDE / 4.0) as u32 + 1;
    let height = |index: u32| {
        hills(Vec2::new((index % pixels) as f32, (pixels - 1 - index / pixels) as f32) * 4.0 - CONTINENT_SIDE / 2.0)
    };
    site.put(
        "land.png",
        &scenes::png(pixels, png::ColorType::Grayscale, |index| ((height(index) + 64.0) / 128.0 * 65_535.0) as u16),
    );
    let hut = |_| {
        let corner = random_spot(rng, side);
        scenes::block(corner.extend(hills(corner) - 4.0).into(), (corner + 6.0).extend(hills(corner) + 6.0).into())
    };
    site.put("huts.obj", scenes::obj(&[("huts", (0..HUTS).flat_map(hut).collect())]).as_bytes());
    site.run("worldtool", &["build", "data/land.png", "data/huts.obj", "--map", "1", "--heights=-64,64"], "")
        .map_err(anyhow::Error::msg)?;
    let ground = DataDir::at(site.path().join("data")).open_map(1)?.load(grids_within(side / 2.0 + 10.0))?;
    Ok(move |x, y| ground.land(Vec2::new(x, y), None).filter(|&place| ground.has_room(place, 0.8)).map(|place| place.z))
}

pub fn realm(options: &Options) -> Result<Value> {
    let (players, site, rng) = (options.count(), Site::default(), &mut fastrand::Rng::with_seed(3));
    let side = spread_side(players).min(CONTINENT_SIDE - 400.0);
    let floor = build_continent(&site, side, rng)?;
    let homes: Vec<_> = (0..CONTINENT_SPAWNS).map(|_| random_spot(rng, CONTINENT_SIDE - 10.0)).collect();
    let site = site.add_map(&["1", "Continent", "--start", "0,0", "--spread", &(side / 2.0).to_string()]);
    add_creatures(&site, 1, &homes, 5);
    let mut realm = walking::start(options, site, players);
    let roaming = Roaming { centre: Some((0.0, 0.0)), side, speeds: 7.0..=7.0, ground: Some(Arc::new(floor)) };
    let mut swarm = start_fighting(&realm, players, roaming, false)?;
    let figures = walking::measure(options, &mut realm, &mut swarm, 1)?;
    let spots: Vec<_> = swarm.players().flatten().map(|it| Vec2::new(it.position.x, it.position.y)).collect();
    let awake = homes.iter().filter(|home| spots.iter().any(|spot| spot.distance(**home) <= WAKE_DISTANCE)).count();
    Ok(merge(figures, json!({ "spawns": homes.len(), "awake_at_least": awake })))
}

/// In process: from nothing to the first frame of a player among all the creatures, once another copy is loaded.
fn milliseconds_to_create(site: &Site) -> Result<f64> {
    let (content, mut times) = (site.content(), Vec::new());
    for seed in 0..101 {
        let (definition, mut out, started) = (&content.maps[&1], Outbox::default(), Instant::now());
        let mut map = Map::new(MapSetup {
            id: 1,
            instance: 1,
            ground: definition.ground(),
            range_index: definition.range_index,
            edition: content.edition(1),
            respawns: Vec::new(),
            variables: Default::default(),
            seed,
            now: GameTime::default(),
        });
        let route = [Destination { instance: Some(1), ..content.places["depths"].1 }].into();
        let traveller = Traveller {
            client: Some(ClientId(1)),
            route,
            ..Traveller::new(Character { class: 1, ..Character::default() })
        };
        let mut inbox = vec![Input::Arrive(Box::new(traveller))];
        for _ in 0..2 {
            map.update(Duration::from_millis(50), &mut inbox, &mut out);
            map.delayed_update(&mut out);
            for message in out.messages.drain(..) {
                if let Output::LoadGrid(grid) = message {
                    inbox.push(Input::GridLoaded(Box::new(site.block_on(content.clone().load_grid(1, grid)))));
                }
            }
        }
        times.push(started.elapsed());
        anyhow::ensure!(
            map.stats().creatures == DUNGEON_CREATURES && !out.frames.deliveries.is_empty(),
            "the copy is not whole"
        );
    }
    times.sort();
    Ok(times[times.len() / 2].as_secs_f64() * 1e3)
}

pub fn instances(options: &Options) -> Result<Value> {
    let (copies, site, rng) = (options.count(), Site::default(), &mut fastrand::Rng::with_seed(4));
    let (players, floor) = (copies * GROUP, boulders::build_field(&site, 100_000)?);
    let mut spots =
        std::iter::repeat_with(|| random_spot(rng, boulders::SIDE - 20.0)).filter(|it| floor(it.x, it.y).is_some());
    let entrance = spots.find(|spot| spot.length() < 20.0).ok_or_else(|| anyhow!("no entrance"))?;
    // They gather in the demo's vale, a large and open place.
    let site = site.add_map(&["1", "Depths"]);
    add_creatures(&site, 1, &spots.take(DUNGEON_CREATURES).collect::<Vec<_>>(), 1);
    site.put("scripts/depths.lua", SCRIPT.as_bytes());
    let rows = format!(
        "UPDATE map SET kind = 'dungeon', scriptname = 'depths'; UPDATE creature SET id = 3 WHERE guid = 1;
         UPDATE creature_template SET creature_rank = 3, scriptname = 'depths', healthmodifier = 20 WHERE entry = 3;
         INSERT INTO map (id, name, source) VALUES (9000, 'Vale', 'demo:vale');
         INSERT INTO start_point (id, map, position_x, position_y, spread) VALUES (1, 9000, 0, 0, 700);
         INSERT INTO game_tele (name, map, position_x, position_y) VALUES ('Depths', 1, {}, {});
         INSERT INTO spell_effect (spell, effect, place) VALUES ({DESCEND}, 'teleport', 'Depths')",
        entrance.x, entrance.y
    );
    site.sql(Kind::World, &rows);
    let create_ms = milliseconds_to_create(&site)?;

    let mut realm = walking::start(options, site, players);
    let roaming = Roaming { centre: Some((0.0, 0.0)), side: 200.0, speeds: 7.0..=7.0, ground: Some(Arc::new(floor)) };
    let mut swarm = walking::join(&realm, players, roaming)?;
    for bot in (0..players).filter(|bot| bot % GROUP != 0) {
        let invite = GroupRequest { action: GroupAction::Invite.into(), name: swarm.name_of(bot).into() };
        swarm.send(bot - bot % GROUP, Request::GroupRequest(invite));
    }
    swarm.stand_until("the groups", PATIENCE, |swarm| (0..players).all(|bot| swarm.group_size_of(bot) == GROUP))?;
    let before_mb = realm.world.resident_mb();
    (0..players).for_each(|bot| swarm.send(bot, Request::Cast(Cast { spell: DESCEND, ..Cast::default() })));
    swarm.stand_until("the dungeons", PATIENCE, |swarm| {
        swarm.players().all(|it| it.is_some_and(|player| player.map == 1))
    })?;
    swarm.fight(Tactics { spells: SPELLS.into(), attacks_players: false });
    swarm.run(WARM_UP)?;
    let figures = walking::measure(options, &mut realm, &mut swarm, 1)?;
    let kb_per_instance = (realm.world.resident_mb() - before_mb) * 1024.0 / copies as f64;
    Ok(merge(
        figures,
        json!({ "instances": realm.map_info(1)["copies"], "create_ms": create_ms, "kb_per_instance": kb_per_instance }),
    ))
}
