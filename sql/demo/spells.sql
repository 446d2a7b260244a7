-- The demo world's factions, classes and spells.

INSERT INTO faction (id, name, playable) VALUES
(1, 'Valefolk', 1),
(2, 'Predators', 0),
(3, 'Bandits', 0),
(4, 'The Restless', 0);

INSERT INTO faction_stance (faction, other, stance) VALUES
(2, 1, 'hostile'),
(3, 1, 'hostile'),
(4, 1, 'hostile');

DELETE FROM class_stat;
DELETE FROM player_class;
INSERT INTO player_class (id, name, power_name) VALUES
(1, 'Warrior', 'rage'),
(2, 'Mage', 'mana'),
(3, 'Druid', 'mana');

INSERT INTO class_stat (class, stat, base, per_level) VALUES
(1, 'max_health', 140, 26),
(1, 'health_regen', 5, 0.8),
(1, 'max_power', 100, 0),
(1, 'power_regen', -1, 0),
(1, 'power_per_hit', 12, 0),
(1, 'damage_min', 7, 1.2),
(1, 'damage_max', 11, 1.8),
(1, 'attack_power', 20, 5),
(1, 'armor', 120, 35),
(1, 'critical', 5, 0),
(1, 'dodge', 5, 0),
(1, 'parry', 5, 0),
(1, 'block', 5, 0),
(1, 'block_value', 3, 1),
(2, 'max_health', 90, 16),
(2, 'health_regen', 3, 0.5),
(2, 'max_power', 160, 22),
(2, 'power_regen', 5, 0.5),
(2, 'damage_min', 3, 0.5),
(2, 'damage_max', 6, 0.8),
(2, 'spell_power', 5, 3),
(2, 'armor', 30, 8),
(2, 'critical', 5, 0),
(2, 'dodge', 4, 0),
(3, 'max_health', 110, 20),
(3, 'health_regen', 4, 0.6),
(3, 'max_power', 130, 18),
(3, 'power_regen', 5, 0.5),
(3, 'damage_min', 5, 0.9),
(3, 'damage_max', 9, 1.3),
(3, 'attack_power', 10, 3),
(3, 'spell_power', 4, 2),
(3, 'armor', 60, 16),
(3, 'critical', 5, 0),
(3, 'dodge', 6, 0);

INSERT INTO class_spell (class, spell, level) VALUES
(1, 1, 1), (1, 2, 1), (1, 3, 2), (1, 4, 3), (1, 7, 5),
(2, 10, 1), (2, 11, 1), (2, 12, 2), (2, 13, 3), (2, 15, 5), (2, 18, 6),
(3, 20, 1), (3, 21, 1), (3, 22, 1), (3, 23, 1), (3, 24, 2), (3, 25, 3), (3, 28, 3), (3, 29, 5);

INSERT INTO spell (id, name, target, max_range, cast_ms, cost, cooldown_ms, speed, physical) VALUES
(1, 'Strike', 'enemy', 0, 0, 15, 0, 0, 1),
(2, 'Charge', 'enemy', 25, 0, 0, 15000, 0, 1),
(3, 'Taunt', 'enemy', 20, 0, 0, 8000, 0, 1),
(4, 'Cleave', 'caster', 0, 0, 20, 6000, 0, 1),
(5, 'War Cry', 'caster', 0, 0, 0, 60000, 0, 1),
(6, 'Shield Bash', 'enemy', 0, 0, 10, 12000, 0, 1),
(7, 'Shove', 'enemy', 0, 0, 10, 10000, 0, 1),
(10, 'Fireball', 'enemy', 30, 1500, 20, 0, 24, 0),
(11, 'Frost Nova', 'caster', 0, 0, 30, 20000, 0, 0),
(12, 'Arcane Stream', 'enemy', 30, 0, 35, 0, 0, 0),
(13, 'Blizzard', 'ground', 30, 1000, 60, 8000, 0, 0),
(14, 'Blizzard Ice', 'ground', 0, 0, 0, 0, 0, 0),
(15, 'Blink', 'ground', 20, 0, 25, 15000, 0, 0),
(16, 'Far Sight', 'ground', 400, 1000, 20, 0, 0, 0),
(17, 'Conjure Sparks', 'caster', 0, 1500, 60, 60000, 0, 0),
(18, 'Step to Millbrook', 'caster', 0, 5000, 50, 0, 0, 0),
(20, 'Thorn', 'enemy', 30, 0, 15, 0, 30, 0),
(21, 'Mend', 'friend', 30, 1500, 25, 0, 0, 0),
(22, 'Prowl', 'caster', 0, 0, 0, 6000, 0, 0),
(23, 'Call Fox', 'caster', 0, 1500, 40, 0, 0, 0),
(24, 'Regrowth', 'friend', 30, 0, 20, 0, 0, 0),
(25, 'Rouse', 'dead', 30, 3000, 50, 0, 0, 0),
(26, 'Cleanse', 'friend', 30, 0, 15, 0, 0, 0),
(27, 'Entangle', 'enemy', 30, 1000, 20, 0, 0, 0),
(28, 'Pounce', 'enemy', 0, 0, 20, 0, 0, 1),
(29, 'Bark Skin', 'friend', 30, 0, 30, 0, 0, 0),
(30, 'Homecoming', 'caster', 0, 5000, 0, 1800000, 0, 0),
(40, 'Hex Bolt', 'enemy', 25, 2000, 15, 0, 20, 0),
(41, 'Shockwave', 'caster', 0, 1500, 0, 0, 0, 1),
(42, 'Grave Mist', 'ground', 60, 0, 0, 0, 0, 0),
(43, 'Grave Chill', 'ground', 0, 0, 0, 0, 0, 0),
(44, 'Rend', 'enemy', 0, 0, 0, 0, 0, 1),
(45, 'Spikes', 'enemy', 0, 0, 0, 0, 0, 1),
(46, 'Dream', 'caster', 0, 0, 0, 0, 0, 0);

UPDATE spell SET channel_ms = 3000
WHERE id = 12;
UPDATE spell SET needs_sight = 0
WHERE id = 16;
UPDATE spell SET needs_stealth = 1
WHERE id = 28;
UPDATE spell SET out_of_combat = 1
WHERE id IN (18, 22, 25, 30);

INSERT INTO spell_effect (spell, step, effect, targets, radius, amount, amount_max, per_level, scale) VALUES
(1, 1, 'weapon', 'target', 0, 8, NULL, 1.5, 0),
(2, 1, 'charge', 'target', 0, 0, NULL, 0, 0),
(2, 2, 'power', 'caster', 0, 15, NULL, 0, 0),
(4, 1, 'weapon', 'cone', 6, 3, NULL, 1, 0),
(7, 1, 'knock_back', 'target', 0, 8, NULL, 0, 0),
(10, 1, 'damage', 'target', 0, 16, 22, 2, 0.7),
(11, 1, 'damage', 'enemies', 8, 5, 7, 1, 0.2),
(12, 1, 'damage', 'target', 0, 10, NULL, 1.5, 0.4),
(14, 1, 'damage', 'enemies', 6, 5, NULL, 1, 0.2),
(15, 1, 'teleport', 'caster', 0, 0, NULL, 0, 0),
(20, 1, 'damage', 'target', 0, 6, 9, 1, 0.3),
(21, 1, 'heal', 'target', 0, 35, 45, 5, 1),
(25, 1, 'resurrect', 'target', 0, 35, NULL, 0, 0),
(26, 1, 'dispel', 'target', 0, 2, NULL, 0, 0),
(28, 1, 'weapon', 'target', 0, 15, NULL, 3, 0),
(30, 1, 'teleport', 'caster', 0, 0, NULL, 0, 0),
(40, 1, 'damage', 'target', 0, 6, 9, 1.5, 0),
(41, 1, 'damage', 'enemies', 8, 8, 12, 1, 0),
(41, 2, 'knock_back', 'enemies', 8, 6, NULL, 0, 0),
(43, 1, 'damage', 'enemies', 3, 3, NULL, 0.5, 0),
(45, 1, 'damage', 'target', 0, 10, 15, 1, 0);

INSERT INTO spell_effect (spell, step, effect, targets, radius, amount, entry, duration_ms, place) VALUES
(2, 3, 'aura', 'target', 0, 0, 1, 0, ''),
(3, 1, 'taunt', 'target', 0, 0, 0, 3000, ''),
(5, 1, 'aura', 'friends', 20, 0, 2, 0, ''),
(6, 1, 'interrupt', 'target', 0, 0, 0, 4000, ''),
(11, 2, 'aura', 'enemies', 8, 0, 10, 0, ''),
(13, 1, 'area', 'target', 0, 0, 14, 6000, ''),
(14, 2, 'aura', 'enemies', 6, 0, 11, 0, ''),
(16, 1, 'far_sight', 'caster', 0, 0, 0, 30000, ''),
(17, 1, 'summon', 'caster', 0, 2, 24, 30000, ''),
(18, 1, 'teleport', 'caster', 0, 0, 0, 0, 'Millbrook'),
(20, 2, 'aura', 'target', 0, 0, 12, 0, ''),
(22, 1, 'aura', 'caster', 0, 0, 13, 0, ''),
(23, 1, 'pet', 'caster', 0, 0, 23, 0, ''),
(24, 1, 'aura', 'target', 0, 0, 14, 0, ''),
(27, 1, 'aura', 'target', 0, 0, 15, 0, ''),
(28, 2, 'aura', 'target', 0, 0, 1, 0, ''),
(29, 1, 'aura', 'target', 0, 0, 16, 0, ''),
(42, 1, 'area', 'target', 0, 0, 43, 6000, ''),
(44, 1, 'aura', 'target', 0, 0, 20, 0, ''),
(46, 1, 'aura', 'caster', 0, 0, 21, 0, '');

INSERT INTO aura (id, name, duration_ms, max_stacks, harmful, control, tick_effect, tick_ms, amount, per_level) VALUES
(1, 'Dazed', 1500, 1, 1, 'stun', 'none', 1000, 0, 0),
(2, 'War Cry', 120000, 1, 0, 'none', 'none', 1000, 0, 0),
(10, 'Frozen', 6000, 1, 1, 'root', 'none', 1000, 0, 0),
(11, 'Chilled', 2000, 1, 1, 'none', 'none', 1000, 0, 0),
(12, 'Thorns', 8000, 3, 1, 'none', 'damage', 2000, 2, 0.5),
(13, 'Prowling', 0, 1, 0, 'stealth', 'none', 1000, 0, 0),
(14, 'Regrowth', 12000, 1, 0, 'none', 'heal', 2000, 8, 1.5),
(15, 'Entangled', 8000, 1, 1, 'root', 'none', 1000, 0, 0),
(16, 'Bark Skin', 1800000, 1, 0, 'none', 'none', 1000, 0, 0),
(20, 'Rent', 6000, 3, 1, 'none', 'damage', 2000, 1, 0.4),
(21, 'Dreaming', 60000, 1, 0, 'none', 'none', 1000, 0, 0),
(22, 'Fury', 0, 1, 0, 'none', 'none', 1000, 0, 0);

UPDATE aura SET breaks_on_damage = 1
WHERE id = 15;
UPDATE aura SET phasemask = 3
WHERE id = 21;
UPDATE aura SET dispellable = 0
WHERE id IN (13, 22);

INSERT INTO aura_stat (aura, stat, amount, percent) VALUES
(2, 'attack_power', 15, 0),
(11, 'speed', 0, -40),
(13, 'speed', 0, -30),
(16, 'armor', 50, 20),
(16, 'max_health', 0, 10),
(22, 'damage_done', 0, 200);
