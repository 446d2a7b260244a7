-- docs/world.md explains each column.

-- A map's files say what kind of ground it has.
ALTER TABLE map DROP COLUMN ground;
ALTER TABLE map ADD COLUMN range_index VARCHAR(16) NOT NULL DEFAULT '';

ALTER TABLE start_point ADD COLUMN position_z DOUBLE;
ALTER TABLE portal ADD COLUMN position_z DOUBLE;
ALTER TABLE portal ADD COLUMN target_z DOUBLE;
ALTER TABLE game_tele ADD COLUMN position_z DOUBLE;
ALTER TABLE creature ADD COLUMN position_z DOUBLE;

CREATE TABLE gameobject_template (
    entry BIGINT NOT NULL PRIMARY KEY,
    type BIGINT NOT NULL DEFAULT 5,
    displayid BIGINT NOT NULL DEFAULT 0,
    name VARCHAR(255) NOT NULL,
    size DOUBLE NOT NULL DEFAULT 1,
    data2 BIGINT NOT NULL DEFAULT 0
);

CREATE TABLE gameobject (
    guid BIGINT NOT NULL PRIMARY KEY,
    id BIGINT NOT NULL,
    map BIGINT NOT NULL,
    position_x DOUBLE NOT NULL,
    position_y DOUBLE NOT NULL,
    position_z DOUBLE,
    orientation DOUBLE NOT NULL DEFAULT 0,
    state BIGINT NOT NULL DEFAULT 1
);
CREATE INDEX gameobject_by_place ON gameobject (map, position_x, position_y);
