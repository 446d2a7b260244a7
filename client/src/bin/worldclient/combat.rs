//! The commands for fights, spells and death.

use crate::display;
use crate::shell::{Shell, first_word, nearest_named, point};
use anyhow::{Context, Result, bail, ensure};
use gridrealm_client::proto::{Cast, PetAction, Position, ReviveWay, SpellTarget};
use gridrealm_client::{Client, Error};
use std::time::Duration;

/// Yards.
const ARM_S_LENGTH: f32 = 3.5;
const LONGEST_FIGHT: Duration = Duration::from_secs(300);

/// Splits at a word such as "at", in any letter case.
fn split_at_word<'a>(text: &'a str, word: &str) -> (&'a str, &'a str) {
    let found = text.to_ascii_lowercase().rfind(&format!(" {word} "));
    found.map_or((text, ""), |index| (text[..index].trim(), text[index + word.len() + 2..].trim()))
}

impl Shell {
    /// False if the word is none of these commands.
    pub fn run_combat(&mut self, word: &str, rest: &str) -> Result<bool> {
        match word {
            "sheet" => display::sheet(self.client()?)?,
            "spells" => display::spells(self.client()?)?,
            "approach" => self.target(rest).and_then(|entity| self.approach(entity))?,
            "face" => self.target(rest).and_then(|entity| Ok(self.client()?.face(entity)?))?,
            "attack" => self.target(rest).and_then(|entity| self.attack(entity))?,
            "fight" => self.target(rest).and_then(|entity| self.fight(entity))?,
            "stop" => self.client().and_then(|client| Ok(client.cancel_cast().and_then(|()| client.attack(0))?))?,
            "cast" | "begin" => self.cast(rest, word == "cast")?,
            "cancel" => {
                let (client, name) = (self.client()?, rest.to_lowercase());
                let aura = client.catalog()?.auras.iter().find(|it| it.name.to_lowercase() == name).map(|it| it.id);
                client.cancel_aura(aura.with_context(|| format!("there is no aura {rest:?}"))?)?;
            }
            "lessons" => self.target(rest).and_then(|trainer| self.train(trainer, 0))?,
            "learn" => {
                let (spell, trainer) = split_at_word(rest, "from");
                let (trainer, spell) = (self.target(trainer)?, self.client()?.spell_named(spell)?);
                self.train(trainer, spell)?;
            }
            "pet" => {
                let (action, entity) = match (first_word(rest).0.to_lowercase().as_str(), first_word(rest).1) {
                    ("attack", name) => (PetAction::Attack, self.target(name)?),
                    ("follow", "") => (PetAction::Follow, 0),
                    ("dismiss", "") => (PetAction::Dismiss, 0),
                    _ => bail!("say: pet attack NAME, pet follow or pet dismiss"),
                };
                self.client()?.command_pet(action, entity)?;
            }
            "release" => self.client()?.release()?,
            "revive" => {
                let way = ReviveWay::from_str_name(&format!("REVIVE_WAY_{}", rest.to_uppercase()));
                self.client()?.revive(way.context("say: revive corpse, revive graveyard or revive offer")?)?;
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// The nearest of that name, or with no name what was last selected.
    fn target(&mut self, name: &str) -> Result<u32> {
        if name.is_empty() {
            return self.seat()?.selected.context("give a name, or `target` something first");
        }
        Ok(nearest_named(self.client()?, name)?.id)
    }

    fn approach(&mut self, entity: u32) -> Result<()> {
        let mut walk = None;
        while self.client()?.step_towards(entity, ARM_S_LENGTH, &mut walk)? {
            self.catch_up()?;
        }
        Ok(self.client()?.face(entity)?)
    }

    fn attack(&mut self, entity: u32) -> Result<()> {
        let client = self.client()?;
        Ok(client.face(entity).and_then(|()| client.attack(entity))?)
    }

    /// Stays with it until one of the two is dead.
    fn fight(&mut self, entity: u32) -> Result<()> {
        let is_alive = |client: &Client| client.view.get(entity).is_some_and(|it| !it.dead);
        ensure!(is_alive(self.client()?), "it is dead");
        let mut walk = None;
        let has_ended = self.wait(LONGEST_FIGHT, |shell| {
            let client = shell.client()?;
            let player = client.in_world()?.clone();
            ensure!(!player.death.dead, "you have died");
            if is_alive(client)
                && !player.held
                && !client.step_towards(entity, ARM_S_LENGTH, &mut walk)?
                && is_alive(client)
            {
                match player.attack {
                    attack if attack.entity != entity => match shell.attack(entity) {
                        Err(error) if error.downcast_ref().is_some_and(is_passing) => {
                            shell.client()?.run_for(Duration::from_millis(200))?
                        }
                        Err(_) if !is_alive(shell.client()?) => {}
                        other => other?,
                    },
                    attack if attack.paused.is_some() => {
                        client.face(entity).and_then(|()| client.run_for(Duration::from_millis(100)))?
                    }
                    _ => {}
                }
            }
            Ok(!is_alive(shell.client()?))
        })?;
        has_ended.then_some(()).context("the fight is still on after five minutes")
    }

    fn cast(&mut self, rest: &str, waits: bool) -> Result<()> {
        let (name, aim) = split_at_word(rest, "at");
        let (selected, client) = (self.seat()?.selected, self.client()?);
        let spell = client.spell_named(name)?;
        let kind = client.catalog()?.spells.iter().find(|it| it.id == spell).map(|it| it.target());
        let mut cast = Cast { spell, entity: 0, point: None };
        match point(aim) {
            Ok((x, y, z)) => {
                cast.point = Some(Position { x, y, z: z.unwrap_or(client.in_world()?.position.z), facing: 0.0 })
            }
            Err(_) if aim.is_empty() => {
                cast.entity = selected.filter(|_| kind != Some(SpellTarget::Friend)).unwrap_or(0)
            }
            Err(_) => cast.entity = nearest_named(client, aim)?.id,
        }
        if kind == Some(SpellTarget::Enemy) && client.view.get(cast.entity).is_some() {
            client.face(cast.entity)?;
        }
        // So that a script need not count out the global cooldown.
        let pause = self.seat()?.ready_at.saturating_duration_since(std::time::Instant::now());
        self.wait(pause, |_| Ok(false))?;
        let client = self.client()?;
        client.start_cast(cast)?;
        let pause = client.catalog()?.spells.iter().find(|it| it.id == spell).map_or(0, |it| it.global_cooldown_ms);
        self.seat()?.ready_at = std::time::Instant::now() + Duration::from_millis(pause.into());
        if waits {
            self.wait(Duration::MAX, |shell| Ok(!shell.client()?.in_world()?.is_casting()))?;
            self.client()?.finish_cast()?;
        }
        Ok(())
    }

    fn train(&mut self, trainer: u32, spell: u32) -> Result<()> {
        let client = self.client()?;
        let (lessons, catalog) = (client.train(trainer, spell)?, client.catalog()?);
        if spell != 0 {
            println!("You learn {}.", display::spell_name(&catalog, spell));
        } else if lessons.is_empty() {
            println!("There is nothing more to learn here.");
        } else {
            lessons
                .iter()
                .for_each(|it| println!("  {}, from level {}", display::spell_name(&catalog, it.spell), it.level));
        }
        Ok(())
    }
}

/// A target that has just moved, or a stun.
fn is_passing(error: &Error) -> bool {
    use gridrealm_client::proto::Reason;
    matches!(error.reason(), Some(Reason::OutOfReach | Reason::Unable))
}
