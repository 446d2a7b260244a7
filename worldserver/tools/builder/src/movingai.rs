//! The text grids of the Moving AI path-finding benchmarks.

use crate::{named, read_text};
use anyhow::{Context, Result, bail, ensure};
use gridrealm_spatial::built::{Layout, Manifest};
use gridrealm_spatial::tiles::TileKind;
use std::io::Read;
use std::path::Path;

pub(crate) fn is_one(path: &Path) -> bool {
    let mut start = Vec::new();
    let _ = std::fs::File::open(path).and_then(|file| file.take(64).read_to_end(&mut start));
    encoding_rs::UTF_8.decode(&start).0.to_lowercase().split_whitespace().take(2).eq(["type", "octile"])
}

pub fn load(path: &Path) -> Result<Manifest> {
    named(path, parse(&read_text(path)?))
}

fn parse(text: &str) -> Result<Manifest> {
    let words: Vec<_> = text.split_whitespace().collect();
    let end = words.iter().position(|word| word.eq_ignore_ascii_case("map")).context("has no line `map`")?;
    let (header, rows) = (&words[..end], &words[end + 1..]);
    let side = |name: &str| {
        let value = header.windows(2).find(|pair| pair[0].eq_ignore_ascii_case(name));
        value.and_then(|pair| pair[1].parse::<u16>().ok()).with_context(|| format!("has no {name} from 0 to 65535"))
    };
    let (width, height) = (side("width")?, side("height")?);
    ensure!(
        rows.len() == usize::from(height) && rows.iter().all(|row| row.len() == usize::from(width)),
        "is cut off or damaged: it does not have {height} rows of {width} tiles"
    );
    let kind = |byte: u8| match byte.to_ascii_uppercase() {
        b'.' | b'G' | b'S' => Ok(TileKind::Walkable),
        b'W' => Ok(TileKind::Gap),
        b'@' | b'O' | b'T' => Ok(TileKind::HighWall),
        _ => bail!("has a tile `{}`, which the format does not know", byte.escape_ascii()),
    };
    let kinds = (0..usize::from(width)).flat_map(|x| rows.iter().map(move |row| kind(row.as_bytes()[x])));
    Ok(Manifest { layout: Layout::Tiles { width, height, kinds: kinds.collect::<Result<_>>()? }, regions: Vec::new() })
}
