//! Command tables: finding the command that a line names, and its help.

pub mod accounts;
mod arguments;
pub mod console;

pub use arguments::Arguments;

use crate::accounts::Level;

/// What to tell the caller, on success or failure.
pub type Outcome = Result<String, String>;

#[derive(Clone, Copy)]
pub struct Command<Handler> {
    /// One or more words.
    pub name: &'static str,
    pub arguments: &'static str,
    pub level: Level,
    pub help: &'static str,
    pub handler: Handler,
}

impl<H> Command<H> {
    pub const fn new(
        name: &'static str,
        arguments: &'static str,
        level: Level,
        handler: H,
        help: &'static str,
    ) -> Self {
        Self { name, arguments, level, help, handler }
    }

    /// The same command with its handler wrapped for another table.
    pub fn map<G>(self, wrap: impl FnOnce(H) -> G) -> Command<G> {
        Command::new(self.name, self.arguments, self.level, wrap(self.handler), self.help)
    }

    fn usage(&self) -> String {
        format!("{} {}", self.name, self.arguments).trim_end().to_owned()
    }
}

pub struct Table<Handler>(Vec<Command<Handler>>);

impl<H> Table<H> {
    pub fn new(commands: impl IntoIterator<Item = Command<H>>) -> Self {
        let mut commands: Vec<_> = commands.into_iter().collect();
        commands.sort_by_key(|command| command.name);
        Self(commands)
    }

    /// Narrows the commands that `level` may use by each word in turn. A word may be shortened.
    fn narrow(&self, arguments: &mut Arguments, level: Level) -> (Vec<&Command<H>>, usize) {
        let mut candidates: Vec<_> = self.0.iter().filter(|command| command.level <= level).collect();
        let mut depth = 0;
        while let Some(word) = arguments.peek().map(str::to_lowercase) {
            let matching = |matches: &dyn Fn(&str) -> bool| -> Vec<_> {
                candidates.iter().copied().filter(|it| it.name.split(' ').nth(depth).is_some_and(matches)).collect()
            };
            let mut next = matching(&|name| name == word);
            // Where a command is already named in full, a short word is its argument.
            if next.is_empty() && candidates.iter().all(|it| it.name.split(' ').count() > depth) {
                next = matching(&|name| name.starts_with(&word));
            }
            if next.is_empty() {
                break;
            }
            arguments.skip();
            (candidates, depth) = (next, depth + 1);
        }
        (candidates, depth)
    }

    /// Takes the command's name off `arguments`.
    pub fn find(&self, arguments: &mut Arguments, level: Level) -> Result<&Command<H>, String> {
        let (candidates, depth) = self.narrow(arguments, level);
        let complete: Vec<_> = candidates.iter().filter(|it| it.name.split(' ').count() == depth).collect();
        match complete[..] {
            _ if depth == 0 => Err("There is no such command, or you may not use it. Try `help`.".into()),
            [command] if candidates.iter().all(|it| it.name.starts_with(command.name)) => {
                arguments.usage = command.usage();
                Ok(command)
            }
            _ => Err(format!("Did you mean one of these?\n{}", list(&candidates))),
        }
    }

    /// The commands that `level` may use and that start with `topic`.
    pub fn help(&self, mut topic: Arguments, level: Level) -> Outcome {
        match self.narrow(&mut topic, level) {
            (_, 0) if topic.peek().is_some() => Err("There is no such command, or you may not use it.".into()),
            (candidates, _) => Ok(list(&candidates)),
        }
    }
}

fn list<H>(commands: &[&Command<H>]) -> String {
    let width = commands.iter().map(|command| command.usage().len()).max().unwrap_or(0);
    commands
        .iter()
        .map(|command| format!("{:width$}  {}", command.usage(), command.help))
        .collect::<Vec<_>>()
        .join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn find(line: &str, level: Level) -> Result<(&'static str, String), String> {
        let names = ["server info", "server shutdown", "summon", "tele", "tele add"];
        let table = Table::new(names.map(|name| Command::new(name, "", Level::GameMaster, (), "")));
        let mut arguments = Arguments::from_line(line);
        table.find(&mut arguments, level).map(|command| (command.name, arguments.rest()))
    }

    #[test]
    fn words_may_be_shortened_until_they_are_ambiguous() {
        assert_eq!(find("SER  i now", Level::Console), Ok(("server info", "now".into())));
        assert_eq!(find("tele a", Level::Console), Ok(("tele", "a".into())));
        assert_eq!(find("tele add a", Level::Console), Ok(("tele add", "a".into())));
        assert!(find("s", Level::Console).unwrap_err().contains("summon"));
        assert!(find("server", Level::Console).unwrap_err().contains("server shutdown"));
    }

    #[test]
    fn commands_above_the_callers_level_do_not_exist() {
        assert_eq!(find("summon Ann", Level::Moderator), find("nonsense", Level::Console));
        assert!(find("summon Ann", Level::Moderator).is_err());
    }
}
