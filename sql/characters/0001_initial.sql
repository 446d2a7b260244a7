-- An account's last 50 deleted characters keep their rows, with deleted_at set (Unix seconds) and name_key cleared.
-- Each load raises epoch, and a save must name the current one.
CREATE TABLE characters (
    id BIGINT NOT NULL PRIMARY KEY,
    account BIGINT NOT NULL,
    name VARCHAR(64) NOT NULL,
    name_key VARCHAR(190) UNIQUE,
    epoch BIGINT NOT NULL DEFAULT 0,
    level BIGINT NOT NULL DEFAULT 1,
    hidden BIGINT NOT NULL DEFAULT 0,
    map BIGINT,
    position_x DOUBLE,
    position_y DOUBLE,
    position_z DOUBLE,
    orientation DOUBLE,
    bind_map BIGINT,
    bind_x DOUBLE,
    bind_y DOUBLE,
    bind_z DOUBLE,
    bind_orientation DOUBLE,
    deleted_at BIGINT
);
CREATE INDEX characters_by_account ON characters (account);

-- Fences a map's saved state as characters.epoch fences a character's.
CREATE TABLE map_state (
    map BIGINT NOT NULL PRIMARY KEY,
    epoch BIGINT NOT NULL
);

CREATE TABLE creature_respawn (
    map BIGINT NOT NULL,
    guid BIGINT NOT NULL,
    respawn_at_ms BIGINT NOT NULL,
    PRIMARY KEY (map, guid)
);

-- The last change that each running worldserver committed, so that a retry applies nothing twice.
CREATE TABLE change_stream (
    id VARCHAR(64) NOT NULL PRIMARY KEY,
    last_change BIGINT NOT NULL
);
