-- The demo world's creatures and objects.

INSERT INTO creature_template (
    entry, name, minlevel, maxlevel, speed_walk, faction, creature_rank, temper, flees_below, healthmodifier
) VALUES
(1, 'Gatekeeper', 10, 10, 1, 1, 0, 'guard', 0, 2),
(2, 'Hare', 1, 1, 1.4, 0, 0, 'passive', 100, 0.3),
(3, 'Wolf', 2, 4, 1.2, 2, 0, 'aggressive', 0, 1),
(4, 'Boar', 3, 5, 1, 0, 0, 'defensive', 0, 1),
(5, 'Mountain Goat', 6, 8, 0.8, 0, 0, 'defensive', 0, 1),
(6, 'Old Greyfang', 12, 12, 1, 2, 2, 'aggressive', 0, 3),
(7, 'Lamplighter', 10, 10, 0.8, 1, 0, 'defensive', 0, 1),
(8, 'Miller', 5, 5, 0.6, 1, 0, 'passive', 0, 1),
(9, 'Hen', 1, 1, 0.4, 0, 0, 'passive', 100, 0.2),
(10, 'Town Guard', 15, 15, 1, 1, 0, 'guard', 0, 2),
(11, 'Innkeeper', 8, 8, 0.8, 1, 0, 'passive', 0, 1),
(12, 'Cat', 1, 1, 1, 1, 0, 'passive', 0, 0.3),
(13, 'Archivist', 20, 20, 0.8, 1, 0, 'passive', 0, 1),
(14, 'Rat', 1, 1, 1.2, 0, 0, 'defensive', 0, 0.3),
(15, 'Drillmaster', 20, 20, 1, 1, 0, 'guard', 0, 2),
(16, 'Bandit', 3, 4, 1, 3, 0, 'aggressive', 20, 1),
(17, 'Bandit Hexer', 4, 4, 1, 3, 0, 'aggressive', 0, 0.8),
(18, 'Skeleton', 2, 3, 0.8, 4, 0, 'aggressive', 0, 1),
(19, 'Crypt Acolyte', 3, 3, 1, 4, 0, 'aggressive', 0, 0.8),
(20, 'The Warden', 4, 4, 1, 4, 3, 'aggressive', 0, 10),
(21, 'Bone Servant', 2, 2, 1, 4, 0, 'aggressive', 0, 0.5),
(22, 'Lost Pilgrim', 5, 5, 1, 1, 0, 'passive', 0, 1),
(23, 'Fox', 1, 1, 1, 0, 0, 'defensive', 0, 1),
(24, 'Spark', 1, 1, 1, 0, 0, 'defensive', 0, 0.4),
(25, 'White Stag', 5, 5, 1, 0, 4, 'passive', 100, 2),
(26, 'Dream Moth', 1, 1, 1, 0, 0, 'passive', 0, 0.2),
(27, 'Freed Spirit', 5, 5, 1, 1, 0, 'passive', 0, 1);

UPDATE creature_template SET keeps_distance = 20
WHERE entry IN (17, 19);
UPDATE creature_template SET damagemodifier = 1.5, combat_reach = 2, scriptname = 'demo_warden'
WHERE entry = 20;

INSERT INTO creature_spell (creature, spell, target, first_ms, repeat_ms, repeat_max_ms, below_health, priority) VALUES
(6, 44, 'victim', 2000, 6000, 9000, 100, 0),
(17, 40, 'victim', 0, 2000, 3000, 100, 0),
(19, 40, 'victim', 0, 2000, 3000, 100, 0),
(19, 21, 'friend', 0, 8000, NULL, 50, 1),
(20, 41, 'victim', 6000, 10000, 14000, 100, 0),
(20, 44, 'victim', 3000, 5000, 7000, 100, 0);

INSERT INTO trainer_spell (creature, spell, class, level) VALUES
(15, 5, 1, 1),
(15, 6, 1, 4),
(15, 16, 2, 1),
(15, 17, 2, 4),
(15, 26, 3, 1),
(15, 27, 3, 4),
(15, 30, 0, 1);

INSERT INTO creature (guid, id, map, position_x, position_y, spawntimesecs, wander_distance, active) VALUES
(1, 1, 9000, 30, 5, 30, 0, 0),
(2, 2, 9000, -12, 14, 30, 8, 0),
(3, 2, 9000, 10, -22, 30, 8, 0),
(4, 2, 9000, -35, -18, 30, 8, 0),
(5, 3, 9000, -60, 45, 120, 15, 0),
(6, 3, 9000, -150, 130, 120, 20, 0),
(7, 3, 9000, -170, 150, 120, 20, 0),
(8, 4, 9000, 70, -60, 120, 12, 0),
(9, 4, 9000, 20, -300, 120, 12, 0),
(10, 4, 9000, -30, -320, 120, 12, 0),
(11, 5, 9000, 640, 110, 300, 25, 0),
(12, 5, 9000, 690, 160, 300, 25, 0),
(13, 6, 9000, -540, 400, 21600, 30, 0),
(14, 7, 9000, -700, -540, 60, 10, 1),
(15, 8, 9001, 20, 4, 60, 3, 0),
(16, 9, 9001, 41, 15, 30, 2, 0),
(17, 9, 9001, 43, 15, 30, 2, 0),
(18, 9, 9001, 28, 16, 30, 5, 0),
(19, 10, 9001, 3, 11, 60, 0, 0),
(20, 10, 9001, 3, 15, 60, 0, 0);

-- position_z picks a storey.
INSERT INTO creature (guid, id, map, position_x, position_y, position_z, wander_distance) VALUES
(21, 11, 9000, 21, 31, 20, 0),
(22, 12, 9000, 14, 30, 24, 8),
(23, 9, 9000, 35, 28, 20, 9),
(24, 13, 9002, 4, 8, 4, 8),
(25, 14, 9002, 11, 8, 0, 6);

-- The bandits return sooner when the vale is crowded, and a spirit comes once the Warden is dead.
INSERT INTO spawn_group (id, map, spawns_when, variable, dynamic_respawn) VALUES
(1, 9000, 'always', '', 1),
(2, 9003, 'variable', 'warden_slain', 0);

-- There is one White Stag, at one of three places.
INSERT INTO pool_template (entry, max_limit) VALUES (1, 1);

INSERT INTO waypoint_data (id, point, position_x, position_y, delay) VALUES
(1, 1, -210, -130, 3000),
(1, 2, -240, -120, 0),
(1, 3, -240, -160, 3000),
(2, 1, 40, 4, 2000),
(2, 2, 55, 4, 2000);

INSERT INTO creature (
    guid, id, map, position_x, position_y, spawntimesecs, spawntimesecs_max, wander_distance, path_id, pool, spawn_group
) VALUES
(26, 15, 9000, -6, 7, 60, NULL, 0, 0, 0, 0),
(27, 16, 9000, -225, -140, 90, 150, 3, 0, 0, 1),
(28, 17, 9000, -229, -143, 90, 150, 0, 0, 0, 1),
(29, 16, 9000, -210, -130, 90, 150, 0, 1, 0, 1),
(30, 25, 9000, 200, 200, 600, 1200, 20, 0, 1, 0),
(31, 25, 9000, 260, -150, 600, 1200, 20, 0, 1, 0),
(32, 25, 9000, -280, 260, 600, 1200, 20, 0, 1, 0),
(33, 22, 9003, 14, 8, 60, NULL, 0, 0, 0, 0),
(34, 18, 9003, 48, 18, 7200, NULL, 2, 0, 0, 0),
(35, 19, 9003, 52, 19, 7200, NULL, 0, 0, 0, 0),
(36, 18, 9003, 55, 4, 7200, NULL, 0, 2, 0, 0),
(37, 20, 9003, 88, 12, 7200, NULL, 0, 0, 0, 0),
(38, 27, 9003, 92, 12, 60, NULL, 0, 0, 0, 2),
(40, 14, 9003, 9, 15, 600, NULL, 1, 0, 0, 0);

-- Only those who have touched the Dreamstone, and so are in the second phase too, see it.
INSERT INTO creature (guid, id, map, position_x, position_y, wander_distance, phasemask) VALUES
(39, 26, 9000, -20, 4, 5, 2);

-- Type 0 is a door, which data2 shuts again after that many milliseconds. 5 is a decoration, and 10 can be used.
INSERT INTO gameobject_template (entry, type, displayid, name, size, data2) VALUES
(1, 0, 900000, 'Inn Door', 1, 30000),
(2, 0, 900000, 'Tower Door', 1, 0),
(3, 0, 900000, 'Mill Door', 0.7, 30000),
(4, 5, 900001, 'Crate', 1, 0),
(5, 10, 0, 'Bell', 1, 0);

INSERT INTO gameobject (guid, id, map, position_x, position_y, position_z, orientation) VALUES
(1, 1, 9000, 17, 26.2, 20, 1.5708),
(2, 2, 9002, 14, 8, 0, 0),
(3, 3, 9001, 20.5, 7, 0, 1.5708),
(4, 4, 9000, 27, 30, NULL, 0.4),
(5, 5, 9000, 22, 28, 21, 0);

-- data1 locks the gate. Type 1 is a button, and 6 a trap: its level, diameter, spell and cooldown.
INSERT INTO gameobject_template (entry, type, displayid, name, data1, data2, data3, data5, data10, scriptname) VALUES
(6, 0, 900000, 'Crypt Gate', 1, 0, 0, 0, 0, ''),
(7, 1, 0, 'Lever', 0, 2000, 0, 0, 0, ''),
(8, 0, 900000, 'Vault Door', 0, 0, 0, 0, 0, ''),
(9, 6, 0, 'Spike Trap', 3, 3, 45, 5, 0, ''),
(10, 10, 0, 'Banner', 0, 0, 0, 0, 0, 'demo_banner'),
(11, 10, 0, 'Dreamstone', 0, 0, 0, 0, 46, '');

INSERT INTO gameobject (guid, id, map, position_x, position_y, linked_guid) VALUES
(6, 6, 9003, 20, 12, 0),
(7, 7, 9003, 18, 15, 6),
(8, 8, 9003, 61, 12, 0),
(9, 9, 9003, 25, 12, 0),
(10, 10, 9004, 40, 20, 0),
(11, 11, 9000, -18, 0, 0);
