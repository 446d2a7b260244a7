ALTER TABLE characters ADD COLUMN class BIGINT NOT NULL DEFAULT 1;
ALTER TABLE characters ADD COLUMN faction BIGINT NOT NULL DEFAULT 0;
ALTER TABLE characters ADD COLUMN experience BIGINT NOT NULL DEFAULT 0;
ALTER TABLE characters ADD COLUMN phasemask BIGINT NOT NULL DEFAULT 1;
-- The copy of the map that the position is in. 0 is the open world.
ALTER TABLE characters ADD COLUMN instance BIGINT NOT NULL DEFAULT 0;
-- JSON, so that a save is one write: the spells that it was taught, the scripts' variables, and its health, power,
-- cooldowns, auras, pet and corpse. NULL is a fresh character's.
ALTER TABLE characters ADD COLUMN spells MEDIUMTEXT;
ALTER TABLE characters ADD COLUMN variables MEDIUMTEXT;
ALTER TABLE characters ADD COLUMN state MEDIUMTEXT;

-- The first member leads.
CREATE TABLE group_member (
    group_id BIGINT NOT NULL,
    place BIGINT NOT NULL,
    character_id BIGINT NOT NULL,
    PRIMARY KEY (group_id, place)
);

-- A copy of a dungeon. It belongs to a group or, with group_id 0, to a character. resets_at is in Unix seconds.
CREATE TABLE instance (
    id BIGINT NOT NULL PRIMARY KEY,
    map BIGINT NOT NULL,
    group_id BIGINT NOT NULL,
    character_id BIGINT NOT NULL,
    resets_at BIGINT
);

-- These two gain the instance in their keys.
ALTER TABLE map_state RENAME TO old_map_state;
CREATE TABLE map_state (
    map BIGINT NOT NULL,
    instance BIGINT NOT NULL DEFAULT 0,
    epoch BIGINT NOT NULL,
    variables MEDIUMTEXT,
    PRIMARY KEY (map, instance)
);
INSERT INTO map_state (map, epoch) SELECT
    map,
    epoch
FROM old_map_state;
DROP TABLE old_map_state;

ALTER TABLE creature_respawn RENAME TO old_creature_respawn;
CREATE TABLE creature_respawn (
    map BIGINT NOT NULL,
    instance BIGINT NOT NULL DEFAULT 0,
    guid BIGINT NOT NULL,
    respawn_at_ms BIGINT NOT NULL,
    PRIMARY KEY (map, instance, guid)
);
INSERT INTO creature_respawn (map, guid, respawn_at_ms) SELECT
    map,
    guid,
    respawn_at_ms
FROM old_creature_respawn;
DROP TABLE old_creature_respawn;
