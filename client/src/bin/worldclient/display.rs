//! What the terminal shows.

use anyhow::Result;
use gridrealm_client::proto::server_message::Kind;
use gridrealm_client::proto::{
    Channel, CharacterSummary, ChatLine, EntityKind, GroundKind, PathFound, RelocationCause,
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
    let others = by_distance(client)?;
    for (yards, Known { name, level, kind, dead, open, position, .. }) in others.iter().take(LISTED) {
        let what = match kind {
            EntityKind::Object => format!("object{}", if *open { ", open" } else { "" }),
            EntityKind::Player => format!("level {level:<3} player"),
            _ => format!("level {level:<3} {}", if *dead { "corpse" } else { "creature" }),
        };
        println!(
            "  {name:<18} {what:<19} at {:.1}, {:.1}, {:.1} ({yards:.0} yards)",
            position.x, position.y, position.z
        );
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
        Channel::System | Channel::Unspecified => format!("* {}", line.text),
    }
}

pub fn notice(message: &Kind) -> Option<String> {
    Some(match message {
        Kind::ChatLine(line) => chat(line),
        Kind::EnteredMap(entered) => format!("You arrive in {}.", entered.map_name),
        Kind::Relocated(relocated) => match relocated.cause() {
            RelocationCause::Teleport => "You are teleported.".into(),
            RelocationCause::TooFast => "The server put you back: too fast.".into(),
            RelocationCause::OffGround => "The server put you back: you cannot be at that height.".into(),
            _ => "The server put you back: the way is blocked.".into(),
        },
        Kind::AreaChanged(change) if !change.area.is_empty() => format!("You enter {}.", change.area),
        Kind::Refusal(refusal) => format!("Refused: {refusal}"),
        Kind::LoggedOut(_) => "You have left the world.".into(),
        _ => return None,
    })
}
