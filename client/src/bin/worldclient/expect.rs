//! A script's expectations.

use crate::shell::{Seat, Shell, first_word, point};
use anyhow::{Context, Result, bail, ensure};
use gridrealm_client::Known;
use std::time::Duration;

const PATIENCE: Duration = Duration::from_secs(10);
/// Yards.
const NEAR_ENOUGH: f32 = 1.0;

pub fn run(shell: &mut Shell, expectation: &str) -> Result<()> {
    let (kind, rest) = first_word(expectation);
    ensure!(!rest.is_empty(), "say what to expect; try `help`");
    let kind = kind.to_lowercase();
    if kind == "error" {
        ensure!(
            !first_word(rest).0.eq_ignore_ascii_case("expect"),
            "`expect error` takes a command, not an expectation"
        );
        let Err(error) = shell.run(rest) else { bail!("expected an error from: {rest}") };
        println!("As expected: {error:#}");
        return Ok(());
    }
    ensure!(shell.wait(PATIENCE, |shell| holds(shell.seat()?, &kind, rest))?, "expected in vain: {expectation}");
    Ok(())
}

fn holds(Seat { client, heard, .. }: &mut Seat, kind: &str, rest: &str) -> Result<bool> {
    if kind == "hear" {
        let line = heard.iter().position(|line| line.contains(&rest.to_lowercase()));
        return Ok(line.map(|index| heard.drain(..=index)).is_some());
    }
    let player = client.in_world()?.clone();
    let catalog = client.catalog()?;
    let own = client.view.get(player.entity);
    let any = |test: fn(&Known) -> bool| client.view.named(rest).any(test);
    Ok(match kind {
        "see" => any(|_| true),
        "gone" => !any(|_| true),
        "alive" => any(|entity| entity.health > 0),
        "dead" => any(|entity| entity.dead),
        "open" => any(|entity| entity.open),
        "closed" => any(|entity| !entity.open),
        "level" => {
            own.map(|own| own.level) == Some(rest.parse().with_context(|| format!("expected a level, not {rest:?}"))?)
        }
        "aura" => {
            let mut named = catalog.auras.iter().filter(|aura| aura.name.to_lowercase() == rest.to_lowercase());
            own.is_some_and(|own| named.any(|aura| own.stacks_of(aura.id) > 0))
        }
        "area" => [&player.zone, &player.area].iter().any(|name| name.to_lowercase() == rest.to_lowercase()),
        "map" => player.map == rest.parse::<u32>().with_context(|| format!("expected a map's number, not {rest:?}"))?,
        "at" => point(rest).map(|(x, y, z)| {
            let height = client.view.get(player.entity).map_or(player.position.z, |own| own.position.z);
            player.distance_to(x, y).max(z.map_or(0.0, |z| (z - height).abs())) <= NEAR_ENOUGH
        })?,
        _ => bail!("there is no expectation {kind:?}; try `help`"),
    })
}
