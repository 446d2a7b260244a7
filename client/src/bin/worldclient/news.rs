//! What the server tells unasked, as lines for the terminal.

use crate::display::{chat, fields, spell_name};
use gridrealm_client::Client;
use gridrealm_client::proto::server_message::Kind;
use gridrealm_client::proto::{BattleStatus, CastStage, DeathStatus, Event, HitKind, RelocationCause, event};

pub fn notice(message: &Kind) -> Option<String> {
    Some(match message {
        Kind::ChatLine(line) => chat(line),
        Kind::EnteredMap(entered) => format!("You arrive in {}.", entered.map_name),
        Kind::Relocated(relocated) => match relocated.cause() {
            RelocationCause::Teleport => "You are teleported.".into(),
            RelocationCause::TooFast => "The server put you back: too fast.".into(),
            RelocationCause::OffGround => "The server put you back: you cannot be at that height.".into(),
            RelocationCause::Held => "The server put you back: you cannot move.".into(),
            RelocationCause::Forced => return None,
            _ => "The server put you back: the way is blocked.".into(),
        },
        Kind::AreaChanged(change) if !change.area.is_empty() => format!("You enter {}.", change.area),
        Kind::Refusal(refusal) => format!("Refused: {refusal}"),
        Kind::LoggedOut(_) => "You have left the world.".into(),
        Kind::ExperienceGained(gain) => format!("You gain {} experience.", gain.amount),
        Kind::AttackStatus(status) => format!("Your swings wait: {}.", status.paused.as_ref()?),
        Kind::CastStatus(status) => format!("Your cast fails: {}.", status.failure.as_ref()?),
        Kind::DeathStatus(status) => death(status),
        Kind::GroupInvitation(it) => format!("{} invites you to a group. Type: accept, or decline", it.from),
        Kind::BattleStatus(status) => battle(status),
        Kind::SceneStep(step) if step.text.is_empty() => return None,
        Kind::SceneStep(step) if step.speaker.is_empty() => format!("~ {}", step.text),
        Kind::SceneStep(step) => format!("~ {}: {}", step.speaker, step.text),
        Kind::Custom(custom) => format!("Message {}: {}", custom.name, fields(&custom.fields)),
        _ => return None,
    })
}

fn death(status: &DeathStatus) -> String {
    match (status.dead, status.corpse) {
        (false, _) => "You are alive again.".into(),
        _ if !status.offered_by.is_empty() => {
            format!("{} offers to bring you back. Type: revive offer", status.offered_by)
        }
        (_, None) => "You are dead. Type: release".into(),
        (_, Some(at)) => format!(
            "You are a ghost. Your corpse is at {:.0}, {:.0} on map {}. Type: revive corpse, or revive graveyard",
            at.x, at.y, status.corpse_map
        ),
    }
}

fn battle(status: &BattleStatus) -> String {
    let scores = status.scores.iter().map(u32::to_string).collect::<Vec<_>>().join(" to ");
    match (status.over, status.winner) {
        (false, _) => {
            format!("You are in team {}. The score is {scores}, and {} wins.", status.team, status.score_limit)
        }
        (true, 0) => format!("The battle is over: a draw, {scores}."),
        (true, winner) => format!("The battle is over: team {winner} wins, {scores}."),
    }
}

/// Only what the player, its pet or its enemy has a part in, since a crowd's fights would fill the screen.
pub fn event(client: &Client, event: &Event) -> Option<String> {
    let (player, catalog) = (client.player.as_ref()?, client.catalog.as_ref()?);
    let is_ours = |id| id == player.entity || client.view.get(id).is_some_and(|it| it.owner == player.entity);
    let concerns_us =
        |id| is_ours(id) || client.view.get(id).is_some_and(|it| is_ours(it.target) || id == player.attack.entity);
    let name = |id| client.view.get(id).map_or("Something", |it| it.name.as_str());
    let (id, source) = (event.source, name(event.source));
    Some(match event.kind.as_ref()? {
        event::Kind::Hit(hit) if is_ours(id) || is_ours(hit.by) => {
            let by = match hit.spell {
                0 => name(hit.by).to_owned(),
                spell => format!("{}'s {}", name(hit.by), spell_name(catalog, spell)),
            };
            let left = client.view.get(id).map_or(String::new(), |it| format!(" ({}/{})", it.health, it.max_health));
            match hit.kind() {
                HitKind::Miss => format!("{by} misses {source}."),
                HitKind::Dodge => format!("{source} dodges {by}."),
                HitKind::Parry => format!("{source} parries {by}."),
                HitKind::Evade => format!("{source} evades {by}."),
                HitKind::Heal | HitKind::CriticalHeal => format!("{by} heals {source} for {}{left}.", hit.amount),
                HitKind::Unspecified => format!("{by} hits {source} for {}{left}.", hit.amount),
                kind => format!("{by} hits {source} for {}, {}{left}.", hit.amount, format!("{kind:?}").to_lowercase()),
            }
        }
        event::Kind::Casting(it) if concerns_us(id) => match it.stage() {
            CastStage::Started | CastStage::Channelling => {
                format!("{source} begins {}.", spell_name(catalog, it.spell))
            }
            CastStage::Done => format!("{source} casts {}.", spell_name(catalog, it.spell)),
            _ => return None,
        },
        event::Kind::Died(_) if id != player.entity => format!("{source} dies."),
        _ => return None,
    })
}
