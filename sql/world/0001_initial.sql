-- docs/world.md explains each column.

CREATE TABLE map (
    id BIGINT NOT NULL PRIMARY KEY,
    name VARCHAR(255) NOT NULL,
    ground VARCHAR(16) NOT NULL CHECK (ground IN ('terrain', 'tiles')),
    source VARCHAR(255) NOT NULL DEFAULT ''
);

CREATE TABLE start_point (
    id BIGINT NOT NULL PRIMARY KEY,
    map BIGINT NOT NULL,
    position_x DOUBLE NOT NULL,
    position_y DOUBLE NOT NULL,
    orientation DOUBLE NOT NULL DEFAULT 0,
    spread DOUBLE NOT NULL DEFAULT 0,
    priority BIGINT NOT NULL DEFAULT 0
);

CREATE TABLE portal (
    id BIGINT NOT NULL PRIMARY KEY,
    map BIGINT NOT NULL,
    position_x DOUBLE NOT NULL,
    position_y DOUBLE NOT NULL,
    radius DOUBLE NOT NULL,
    target_map BIGINT NOT NULL,
    target_x DOUBLE NOT NULL,
    target_y DOUBLE NOT NULL,
    target_orientation DOUBLE NOT NULL DEFAULT 0
);

CREATE TABLE game_tele (
    name VARCHAR(190) NOT NULL PRIMARY KEY,
    map BIGINT NOT NULL,
    position_x DOUBLE NOT NULL,
    position_y DOUBLE NOT NULL,
    orientation DOUBLE NOT NULL DEFAULT 0
);

CREATE TABLE creature_template (
    entry BIGINT NOT NULL PRIMARY KEY,
    name VARCHAR(255) NOT NULL,
    minlevel BIGINT NOT NULL DEFAULT 1,
    maxlevel BIGINT NOT NULL DEFAULT 1,
    speed_walk DOUBLE NOT NULL DEFAULT 1
);

CREATE TABLE creature (
    guid BIGINT NOT NULL PRIMARY KEY,
    id BIGINT NOT NULL,
    map BIGINT NOT NULL,
    position_x DOUBLE NOT NULL,
    position_y DOUBLE NOT NULL,
    orientation DOUBLE NOT NULL DEFAULT 0,
    spawntimesecs BIGINT NOT NULL DEFAULT 120,
    wander_distance DOUBLE NOT NULL DEFAULT 0,
    active BIGINT NOT NULL DEFAULT 0
);
CREATE INDEX creature_by_place ON creature (map, position_x, position_y);
CREATE INDEX creature_by_active ON creature (active);
