//! The commands of `play` and `script`.

use crate::{display, expect};
use anyhow::{Context, Result, anyhow, bail};
use gridrealm_client::proto::hello::Proof;
use gridrealm_client::proto::{Channel, ChatLine, server_message};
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
use NAME                  Use the nearest object of that name, such as a door
say TEXT                  Also: yell TEXT, whisper NAME TEXT
target NAME               Select the nearest of that name
.COMMAND                  A server command, such as .help
wait SECONDS
expect see|gone|alive|dead|open|closed NAME, expect hear TEXT, expect map ID, expect area NAME, expect at X Y [Z]
                          Wait up to 10 s for it, and fail if it does not come
expect error COMMAND      Fail unless that command fails
quit";

pub struct Seat {
    account: String,
    pub client: Client,
    /// What `expect hear` has not yet used.
    pub heard: VecDeque<String>,
    is_connected: bool,
}

pub struct Shell {
    login: Login,
    /// The last is the one that commands act on.
    seats: Vec<Seat>,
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

fn nearest_named(client: &mut Client, name: &str) -> Result<Known> {
    let nearest =
        display::by_distance(client)?.into_iter().find(|(_, it)| it.name.to_lowercase() == name.to_lowercase());
    Ok(nearest.with_context(|| format!("no {name:?} is in view"))?.1)
}

impl Shell {
    pub fn new(login: Login) -> Self {
        Self { login, seats: Vec::new(), has_quit: false }
    }

    pub fn seat(&mut self) -> Result<&mut Seat> {
        self.seats.last_mut().context("log in first: join NAME PASSWORD")
    }

    fn client(&mut self) -> Result<&mut Client> {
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
        self.seats.push(Seat { account: account.to_lowercase(), client, heard: VecDeque::new(), is_connected: true });
        Ok(())
    }

    pub fn join(&mut self, name: &str, password: &str) -> Result<()> {
        self.log_in(name, password, true)?;
        self.client()?.play(name)?;
        display::look(self.client()?)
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
            let outcome = seat.client.run_for(Duration::ZERO);
            for notice in seat.client.notices.drain(..) {
                if let server_message::Kind::ChatLine(ChatLine { text, .. }) = &notice {
                    seat.heard.push_back(text.to_lowercase());
                    seat.heard.drain(..seat.heard.len().saturating_sub(REMEMBERED_LINES));
                }
                let prefix = if has_several { format!("[{}] ", seat.account) } else { String::new() };
                display::notice(&notice).into_iter().for_each(|text| println!("{prefix}{text}"));
            }
            seat.is_connected = outcome.is_ok();
            outcome.map_err(|error| if has_several { anyhow!("[{}] {error}", seat.account) } else { error.into() })?;
        }
        Ok(())
    }

    /// Logs out, so that no character is left standing for the grace period.
    pub fn leave(self) -> Result<()> {
        let mut playing = self.seats.into_iter().filter(|seat| seat.is_connected && seat.client.player.is_some());
        Ok(playing.try_for_each(|mut seat| seat.client.log_out())?)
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
        "create" => client?.create_character(rest).map(|_| println!("Created {rest}."))?,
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
        "target" => {
            let client = client?;
            let target = nearest_named(client, rest)?;
            client.select(target.id)?;
            println!("You select {}.", target.name);
        }
        _ => bail!("there is no command {word:?}; try `help`"),
    }
    Ok(())
}
