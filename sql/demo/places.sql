-- The demo world's maps and places. Its map ids are clear of those that TrinityCore and Crystal use.

INSERT INTO map (id, name, source, range_index) VALUES
(9000, 'Alder Vale', 'demo:vale', ''),
(9001, 'Millbrook', 'demo:town', ''),
(9002, 'The Old Tower', 'demo:tower', 'quadtree');

INSERT INTO map (id, name, source, kind, scriptname) VALUES
(9003, 'The Sunken Crypt', 'demo:crypt', 'dungeon', 'demo_crypt'),
(9004, 'Miller''s Field', 'demo:field', 'battleground', '');

INSERT INTO battleground (map, max_team_size, score_limit, kill_score, duration_secs) VALUES
(9004, 5, 10, 3, 600);

-- Upstairs in the tower, anyone may fight anyone.
INSERT INTO zone_rule (map, name, pvp) VALUES
(9002, 'The Library', 'all');

INSERT INTO start_point (id, map, position_x, position_y, spread) VALUES
(1, 9000, 0, 0, 4);

INSERT INTO portal (id, map, position_x, position_y, radius, target_map, target_x, target_y) VALUES
(1, 9000, 30, 0, 3, 9001, 5, 13),
(2, 9001, 1, 13, 1, 9000, 24, 0),
(5, 9000, -70, -70, 3, 9003, 5, 12),
(6, 9003, 1, 12, 1, 9000, -64, -64);

INSERT INTO portal (id, map, position_x, position_y, position_z, radius, target_map, target_x, target_y) VALUES
(3, 9000, 8, 47, 20, 1.5, 9002, 4, 8),
(4, 9002, 1, 8, 0, 1, 9000, 8, 43);

INSERT INTO game_tele (name, map, position_x, position_y) VALUES
('Vale', 9000, 0, 0),
('Millbrook', 9001, 20, 15),
('Inn', 9000, 17, 22),
('Tower', 9002, 4, 8),
('Crypt', 9003, 5, 12),
('Camp', 9000, -190, -120),
('Lake', 9000, -40, -380),
('Peak', 9000, 660, 130),
('Lighthouse', 9000, -690, -530);

-- The town and the tower send their dead to the vale. In the battleground each team starts from its own.
INSERT INTO graveyard (id, map, position_x, position_y, orientation, for_map, side) VALUES
(1, 9000, -14, -10, 0, NULL, 0),
(2, 9000, -14, -10, 0, 9001, 0),
(3, 9000, -14, -10, 0, 9002, 0),
(4, 9003, 5, 9, 0, NULL, 0),
(5, 9004, 6, 20, 0, NULL, 1),
(6, 9004, 74, 20, 3.1416, NULL, 2);

INSERT INTO area_trigger (id, map, position_x, position_y, radius, scene) VALUES
(1, 9003, 12, 12, 4, 1);

INSERT INTO scene_step (scene, step, delay_ms, speaker, line, cue) VALUES
(1, 1, 0, 22, 'Turn back, unless there are five of you.', 'look_at_speaker'),
(1, 2, 3000, 22, 'The lever opens the gate. Mind the floor beyond it.', ''),
(1, 3, 3000, 0, '', 'release_camera');
