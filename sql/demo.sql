-- The demo world. Its map ids are clear of those that TrinityCore and Crystal use.

INSERT INTO map (id, name, ground, source) VALUES
(9000, 'Alder Vale', 'terrain', 'demo:vale'),
(9001, 'Millbrook', 'tiles', 'demo:town');

INSERT INTO start_point (id, map, position_x, position_y, spread) VALUES
(1, 9000, 0, 0, 4);

INSERT INTO portal (id, map, position_x, position_y, radius, target_map, target_x, target_y) VALUES
(1, 9000, 30, 0, 3, 9001, 5, 13),
(2, 9001, 1, 13, 1, 9000, 24, 0);

INSERT INTO game_tele (name, map, position_x, position_y) VALUES
('Vale', 9000, 0, 0),
('Millbrook', 9001, 20, 15),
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
(10, 'Town Guard', 15, 15, 1);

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
