//! The words after a command's name.

use std::collections::VecDeque;
use std::str::FromStr;
use std::time::Duration;

pub struct Arguments {
    line: String,
    /// Where in `line` each word still to be read starts, and the word.
    words: VecDeque<(usize, String)>,
    pub(super) usage: String,
}

impl Arguments {
    /// Double quotes make one word of several.
    pub fn from_line(line: &str) -> Self {
        let (mut words, mut rest) = (VecDeque::new(), line.trim_start());
        while !rest.is_empty() {
            let quoted = rest.strip_prefix('"').and_then(|rest| rest.split_once('"'));
            let quoted =
                quoted.filter(|(word, after)| !word.is_empty() && after.chars().take(1).all(char::is_whitespace));
            let (word, after) = quoted.or(rest.split_once(char::is_whitespace)).unwrap_or((rest, ""));
            words.push_back((line.len() - rest.len(), word.to_owned()));
            rest = after.trim_start();
        }
        Self { line: line.into(), words, usage: String::new() }
    }

    /// Words that a shell has already split.
    pub fn from_words(words: &[String]) -> Self {
        let starts = words.iter().scan(0, |next, word| Some(std::mem::replace(next, *next + word.len() + 1)));
        Self { line: words.join(" "), words: starts.zip(words.iter().cloned()).collect(), usage: String::new() }
    }

    pub fn usage(&self) -> String {
        format!("Usage: {}", self.usage)
    }

    pub fn peek(&self) -> Option<&str> {
        self.words.front().map(|(_, word)| word.as_str())
    }

    pub fn skip(&mut self) {
        self.words.pop_front();
    }

    pub fn optional<T: FromStr>(&mut self) -> Result<Option<T>, String> {
        let parse = |word: &str| word.parse().map_err(|_| format!("{word:?} does not fit here. {}", self.usage()));
        let value = self.peek().map(parse).transpose()?;
        self.skip();
        Ok(value)
    }

    pub fn required<T: FromStr>(&mut self) -> Result<T, String> {
        self.optional()?.ok_or_else(|| self.usage())
    }

    /// A time such as `1d2h`. A bare number counts in `unit`.
    pub fn duration(&mut self, unit: Duration) -> Result<Duration, String> {
        const CENTURY: Duration = Duration::from_secs(100 * 365 * 86_400);
        let word: String = self.required()?;
        let duration =
            word.parse().map(|count| unit * count).or_else(|_| humantime::parse_duration(&word.to_lowercase()));
        duration.ok().filter(|&it| it <= CENTURY).ok_or(format!("{word:?} is not a time such as 90s, 15m or 1d2h."))
    }

    /// All that is left, as typed.
    pub fn rest(&mut self) -> String {
        let start = self.words.drain(..).next().map_or(self.line.len(), |(start, _)| start);
        self.line[start..].trim().to_owned()
    }

    /// Refuses words that are left over.
    pub fn finish(&self) -> Result<(), String> {
        self.peek().map_or(Ok(()), |_| Err(self.usage()))
    }
}
