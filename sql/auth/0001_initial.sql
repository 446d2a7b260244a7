-- Times are Unix seconds. Each name_key is the name, case-folded by the server.

-- Ids are random. If this database is lost or restored from an old backup, a new account must not get the id,
-- and so the characters, of an earlier one.
CREATE TABLE account (
    id BIGINT NOT NULL PRIMARY KEY,
    name VARCHAR(64) NOT NULL,
    name_key VARCHAR(190) NOT NULL UNIQUE,
    password_hash VARCHAR(255) NOT NULL,
    device_token VARCHAR(64) NOT NULL,
    gm_level BIGINT NOT NULL DEFAULT 0,
    muted_until BIGINT NOT NULL DEFAULT 0,
    created_at BIGINT NOT NULL,
    password_changed_at BIGINT NOT NULL DEFAULT 0
);
CREATE INDEX account_by_password_change ON account (password_changed_at);
CREATE INDEX account_by_gm_level ON account (gm_level);

-- A subject is 'account:<id>' or 'ip:<address>'.
CREATE TABLE ban (
    subject VARCHAR(64) NOT NULL PRIMARY KEY,
    label VARCHAR(80) NOT NULL,
    created_at BIGINT NOT NULL,
    expires_at BIGINT NOT NULL,
    banned_by VARCHAR(64) NOT NULL,
    reason VARCHAR(1024) NOT NULL
);
CREATE INDEX ban_by_creation ON ban (created_at);

-- Each worldserver keeps its own row up to date.
CREATE TABLE realm (
    id BIGINT NOT NULL PRIMARY KEY,
    name VARCHAR(255) NOT NULL,
    host VARCHAR(255) NOT NULL,
    port BIGINT NOT NULL,
    tls BIGINT NOT NULL,
    loopback_only BIGINT NOT NULL,
    population BIGINT NOT NULL,
    player_limit BIGINT NOT NULL,
    online_until BIGINT NOT NULL
);

-- Only the hash of a ticket is kept, and an account has at most one per realm.
CREATE TABLE ticket (
    account BIGINT NOT NULL,
    realm BIGINT NOT NULL,
    ticket_hash VARCHAR(64) NOT NULL UNIQUE,
    expires_at BIGINT NOT NULL,
    PRIMARY KEY (account, realm)
);
