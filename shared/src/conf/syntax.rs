//! TrinityCore's `Key = value` files. A stock INI parser would treat the backslashes of Windows paths as
//! escapes and let a repeated key pass, so this is a format of our own for the `config` crate.

use config::{FileStoredFormat, Format, Map, Value};
use std::collections::HashMap;

pub(super) struct Setting<'a> {
    pub line: usize,
    pub key: &'a str,
    pub value: &'a str,
}

/// One spelling for `MapUpdate.Threads`, `mapupdate.threads` and `MAP_UPDATE_THREADS`.
pub(super) fn normalise(key: &str) -> String {
    key.chars().filter(|c| !".-_ ".contains(*c)).flat_map(char::to_lowercase).collect()
}

pub(super) fn settings(text: &str) -> Result<Vec<Setting<'_>>, String> {
    let mut first_lines = HashMap::new();
    let mut settings = Vec::new();
    for (line, content) in (1..).zip(text.lines().flat_map(|line| line.split('\r'))) {
        let content = content.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
        let is_section = content.starts_with('[') && !content.contains('=');
        if content.is_empty() || content.starts_with(['#', ';']) || is_section {
            continue;
        }
        if content.contains([char::REPLACEMENT_CHARACTER, '\0']) {
            return Err(format!("line {line}: not UTF-8 text; save the file as UTF-8"));
        }
        let (key, value) = content.split_once('=').ok_or(format!("line {line}: expected `Key = value`"))?;
        let key = key.trim();
        let value = unquote(value.trim()).map_err(|problem| format!("line {line}: {key} {problem}"))?;
        if let Some(first) = first_lines.insert(normalise(key), line) {
            return Err(format!("line {line}: {key} is already set on line {first}"));
        }
        settings.push(Setting { line, key, value });
    }
    Ok(settings)
}

/// Drops the quotes round a value and a comment after it.
fn unquote(value: &str) -> Result<&str, &'static str> {
    if value.starts_with(['“', '”', '‘', '’']) {
        return Err("has curly quotes; use straight ones");
    }
    let Some(quote) = value.chars().next().filter(|c| ['"', '\''].contains(c)) else {
        let is_comment = |&(at, _): &(usize, _)| at == 0 || value[..at].ends_with(char::is_whitespace);
        let end = value.match_indices("# ").find(is_comment).map_or(value.len(), |(at, _)| at);
        return Ok(value[..end].trim_end());
    };
    let inner = &value[1..];
    let closes = |&(at, _): &(usize, _)| inner[at + 1..].trim_start().chars().next().is_none_or(|c| "#;".contains(c));
    inner.match_indices(quote).find(closes).map(|(at, _)| &inner[..at]).ok_or("lacks its closing quote")
}

/// Holds the name of the file, for the origin of each value.
#[derive(Clone, Debug)]
pub(super) struct ConfFormat(pub String);

impl Format for ConfFormat {
    fn parse(
        &self,
        _: Option<&String>,
        text: &str,
    ) -> Result<Map<String, Value>, Box<dyn std::error::Error + Send + Sync>> {
        let entry = |setting: Setting| {
            (normalise(setting.key), Value::new(Some(&format!("{} line {}", self.0, setting.line)), setting.value))
        };
        Ok(settings(text)?.into_iter().map(entry).collect())
    }
}

impl FileStoredFormat for ConfFormat {
    fn file_extensions(&self) -> &'static [&'static str] {
        &["conf"]
    }
}
