//! Scenes and conversations: timed steps that one player is shown.

use crate::Map;
use crate::agenda::Task;
use crate::entities::Key;
use gridrealm_proto::SceneStep;
use gridrealm_proto::server_message::Kind;

impl Map {
    /// It replaces any that the player is watching. False if there is no such scene.
    pub(crate) fn play_scene(&mut self, player: Key, scene: u32) -> bool {
        let exists = self.catalog.scenes.contains_key(&scene);
        if exists {
            let number = &mut self.entities.player_mut(player).0.scene_number;
            *number = number.wrapping_add(1);
            let number = *number;
            self.plan_scene_step(player, scene, 0, number);
        }
        exists
    }

    fn plan_scene_step(&mut self, player: Key, scene: u32, step: usize, number: u32) {
        if let Some(next) = self.catalog.scenes.get(&scene).and_then(|steps| steps.get(step)) {
            self.agenda.add(self.now + next.delay, Task::SceneStep { player, scene, step, number });
        }
    }

    pub(crate) fn show_scene_step(&mut self, player: Key, scene: u32, step: usize, number: u32) {
        let is_playing = self.entities.player(player).is_some_and(|it| it.scene_number == number);
        let Some(steps) = self.catalog.scenes.get(&scene).filter(|steps| is_playing && step < steps.len()) else {
            return;
        };
        let row = &steps[step];
        let actor = row.speaker.as_ref().and_then(|speaker| {
            let fits = |key| {
                self.entities.creature(key).is_some_and(|it| it.spawn.template.entry == speaker.entry)
                    && self.visibility.sees(player, key)
            };
            self.around(self.point(player), self.rules.visibility_distance, fits).first().copied()
        });
        let shown = SceneStep {
            scene,
            step: step as u32 + 1,
            speaker: row.speaker.as_ref().map(|speaker| speaker.name.clone()).unwrap_or_default(),
            entity: actor.map_or(0, |key| self.entities.all[key].id),
            text: row.text.clone(),
            cue: row.cue.clone(),
            last: step + 1 == steps.len(),
        };
        self.visibility.send(player, Kind::SceneStep(shown));
        self.plan_scene_step(player, scene, step + 1, number);
    }
}
