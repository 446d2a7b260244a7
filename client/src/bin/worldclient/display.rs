//! What the terminal shows.

use anyhow::{Context, Result};
use gridrealm_client::proto::field::Value;
use gridrealm_client::proto::{
    Aura, Catalog, Channel, CharacterSummary, ChatLine, EntityKind, Field, GroundKind, GroupMember, PathFound,
};
use gridrealm_client::{Client, Known, Player};

const LISTED: usize = 30;

pub fn characters(characters: &[CharacterSummary]) {
    if characters.is_empty() {
        println!("You have no characters. Type: create NAME");
    }
    characters.iter().for_each(|character| println!("  {}, level {}", character.name, character.level));
}

pub fn whereabouts(client: &mut Client) -> Result<()> {
    let Player { map, map_name, position: at, ground, entity, area, zone, .. } = client.in_world()?.clone();
    let z = client.view.get(entity).map_or(at.z, |own| own.position.z);
    let height = if ground == GroundKind::Tiles { String::new() } else { format!(", {z:.1}") };
    let region =
        [area, zone].into_iter().find(|it| !it.is_empty() && *it != map_name).map_or(String::new(), |it| it + ", ");
    println!("You are in {region}{map_name} (map {map}) at {:.1}, {:.1}{height}.", at.x, at.y);
    Ok(())
}

pub fn path(found: &PathFound) {
    println!("The path is {}:", format!("{:?}", found.outcome()).to_lowercase());
    found.points.iter().for_each(|point| println!("  {:.1}, {:.1}, {:.1}", point.x, point.y, point.z));
}

/// The others in view as they are now, nearest first.
pub fn by_distance(client: &mut Client) -> Result<Vec<(f32, Known)>> {
    let (player, now) = (client.in_world()?.clone(), client.time_ms());
    let measure = |entity: &Known| {
        let mut entity = entity.clone();
        entity.position = entity.position_at(now);
        (player.distance_to(entity.position.x, entity.position.y), entity)
    };
    let mut others: Vec<_> = client.view.entities().filter(|entity| entity.id != player.entity).map(measure).collect();
    others.sort_by(|a, b| a.0.total_cmp(&b.0));
    Ok(others)
}

pub fn look(client: &mut Client) -> Result<()> {
    whereabouts(client)?;
    let (catalog, others) = (client.catalog()?, by_distance(client)?);
    for (yards, known @ Known { name, level, kind, dead, open, position, .. }) in others.iter().take(LISTED) {
        let what = match kind {
            EntityKind::Object => format!("object{}", if *open { ", open" } else { "" }),
            EntityKind::Player if known.ghost => format!("level {level:<3} ghost"),
            EntityKind::Player => format!("level {level:<3} {}", if *dead { "dead" } else { "player" }),
            EntityKind::Corpse | EntityKind::Bones | EntityKind::Area => format!("{kind:?}").to_lowercase(),
            _ => format!("level {level:<3} {}", if *dead { "corpse" } else { "creature" }),
        };
        let place = format!("at {:.1}, {:.1}, {:.1} ({yards:.0} yards)", position.x, position.y, position.z);
        println!("{}", format!("  {name:<18} {what:<19} {place} {}", condition(&catalog, known)).trim_end());
    }
    if others.len() > LISTED {
        println!("  and {} more", others.len() - LISTED);
    }
    Ok(())
}

/// x grows to the right and y downward.
pub fn map(client: &mut Client) -> Result<()> {
    let patch = client.ground()?;
    let side = patch.side as i32;
    let mut marks: Vec<_> = patch.walkable.iter().map(|&walkable| if walkable == 0 { '#' } else { '.' }).collect();
    let others = by_distance(client)?.into_iter().map(|(_, it)| (it.position, it.name.chars().next().unwrap_or('?')));
    for (position, mark) in others.chain([(client.in_world()?.position, '@')]) {
        let (column, row) = (position.x.round() as i32 - patch.x, position.y.round() as i32 - patch.y);
        if let Some(place) = marks.get_mut((row * side + column) as usize).filter(|_| (0..side).contains(&column)) {
            *place = mark;
        }
    }
    println!("x {} to {}, y {} to {}", patch.x, patch.x + side - 1, patch.y, patch.y + side - 1);
    marks
        .chunks(side.max(1) as usize)
        .for_each(|row| println!("{}", row.iter().flat_map(|&mark| [' ', mark]).collect::<String>()));
    Ok(())
}

pub fn chat(line: &ChatLine) -> String {
    match line.channel() {
        Channel::Say => format!("{} says: {}", line.from, line.text),
        Channel::Yell => format!("{} yells: {}", line.from, line.text),
        Channel::Whisper => format!("{} whispers to {}: {}", line.from, line.to, line.text),
        Channel::Group => format!("{} to the group: {}", line.from, line.text),
        Channel::System | Channel::Unspecified => format!("* {}", line.text),
    }
}

pub fn spell_name(catalog: &Catalog, id: u32) -> &str {
    catalog.spells.iter().find(|spell| spell.id == id).map_or("a spell", |spell| &spell.name)
}

pub fn fields(fields: &[Field]) -> String {
    let show = |Field { name, value }: &Field| match value {
        Some(Value::Flag(it)) => format!("{name}={it}"),
        Some(Value::Integer(it)) => format!("{name}={it}"),
        Some(Value::Real(it)) => format!("{name}={it}"),
        Some(Value::Text(it)) => format!("{name}={it:?}"),
        None => name.clone(),
    };
    fields.iter().map(show).collect::<Vec<_>>().join(" ")
}

/// Its health, auras and fields.
fn condition(catalog: &Catalog, it: &Known) -> String {
    let aura = |aura: &Aura| {
        let name = catalog.auras.iter().find(|it| it.id == aura.aura).map_or("an aura", |it| &it.name);
        if aura.stacks > 1 { format!("{name} x{}", aura.stacks) } else { name.into() }
    };
    let health = (it.health > 0).then(|| format!("{}/{}", it.health, it.max_health));
    let team = (it.team != 0).then(|| format!("team {}", it.team));
    let parts = health.into_iter().chain(team).chain(it.auras.iter().map(aura)).chain([fields(&it.fields)]);
    parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join(", ")
}

pub fn sheet(client: &mut Client) -> Result<()> {
    let (catalog, Player { entity, sheet, .. }) = (client.catalog()?, client.in_world()?.clone());
    let own = client.view.get(entity).context("you are looking elsewhere")?;
    let (class, power) =
        catalog.classes.iter().find(|it| it.id == own.class).map_or(("", "power"), |it| (&it.name, &it.power));
    println!("{}, level {} {class}, {}/{} experience", own.name, own.level, sheet.experience, sheet.next_level);
    println!(
        "  health {}; {power} {}{}",
        condition(&catalog, own),
        sheet.power,
        if own.in_combat { "; in combat" } else { "" }
    );
    println!(
        "  {}",
        sheet
            .stats
            .iter()
            .map(|(name, value)| format!("{name} {value:.1}"))
            .collect::<Vec<_>>()
            .join(", ")
            .replace(".0", "")
    );
    Ok(())
}

pub fn spells(client: &mut Client) -> Result<()> {
    let (catalog, sheet) = (client.catalog()?, &client.in_world()?.sheet);
    for spell in catalog.spells.iter().filter(|spell| sheet.spells.iter().any(|known| known.spell == spell.id)) {
        let (target, seconds) = (format!("{:?}", spell.target()).to_lowercase(), |millis| millis as f32 / 1e3);
        let (cast, cooldown) = (seconds(spell.cast_ms + spell.channel_ms), seconds(spell.cooldown_ms));
        println!(
            "  {:<18} at {target:<7} range {:<3} cost {:<3} takes {cast} s, cooldown {cooldown} s",
            spell.name, spell.range, spell.cost
        );
    }
    Ok(())
}

pub fn group(members: &[GroupMember]) {
    if members.is_empty() {
        println!("You are in no group.");
    }
    for GroupMember { name, leader, state, in_world } in members {
        let state = state.map_or(if *in_world { "in the world" } else { "out of the world" }.into(), |it| {
            format!(
                "level {}, health {}/{}, on map {} near {}, {}",
                it.level, it.health, it.max_health, it.map, it.x, it.y
            )
        });
        println!("  {name}{}: {state}", if *leader { " (leader)" } else { "" });
    }
}
