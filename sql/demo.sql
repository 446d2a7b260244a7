-- The demo world. Its map ids are clear of those that TrinityCore and Crystal use.

INSERT INTO map (id, name, source, range_index) VALUES
(9000, 'Alder Vale', 'demo:vale', ''),
(9001, 'Millbrook', 'demo:town', ''),
(9002, 'The Old Tower', 'demo:tower', 'quadtree');

INSERT INTO start_point (id, map, position_x, position_y, spread) VALUES
(1, 9000, 0, 0, 4);

INSERT INTO portal (id, map, position_x, position_y, radius, target_map, target_x, target_y) VALUES
(1, 9000, 30, 0, 3, 9001, 5, 13),
(2, 9001, 1, 13, 1, 9000, 24, 0);

INSERT INTO portal (id, map, position_x, position_y, position_z, radius, target_map, target_x, target_y) VALUES
(3, 9000, 8, 47, 20, 1.5, 9002, 4, 8),
(4, 9002, 1, 8, 0, 1, 9000, 8, 43);

INSERT INTO game_tele (name, map, position_x, position_y) VALUES
('Vale', 9000, 0, 0),
('Millbrook', 9001, 20, 15),
('Inn', 9000, 17, 22),
('Tower', 9002, 4, 8),
('Lake', 9000, -40, -380),
('Peak', 9000, 660, 130),
('Lighthouse', 9000, -690, -530);

INSERT INTO creature_template (entry, name, minlevel, maxlevel, speed_walk) VALUES
(1, 'Gatekeeper', 10, 10, 1),
(2, 'Hare', 1, 1, 1.4),
(3, 'Wolf', 2, 4, 1.2),
(4, 'Boar', 3, 5, 1),
(5, 'Mountain Goat', 6, 8, 0.8),
(6, 'Old Greyfang', 12, 12, 1),
(7, 'Lamplighter', 10, 10, 0.8),
(8, 'Miller', 5, 5, 0.6),
(9, 'Hen', 1, 1, 0.4),
(10, 'Town Guard', 15, 15, 1),
(11, 'Innkeeper', 8, 8, 0.8),
(12, 'Cat', 1, 1, 1),
(13, 'Archivist', 20, 20, 0.8),
(14, 'Rat', 1, 1, 1.2);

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
