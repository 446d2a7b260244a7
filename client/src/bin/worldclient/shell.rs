//! The commands of `play` and `script`.

use crate::{display, expect, news};
use anyhow::{Context, Result, anyhow, bail};
use gridrealm_client::proto::hello::Proof;
use gridrealm_client::proto::{Channel, EntityKind, Reason};
use gridrealm_client::{AuthClient, Client, Known, Login, Progress, Walk};
use std::collections::VecDeque;
use std::time::{Duration, Instant};

const REMEMBERED_LINES: usize = 1000;
const HELP: &str = "\
join NAME PASSWORD        Register if need be, and enter the world as a character of that name
login ACCOUNT PASSWORD    Log in and list the characters; `register` creates the account first
characters                List them. Also: create NAME, delete NAME, enter NAME, logout
as ACCOUNT                Switch between the accounts that are logged in
resume                    Pick the session up on a new connection
look                      Who is in view. Also: where, map, ping
walk X Y [Z]              Walk to a point, round what is in the way; Z picks a storey
path X Y [Z]              Show that way without walking it
move X Y [Z]              Go straight, whatever is in the way; with Z, swim or fly
jump [X Y]                Jump, towards a point
use NAME                  Use the nearest object of that name, such as a door, or talk to a creature
say TEXT                  Also: yell TEXT, whisper NAME TEXT
target NAME               Select the nearest of that name
class NAME                The class of the characters that you create from now on. Also: faction NAME
sheet                     Your level, health and stats. Also: spells
attack [NAME]             Swing at it, or at what you selected. Also: stop, face [NAME], approach [NAME]
fight [NAME]              Approach, attack, and stay with it until one of you is dead
cast SPELL [at NAME|X Y]  Cast it and wait for its end; `begin` does not wait. Also: cancel AURA
lessons [NAME]            What a trainer teaches. Also: learn SPELL [from NAME]
pet attack NAME           Also: pet follow, pet dismiss
release                   Become a ghost. Then: revive corpse|graveyard|offer
invite NAME               Also: accept, decline, leave, kick NAME, promote NAME, group, party TEXT
reset                     Reset your dungeons
queue [BATTLEGROUND]      Also: unqueue, which leaves a battle too
send NAME [KEY=VALUE ...] A custom message to the map's scripts
.COMMAND                  A server command, such as .help
wait SECONDS
expect see|gone|alive|dead|open|closed NAME, expect hear TEXT, expect map ID, expect area NAME, expect at X Y [Z],
expect aura NAME, expect level N
                          Wait up to 10 s for it, and fail if it does not come
expect error COMMAND      Fail unless that command fails
quit";

pub struct Seat {
    account: String,
    pub client: Client,
    /// What `expect hear` has not yet used.
    pub heard: VecDeque<String>,
    is_connected: bool,
    pub selected: Option<u32>,
    /// When the global cooldown ends.
    pub ready_at: Instant,
}

pub struct Shell {
    login: Login,
    /// The last is the one that commands act on.
    seats: Vec<Seat>,
    /// For new characters. Empty is the first.
    class: String,
    faction: String,
    pub has_quit: bool,
}

pub fn first_word(text: &str) -> (&str, &str) {
    let text = text.trim();
    text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim()))
}

/// X and Y, and perhaps Z.
pub fn point(text: &str) -> Result<(f32, f32, Option<f32>)> {
    let numbers: Result<Vec<f32>, _> =
        text.split([',', ' ', '\t']).filter(|it| !it.is_empty()).map(str::parse).collect();
    match numbers.as_deref() {
        Ok(&[x, y]) => Ok((x, y, None)),
        Ok(&[x, y, z]) => Ok((x, y, Some(z))),
        _ => bail!("expected the numbers X and Y, and perhaps Z, not {text:?}"),
    }
}

/// One that is alive comes before a nearer one that is not, and the player itself last.
pub fn nearest_named(client: &mut Client, name: &str) -> Result<Known> {
    let (others, own) = (display::by_distance(client)?, client.in_world()?.entity);
    let all = others.into_iter().map(|(_, it)| it).chain(client.view.get(own).cloned());
    let nearest = all
        .filter(|it| it.name.to_lowercase() == name.to_lowercase())
        .min_by_key(|it| (it.kind == EntityKind::Bones, it.dead));
    nearest.with_context(|| format!("no {name:?} is in view"))
}

impl Shell {
    pub fn new(login: Login) -> Self {
        Self { login, seats: Vec::new(), class: String::new(), faction: String::new(), has_quit: false }
    }

    pub fn seat(&mut self) -> Result<&mut Seat> {
        self.seats.last_mut().context("log in first: join NAME PASSWORD")
    }

    pub fn client(&mut self) -> Result<&mut Client> {
        let seat = self.seat()?;
        anyhow::ensure!(seat.is_connected, "not connected; try `resume`, or log in again");
        Ok(&mut seat.client)
    }

    pub fn run(&mut self, line: &str) -> Result<()> {
        let (word, rest) = first_word(line);
        if word != "resume" {
            self.catch_up()?;
        }
        match word.to_lowercase().as_str() {
            "" => {}
            comment if comment.starts_with('#') => {}
            command if command.starts_with('.') => println!("{}", self.client()?.command(&line.trim()[1..])?),
            "help" => println!("{HELP}"),
            "quit" | "exit" => self.has_quit = true,
            "join" => self.join(first_word(rest).0, first_word(rest).1)?,
            way @ ("login" | "register") => {
                self.log_in(first_word(rest).0, first_word(rest).1, way == "register")?;
                display::characters(&self.client()?.characters()?);
            }
            "as" => {
                let index = self.seats.iter().position(|seat| seat.account == rest.to_lowercase());
                self.seats[index.with_context(|| format!("{rest:?} is not logged in"))?..].rotate_left(1);
            }
            "resume" => {
                let seat = self.seat()?;
                (seat.client, seat.is_connected) = (seat.client.resume()?, true);
            }
            "walk" => self.walk(point(rest)?)?,
            "wait" => {
                let duration = rest.parse().ok().and_then(|seconds| Duration::try_from_secs_f32(seconds).ok());
                self.wait(duration.with_context(|| format!("expected a number of seconds, not {rest:?}"))?, |_| {
                    Ok(false)
                })?;
            }
            "expect" => expect::run(self, rest)?,
            "class" => self.class = rest.into(),
            "faction" => self.faction = rest.into(),
            "create" => self.create(rest).map(|_| println!("Created {rest}."))?,
            "target" => {
                let target = nearest_named(self.client()?, rest)?;
                self.client()?.select(target.id)?;
                self.seat()?.selected = Some(target.id);
                println!("You select {}.", target.name);
            }
            other if self.run_combat(other, rest)? || self.run_social(other, rest)? => {}
            other => run_on_client(self.client(), other, rest)?,
        }
        self.catch_up()
    }

    fn log_in(&mut self, account: &str, password: &str, register: bool) -> Result<()> {
        anyhow::ensure!(!password.is_empty(), "give a name and a password");
        let login = Login { account: account.into(), password: password.into(), register, ..self.login.clone() };
        let (endpoint, ticket) = AuthClient::log_in(&login)?.ticket(login.realm)?;
        let mut client = Client::connect(endpoint, Proof::Ticket(ticket))?;
        client.wait_for_welcome(|place| println!("The realm is full. You are number {place} in the queue."))?;
        client.welcome.iter().for_each(|welcome| println!("{}", welcome.motd));
        self.seats.retain(|seat| seat.account != account.to_lowercase());
        self.seats.push(Seat {
            account: account.to_lowercase(),
            client,
            heard: VecDeque::new(),
            is_connected: true,
            selected: None,
            ready_at: Instant::now(),
        });
        Ok(())
    }

    pub fn join(&mut self, name: &str, password: &str) -> Result<()> {
        self.log_in(name, password, true)?;
        let id = self.client()?.find_character(name)?.map_or_else(|| self.create(name), Ok)?;
        self.client()?.enter(id)?;
        display::look(self.client()?)
    }

    fn create(&mut self, name: &str) -> Result<u64> {
        let pick = |wanted: &str, all: Vec<(u32, &str)>| match all
            .iter()
            .find(|it| it.1.to_lowercase() == wanted.to_lowercase())
        {
            Some(&(id, _)) => Ok(id),
            None if wanted.is_empty() => Ok(0),
            None => Err(anyhow!(
                "there is no {wanted:?}; choose from: {}",
                all.iter().map(|it| it.1).collect::<Vec<_>>().join(", ")
            )),
        };
        let catalog = self.client()?.catalog()?;
        let class = pick(&self.class, catalog.classes.iter().map(|it| (it.id, &*it.name)).collect())?;
        let faction = pick(
            &self.faction,
            catalog.factions.iter().filter(|it| it.playable).map(|it| (it.id, &*it.name)).collect(),
        )?;
        Ok(self.client()?.create_character_as(name, class, faction)?)
    }

    fn walk(&mut self, (x, y, z): (f32, f32, Option<f32>)) -> Result<()> {
        let mut walk = Walk::new(self.client()?, x, y, z)?;
        while walk.step(self.client()?)? == Progress::Walking {
            self.catch_up()?;
        }
        display::whereabouts(self.client()?)
    }

    /// False if `limit` passed first.
    pub fn wait(&mut self, limit: Duration, mut is_done: impl FnMut(&mut Self) -> Result<bool>) -> Result<bool> {
        let started = Instant::now();
        while !is_done(self)? {
            let Some(left) = limit.checked_sub(started.elapsed()) else { return Ok(false) };
            std::thread::sleep(left.min(Duration::from_millis(10)));
            self.catch_up()?;
        }
        Ok(true)
    }

    /// Handles and shows what has come for every account. A lost connection is an error once.
    pub fn catch_up(&mut self) -> Result<()> {
        let has_several = self.seats.len() > 1;
        for seat in self.seats.iter_mut().filter(|seat| seat.is_connected) {
            let client = &mut seat.client;
            let mut outcome = client.run_for(Duration::ZERO);
            if outcome.is_ok() && !client.events.is_empty() {
                outcome = client.catalog().map(drop);
            }
            let events = std::mem::take(&mut client.events).into_iter().filter_map(|event| news::event(client, &event));
            let mut lines: Vec<_> = events.collect();
            lines.extend(client.notices.drain(..).filter_map(|notice| news::notice(&notice)));
            let prefix = if has_several { format!("[{}] ", seat.account) } else { String::new() };
            for line in lines {
                println!("{prefix}{line}");
                seat.heard.push_back(line.to_lowercase());
                seat.heard.drain(..seat.heard.len().saturating_sub(REMEMBERED_LINES));
            }
            seat.is_connected = outcome.is_ok();
            outcome.map_err(|error| if has_several { anyhow!("[{}] {error}", seat.account) } else { error.into() })?;
        }
        Ok(())
    }

    /// Logs out, so that no character is left standing for the grace period.
    pub fn leave(self) -> Result<()> {
        let mut playing = self.seats.into_iter().filter(|seat| seat.is_connected && seat.client.player.is_some());
        Ok(playing.try_for_each(|mut seat| match seat.client.log_out() {
            // One in combat stays for that time, as it would if its connection had dropped.
            Err(error) if error.reason() == Some(Reason::NotAllowed) => Ok(()),
            other => other,
        })?)
    }
}

fn run_on_client(client: Result<&mut Client>, word: &str, rest: &str) -> Result<()> {
    let existing =
        |client: &mut Client| client.find_character(rest)?.ok_or_else(|| anyhow!("you have no character {rest:?}"));
    let chat = |client: &mut Client, channel, (to, text)| {
        client.chat(channel, to, text).map(|line| println!("{}", display::chat(&line)))
    };
    match word {
        "characters" => display::characters(&client?.characters()?),
        "delete" => client.and_then(|client| Ok(existing(client).map(|id| client.delete_character(id))??))?,
        "enter" => {
            let client = client?;
            existing(client).map(|id| client.enter(id))??;
            display::look(client)?;
        }
        "logout" => client?.log_out()?,
        "look" => display::look(client?)?,
        "where" => display::whereabouts(client?)?,
        "map" => display::map(client?)?,
        "ping" => println!("{:.1?}", client?.ping()?),
        "say" => chat(client?, Channel::Say, ("", rest))?,
        "yell" => chat(client?, Channel::Yell, ("", rest))?,
        "whisper" => chat(client?, Channel::Whisper, first_word(rest))?,
        "path" => point(rest).and_then(|(x, y, z)| Ok(client?.path(x, y, z)?)).map(|found| display::path(&found))?,
        "move" | "jump" => {
            let client = client?;
            let here = client.in_world()?.position;
            let (x, y, z) = if word == "jump" && rest.is_empty() { (here.x, here.y, None) } else { point(rest)? };
            if word == "jump" {
                client.jump(x, y)?
            } else {
                client.go_straight(x, y, z)?
            }
            display::whereabouts(client)?;
        }
        "use" => {
            let client = client?;
            let Known { id, name, open: was_open, .. } = nearest_named(client, rest)?;
            client.use_object(id)?;
            match client.view.get(id).map(|object| object.open).filter(|&is_open| is_open != was_open) {
                Some(is_open) => println!("{name} {}.", if is_open { "opens" } else { "closes" }),
                None => println!("You use {name}."),
            }
        }
        _ => bail!("there is no command {word:?}; try `help`"),
    }
    Ok(())
}
