//! The one table of commands.

use super::{Handler, creatures, debug, info, players, reload, server, travel, units};
use gridrealm_game::UnitOrder;
use gridrealm_shared::accounts::Level::*;
use gridrealm_shared::commands::{Command, Table, accounts};

#[rustfmt::skip]
pub(super) fn build(with_debug: bool) -> Table<Handler> {
    let row = |name, arguments, level, handler, help| Command::new(name, arguments, level, Handler::World(handler), help);
    let usual = [
        row("help", "[command]", Player, server::help, "Lists the commands that you may use."),
        row("server info", "[json [seconds]]", Moderator, info::run, "Players, threads, and each map's ticks and grids."),
        row("server shutdown", "[time|cancel]", Administrator, server::shutdown, "Saves and stops, now or after a time such as 90s."),
        row("reload", "[anything]", Administrator, reload::run, "Checks the settings, content and scripts, and then runs them."),
        row("saveall", "", GameMaster, server::save_all, "Saves every character."),
        row("map reopen", "<map>", Administrator, server::reopen_map, "Tries again a map that was closed for failing."),
        row("announce", "<text>", Moderator, players::announce, "Tells everyone."),
        row("kick", "<player> [reason]", Moderator, players::kick, "Ends a player's session."),
        row("mute", "<player> <minutes>", Moderator, players::mute, "Silences a player's account."),
        row("unmute", "<player>", Moderator, players::unmute, "Lets it speak again."),
        row("gm visible", "<on|off>", Moderator, players::set_visible, "Off hides you from all below your level."),
        row("gm fly", "<on|off>", GameMaster, players::set_flying, "Lets you fly."),
        row("modify speed", "<0.1-50>", GameMaster, players::set_speed, "Multiplies your running speed."),
        row("gps", "[player]", Moderator, travel::gps, "Where you are, or a player is."),
        row("los", "", Moderator, travel::line_of_sight, "Whether you can see what you have selected."),
        row("go", "[xyz] <x> <y> [z [map]]", GameMaster, travel::go, "Teleports you. You land on the floor under z."),
        row("tele", "<place>", GameMaster, travel::tele, "Teleports you to a named place."),
        row("tele name", "<player> <place>", GameMaster, travel::tele_player, "Teleports a player there."),
        row("appear", "<player>", Moderator, travel::appear, "Teleports you to a player."),
        row("summon", "<player>", GameMaster, travel::summon, "Teleports a player to you."),
        row("lookup tele", "[text]", Moderator, travel::look_up_places, "Finds named places."),
        row("lookup map", "[text]", Moderator, travel::look_up_maps, "Finds maps."),
        row("lookup player", "[text]", Moderator, players::look_up, "Finds players who are in the world."),
        row("lookup creature", "[text]", Moderator, creatures::look_up, "Finds creature templates."),
        row("npc add", "<entry> [wander distance]", GameMaster, creatures::add, "Adds a spawn where you stand, for good."),
        row("die", "", GameMaster, creatures::die, "Kills what you have selected."),
        row("respawn", "", GameMaster, creatures::respawn, "Brings back the selected corpse, or all the dead in sight."),
        row("lookup spell", "[text]", Moderator, units::look_up_spells, "Finds spells."),
        row("lookup aura", "[text]", Moderator, units::look_up_auras, "Finds auras."),
        row("npc info", "", GameMaster, |w, c, a| units::order(w, c, a, UnitOrder::Inspect), "Shows the selected unit, with its auras and threat."),
        row("revive", "", GameMaster, |w, c, a| units::order(w, c, a, UnitOrder::Revive), "Revives the selected player, or you."),
        row("damage", "<amount>", GameMaster, |w, c, a| units::order_with(w, c, a, UnitOrder::Damage), "Hurts the selected unit, as from you."),
        row("levelup", "[levels]", GameMaster, units::level_up, "Raises or lowers the level of the selected player, or yours."),
        row("modify hp", "<health>", GameMaster, |w, c, a| units::order_with(w, c, a, UnitOrder::SetHealth), "Sets health, up to its most."),
        row("modify power", "<power>", GameMaster, |w, c, a| units::order_with(w, c, a, UnitOrder::SetPower), "Sets power, up to its most."),
        row("modify phase", "<mask>", GameMaster, |w, c, a| units::order_with(w, c, a, UnitOrder::SetPhases), "Puts a player in these phases."),
        row("learn", "<spell id>", GameMaster, |w, c, a| units::order_with(w, c, a, UnitOrder::Learn), "Teaches a player a spell."),
        row("unlearn", "<spell id>", GameMaster, |w, c, a| units::order_with(w, c, a, UnitOrder::Unlearn), "Takes away one that was taught."),
        row("cast", "<spell id>", GameMaster, |w, c, a| units::order_with(w, c, a, UnitOrder::Cast), "Casts it at the selected unit, at once and for nothing."),
        row("aura", "<aura id>", GameMaster, |w, c, a| units::order_with(w, c, a, UnitOrder::AddAura), "Gives an aura."),
        row("unaura", "<aura id>", GameMaster, |w, c, a| units::order_with(w, c, a, UnitOrder::RemoveAura), "Takes one away."),
        row("cooldown", "", GameMaster, |w, c, a| units::order(w, c, a, UnitOrder::ClearCooldowns), "Ends all cooldowns."),
        row("scene", "<scene>", GameMaster, |w, c, a| units::order_with(w, c, a, UnitOrder::PlayScene), "Shows a player a scene."),
        row("variable", "[name [value]]", GameMaster, units::variable, "Shows this map's saved variables, or sets or removes one."),
        row("instance list", "", Moderator, units::list_instances, "Lists the dungeons and battles."),
        row("instance reset", "<instance>", GameMaster, units::reset_instance, "Resets a dungeon."),
    ];
    let debugging = [
        row("debug map stall", "<map> <ms>", Console, debug::stall_map, "Adds this long to each of the map's updates."),
        row("debug map panic", "<map> [delayed]", Console, debug::panic_map, "Panics its next update, or delayed update."),
        row("debug storage delay", "<ms>", Console, debug::delay_storage, "Adds this long to each commit and grid load."),
    ];
    let accounts = accounts::COMMANDS.map(|command| command.map(Handler::Account));
    Table::new(usual.into_iter().chain(debugging.into_iter().filter(|_| with_debug)).chain(accounts))
}
