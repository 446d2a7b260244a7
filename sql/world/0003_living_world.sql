-- docs/world.md and docs/combat.md explain each column.

ALTER TABLE map ADD COLUMN kind VARCHAR(16) NOT NULL DEFAULT 'open';
ALTER TABLE map ADD COLUMN pvp VARCHAR(16) NOT NULL DEFAULT 'none';
ALTER TABLE map ADD COLUMN max_players BIGINT NOT NULL DEFAULT 5;
ALTER TABLE map ADD COLUMN reset_hours DOUBLE NOT NULL DEFAULT 24;
ALTER TABLE map ADD COLUMN scriptname VARCHAR(64) NOT NULL DEFAULT '';

CREATE TABLE battleground (
    map BIGINT NOT NULL PRIMARY KEY,
    min_team_size BIGINT NOT NULL DEFAULT 1,
    max_team_size BIGINT NOT NULL DEFAULT 10,
    score_limit BIGINT NOT NULL DEFAULT 10,
    kill_score BIGINT NOT NULL DEFAULT 1,
    duration_secs BIGINT NOT NULL DEFAULT 900
);

CREATE TABLE zone_rule (
    map BIGINT NOT NULL,
    name VARCHAR(190) NOT NULL,
    pvp VARCHAR(16) NOT NULL,
    PRIMARY KEY (map, name)
);

CREATE TABLE graveyard (
    id BIGINT NOT NULL PRIMARY KEY,
    map BIGINT NOT NULL,
    position_x DOUBLE NOT NULL,
    position_y DOUBLE NOT NULL,
    position_z DOUBLE,
    orientation DOUBLE NOT NULL DEFAULT 0,
    for_map BIGINT,
    side BIGINT NOT NULL DEFAULT 0
);

CREATE TABLE area_trigger (
    id BIGINT NOT NULL PRIMARY KEY,
    map BIGINT NOT NULL,
    position_x DOUBLE NOT NULL,
    position_y DOUBLE NOT NULL,
    position_z DOUBLE,
    radius DOUBLE NOT NULL,
    spell BIGINT NOT NULL DEFAULT 0,
    scene BIGINT NOT NULL DEFAULT 0,
    scriptname VARCHAR(64) NOT NULL DEFAULT ''
);

CREATE TABLE scene_step (
    scene BIGINT NOT NULL,
    step BIGINT NOT NULL,
    delay_ms BIGINT NOT NULL DEFAULT 0,
    speaker BIGINT NOT NULL DEFAULT 0,
    line VARCHAR(1000) NOT NULL DEFAULT '',
    cue VARCHAR(255) NOT NULL DEFAULT '',
    PRIMARY KEY (scene, step)
);

CREATE TABLE faction (
    id BIGINT NOT NULL PRIMARY KEY,
    name VARCHAR(255) NOT NULL,
    playable BIGINT NOT NULL DEFAULT 0
);

CREATE TABLE faction_stance (
    faction BIGINT NOT NULL,
    other BIGINT NOT NULL,
    stance VARCHAR(16) NOT NULL,
    PRIMARY KEY (faction, other)
);

CREATE TABLE player_class (
    id BIGINT NOT NULL PRIMARY KEY,
    name VARCHAR(255) NOT NULL,
    power_name VARCHAR(64) NOT NULL DEFAULT 'mana'
);

CREATE TABLE class_stat (
    class BIGINT NOT NULL,
    stat VARCHAR(32) NOT NULL,
    base DOUBLE NOT NULL,
    per_level DOUBLE NOT NULL DEFAULT 0,
    PRIMARY KEY (class, stat)
);

CREATE TABLE class_spell (
    class BIGINT NOT NULL,
    spell BIGINT NOT NULL,
    level BIGINT NOT NULL DEFAULT 1,
    PRIMARY KEY (class, spell)
);

CREATE TABLE trainer_spell (
    creature BIGINT NOT NULL,
    spell BIGINT NOT NULL,
    class BIGINT NOT NULL DEFAULT 0,
    level BIGINT NOT NULL DEFAULT 1,
    PRIMARY KEY (creature, spell, class)
);

CREATE TABLE spell (
    id BIGINT NOT NULL PRIMARY KEY,
    name VARCHAR(255) NOT NULL,
    target VARCHAR(16) NOT NULL DEFAULT 'enemy',
    max_range DOUBLE NOT NULL DEFAULT 0,
    cast_ms BIGINT NOT NULL DEFAULT 0,
    channel_ms BIGINT NOT NULL DEFAULT 0,
    tick_ms BIGINT NOT NULL DEFAULT 1000,
    cost BIGINT NOT NULL DEFAULT 0,
    cooldown_ms BIGINT NOT NULL DEFAULT 0,
    global_cooldown_ms BIGINT NOT NULL DEFAULT 1500,
    speed DOUBLE NOT NULL DEFAULT 0,
    physical BIGINT NOT NULL DEFAULT 0,
    needs_sight BIGINT NOT NULL DEFAULT 1,
    needs_stealth BIGINT NOT NULL DEFAULT 0,
    out_of_combat BIGINT NOT NULL DEFAULT 0,
    scriptname VARCHAR(64) NOT NULL DEFAULT ''
);

CREATE TABLE spell_effect (
    spell BIGINT NOT NULL,
    step BIGINT NOT NULL DEFAULT 1,
    effect VARCHAR(16) NOT NULL,
    targets VARCHAR(16) NOT NULL DEFAULT 'target',
    radius DOUBLE NOT NULL DEFAULT 0,
    angle DOUBLE NOT NULL DEFAULT 90,
    max_targets BIGINT NOT NULL DEFAULT 20,
    amount DOUBLE NOT NULL DEFAULT 0,
    amount_max DOUBLE,
    per_level DOUBLE NOT NULL DEFAULT 0,
    scale DOUBLE NOT NULL DEFAULT 0,
    entry BIGINT NOT NULL DEFAULT 0,
    place VARCHAR(190) NOT NULL DEFAULT '',
    duration_ms BIGINT NOT NULL DEFAULT 0,
    tick_ms BIGINT NOT NULL DEFAULT 1000,
    PRIMARY KEY (spell, step)
);

CREATE TABLE aura (
    id BIGINT NOT NULL PRIMARY KEY,
    name VARCHAR(255) NOT NULL,
    duration_ms BIGINT NOT NULL DEFAULT 0,
    max_stacks BIGINT NOT NULL DEFAULT 1,
    harmful BIGINT NOT NULL DEFAULT 0,
    dispellable BIGINT NOT NULL DEFAULT 1,
    breaks_on_damage BIGINT NOT NULL DEFAULT 0,
    control VARCHAR(16) NOT NULL DEFAULT 'none',
    phasemask BIGINT NOT NULL DEFAULT 0,
    tick_effect VARCHAR(16) NOT NULL DEFAULT 'none',
    tick_ms BIGINT NOT NULL DEFAULT 1000,
    amount DOUBLE NOT NULL DEFAULT 0,
    amount_max DOUBLE,
    per_level DOUBLE NOT NULL DEFAULT 0,
    scale DOUBLE NOT NULL DEFAULT 0
);

CREATE TABLE aura_stat (
    aura BIGINT NOT NULL,
    stat VARCHAR(32) NOT NULL,
    amount DOUBLE NOT NULL DEFAULT 0,
    percent DOUBLE NOT NULL DEFAULT 0,
    PRIMARY KEY (aura, stat)
);

ALTER TABLE creature_template ADD COLUMN faction BIGINT NOT NULL DEFAULT 0;
ALTER TABLE creature_template ADD COLUMN creature_rank BIGINT NOT NULL DEFAULT 0;
ALTER TABLE creature_template ADD COLUMN unit_class BIGINT NOT NULL DEFAULT 1;
ALTER TABLE creature_template ADD COLUMN speed_run DOUBLE NOT NULL DEFAULT 1.14286;
ALTER TABLE creature_template ADD COLUMN baseattacktime BIGINT NOT NULL DEFAULT 2000;
ALTER TABLE creature_template ADD COLUMN healthmodifier DOUBLE NOT NULL DEFAULT 1;
ALTER TABLE creature_template ADD COLUMN manamodifier DOUBLE NOT NULL DEFAULT 1;
ALTER TABLE creature_template ADD COLUMN armormodifier DOUBLE NOT NULL DEFAULT 1;
ALTER TABLE creature_template ADD COLUMN damagemodifier DOUBLE NOT NULL DEFAULT 1;
ALTER TABLE creature_template ADD COLUMN experiencemodifier DOUBLE NOT NULL DEFAULT 1;
ALTER TABLE creature_template ADD COLUMN combat_reach DOUBLE NOT NULL DEFAULT 1.5;
ALTER TABLE creature_template ADD COLUMN temper VARCHAR(16) NOT NULL DEFAULT 'aggressive';
ALTER TABLE creature_template ADD COLUMN flees_below DOUBLE NOT NULL DEFAULT 0;
ALTER TABLE creature_template ADD COLUMN calls_for_help BIGINT NOT NULL DEFAULT 1;
ALTER TABLE creature_template ADD COLUMN keeps_distance DOUBLE NOT NULL DEFAULT 0;
ALTER TABLE creature_template ADD COLUMN scriptname VARCHAR(64) NOT NULL DEFAULT '';

CREATE TABLE creature_spell (
    creature BIGINT NOT NULL,
    spell BIGINT NOT NULL,
    target VARCHAR(16) NOT NULL DEFAULT 'victim',
    first_ms BIGINT NOT NULL DEFAULT 0,
    repeat_ms BIGINT NOT NULL DEFAULT 10000,
    repeat_max_ms BIGINT,
    below_health DOUBLE NOT NULL DEFAULT 100,
    priority BIGINT NOT NULL DEFAULT 0,
    PRIMARY KEY (creature, spell)
);

ALTER TABLE creature ADD COLUMN spawntimesecs_max BIGINT;
ALTER TABLE creature ADD COLUMN phasemask BIGINT NOT NULL DEFAULT 1;
ALTER TABLE creature ADD COLUMN path_id BIGINT NOT NULL DEFAULT 0;
ALTER TABLE creature ADD COLUMN pool BIGINT NOT NULL DEFAULT 0;
ALTER TABLE creature ADD COLUMN spawn_group BIGINT NOT NULL DEFAULT 0;
CREATE INDEX creature_by_pool ON creature (pool);

CREATE TABLE waypoint_data (
    id BIGINT NOT NULL,
    point BIGINT NOT NULL,
    position_x DOUBLE NOT NULL,
    position_y DOUBLE NOT NULL,
    position_z DOUBLE,
    delay BIGINT NOT NULL DEFAULT 0,
    move_type BIGINT NOT NULL DEFAULT 0,
    PRIMARY KEY (id, point)
);

CREATE TABLE pool_template (
    entry BIGINT NOT NULL PRIMARY KEY,
    max_limit BIGINT NOT NULL DEFAULT 1
);

CREATE TABLE spawn_group (
    id BIGINT NOT NULL PRIMARY KEY,
    map BIGINT NOT NULL,
    spawns_when VARCHAR(16) NOT NULL DEFAULT 'always',
    variable VARCHAR(64) NOT NULL DEFAULT '',
    guid BIGINT NOT NULL DEFAULT 0,
    low BIGINT NOT NULL DEFAULT 1,
    high BIGINT,
    dynamic_respawn BIGINT NOT NULL DEFAULT 0
);

ALTER TABLE gameobject_template ADD COLUMN data1 BIGINT NOT NULL DEFAULT 0;
ALTER TABLE gameobject_template ADD COLUMN data3 BIGINT NOT NULL DEFAULT 0;
ALTER TABLE gameobject_template ADD COLUMN data5 BIGINT NOT NULL DEFAULT 0;
ALTER TABLE gameobject_template ADD COLUMN data10 BIGINT NOT NULL DEFAULT 0;
ALTER TABLE gameobject_template ADD COLUMN scriptname VARCHAR(64) NOT NULL DEFAULT '';

ALTER TABLE gameobject ADD COLUMN phasemask BIGINT NOT NULL DEFAULT 1;
ALTER TABLE gameobject ADD COLUMN spawn_group BIGINT NOT NULL DEFAULT 0;
ALTER TABLE gameobject ADD COLUMN linked_guid BIGINT NOT NULL DEFAULT 0;

CREATE TABLE creature_classlevelstats (
    level BIGINT NOT NULL,
    class BIGINT NOT NULL,
    basehp0 BIGINT NOT NULL,
    basemana BIGINT NOT NULL DEFAULT 0,
    basearmor BIGINT NOT NULL DEFAULT 0,
    attackpower BIGINT NOT NULL DEFAULT 0,
    damage_base DOUBLE NOT NULL DEFAULT 0,
    PRIMARY KEY (level, class)
);

CREATE TABLE player_xp_for_level (
    level BIGINT NOT NULL PRIMARY KEY,
    experience BIGINT NOT NULL,
    kill_experience BIGINT NOT NULL,
    grey_level BIGINT NOT NULL,
    zero_difference BIGINT NOT NULL
);

CREATE TABLE rule (
    name VARCHAR(64) NOT NULL PRIMARY KEY,
    value DOUBLE NOT NULL,
    note VARCHAR(255) NOT NULL DEFAULT ''
);

-- What every world starts with. The formulas' numbers are those of TrinityCore 3.3.5.

INSERT INTO player_class (id, name) VALUES (1, 'Adventurer');
INSERT INTO class_stat (class, stat, base, per_level) VALUES
(1, 'max_health', 100, 20),
(1, 'health_regen', 3, 0.5),
(1, 'max_power', 100, 10),
(1, 'power_regen', 3, 0.3),
(1, 'damage_min', 6, 1.5),
(1, 'damage_max', 10, 2),
(1, 'critical', 5, 0),
(1, 'dodge', 5, 0);

INSERT INTO creature_classlevelstats (level, class, basehp0, basemana, basearmor, attackpower, damage_base)
WITH RECURSIVE levels (n) AS (
    SELECT 1
    UNION ALL
    SELECT n + 1 FROM levels
    WHERE n < 100
)

SELECT
    n AS level,
    1 AS class,
    28 + 13 * n + n * n AS basehp0,
    50 + 20 * n AS basemana,
    20 * n AS basearmor,
    4 * n AS attackpower,
    0.6 + 0.45 * n AS damage_base
FROM levels;

INSERT INTO player_xp_for_level (level, experience, kill_experience, grey_level, zero_difference)
SELECT
    level,
    360 * level + 40 * level * level AS experience,
    5 * level + 45 AS kill_experience,
    CASE
        WHEN level <= 5 THEN 0
        WHEN level <= 39 THEN level - 5 - (level - level % 10) / 10
        WHEN level <= 59 THEN level - 1 - (level - level % 5) / 5
        ELSE level - 9
    END AS grey_level,
    CASE
        WHEN level < 8 THEN 5
        WHEN level < 10 THEN 6
        WHEN level < 12 THEN 7
        WHEN level < 16 THEN 8
        WHEN level < 20 THEN 9
        WHEN level < 30 THEN 11
        WHEN level < 40 THEN 12
        WHEN level < 60 THEN 5 + (level - level % 5) / 5
        ELSE 17
    END AS zero_difference
FROM creature_classlevelstats;

INSERT INTO rule (name, value, note) VALUES
('melee_range', 5, 'The least melee range, in yards'),
('melee_leeway', 1.3333, 'Yards added to the two combat reaches, if that gives more'),
('melee_arc', 120, 'Degrees before a player within which it can swing'),
('spell_arc', 180, 'The same for a spell at an enemy'),
('player_reach', 1.5, 'A player''s combat reach, in yards'),
('skill_per_level', 5, 'The gap of the attack table is this times the levels by which the victim is higher'),
('skill_knee', 10, 'The gap past which a creature''s miss and parry chances climb faster'),
('miss', 5, 'Per cent'),
('miss_per_skill', 0.1, 'Added against a creature, for each point of gap up to the knee'),
('miss_past_knee', 0.4, 'And for each point past it'),
('miss_full_level', 10, 'A creature under this level is missed less, in proportion'),
('creature_avoidance', 5, 'A creature''s own chance to dodge, to parry and to block'),
('creature_critical', 5, 'Its chance of a critical hit'),
('avoidance_per_skill', 0.1, 'Added to a creature''s dodge, parry and block for each point of gap'),
('parry_past_knee', 1.6, 'Added to its parry instead, for each point past the knee'),
('player_per_skill', 0.04, 'What a point of gap does to each chance against a player'),
('glancing', 6, 'Per cent, by a player or pet on a creature of at least its level'),
('glancing_per_skill', 1.2, 'Added for each point of gap'),
('glancing_most', 40, 'The highest chance'),
('glancing_loss', 10, 'The most per cent of damage lost for each level of difference, up to three'),
('critical_per_skill', 0.12, 'Taken from the critical chance against a creature, for each point of gap'),
('critical_penalty', 3, 'Also taken from it at a wide gap'),
('critical_penalty_skill', 15, 'That gap'),
('critical_damage', 200, 'Per cent, of a swing'),
('spell_critical_damage', 150, 'Per cent, of a spell''s damage or healing'),
('crushing_levels', 4, 'A creature this many levels above its victim can crush'),
('crushing_per_skill', 2, 'The chance for each point of gap'),
('crushing_less', 15, 'Taken from that'),
('crushing_damage', 150, 'Per cent'),
('armor_per_level', 85, 'Armor stops armor / (armor + this x the attacker''s level + armor_base)'),
('armor_base', 400, 'See armor_per_level'),
('armor_knee', 59, 'Each attacker level past this counts extra there'),
('armor_past_knee', 4.5, 'By this much'),
('armor_most', 75, 'The most per cent that armor stops'),
('attack_power_per_damage', 14, 'The attack power that adds one damage a second'),
('combat_time', 5, 'Seconds after the last hostile act until combat ends'),
('regeneration_interval', 2, 'Seconds'),
('creature_regeneration', 33.34, 'Per cent of its health that a creature regains each time, out of combat'),
('creature_power_regeneration', 4, 'Per cent of its power, at any time'),
('aggro_radius', 20, 'Yards, less the creature''s reach, plus the levels by which it is higher'),
('aggro_least', 5, 'Yards'),
('aggro_most', 45, 'Yards'),
('aggro_height', 3, 'The greatest difference in height, in yards'),
('aggro_stealth', 1, 'Yards within which a creature notices one in stealth'),
('threat_interval', 1, 'Seconds between choices of a victim'),
('threat_melee', 110, 'A rival in melee range takes over above this per cent of the victim''s threat'),
('threat_ranged', 130, 'And one further off above this'),
('threat_healing', 50, 'Per cent of healing that is threat, shared among the enemies'),
('leash_distance', 133.33, 'Yards from home at which a creature gives up, if the visibility distance is not less'),
('leash_grace', 10, 'Seconds after direct damage for which it has no leash, bosses aside'),
('unreachable_time', 5, 'Seconds without a way to its victim after which it evades'),
('evade_time', 20, 'Seconds after which an evading creature is put at its home'),
('flee_time', 7, 'Seconds'),
('experience_per_level_above', 5, 'Per cent more for each level that the creature is higher'),
('experience_levels_above', 4, 'Up to this many'),
('experience_elite', 200, 'Per cent, for elites and bosses'),
('experience_dungeon_elite', 275, 'The same in a dungeon'),
('experience_group_of_3', 116.6, 'Per cent, shared by level'),
('experience_group_of_4', 130, 'Per cent'),
('experience_group_of_5', 140, 'Per cent'),
('revive_distance', 40, 'Yards from its corpse within which a ghost can revive'),
('revive_health', 50, 'Per cent of health and power that it returns with'),
('revive_delay', 10, 'Seconds after a death until it can'),
('corpse_time', 3600, 'Seconds after which an unclaimed corpse turns to bones'),
('bones_time', 600, 'Seconds for which bones lie'),
('battle_leave_time', 5, 'Seconds from a battle''s end until everyone is sent back');
