//! The `maps/*.map` files of TrinityCore 3.3.5, AzerothCore and CMaNGOS Classic.

use super::tile::{CHUNKS, DRY_LEVEL, Heights, Liquids, PerChunk, SAMPLES, TerrainTile};
use crate::bytes::Cursor;
use crate::coords::{GRIDS_PER_SIDE, MAX_COORDINATE};
use crate::{FormatError, GridCoord};

pub fn file_name(map: u32, grid: GridCoord) -> String {
    format!("{map:03}{:02}{:02}.map", grid.x, grid.y)
}

/// The map and grid that a file name such as `0004832.map` stands for.
pub fn parse_file_name(name: &str) -> Option<(u32, GridCoord)> {
    let digits = name.strip_suffix(".map").filter(|stem| stem.len() >= 7)?;
    let number: u64 = digits.parse().ok()?;
    let axis = |index: u64| u8::try_from(index % 100).ok().filter(|&index| u16::from(index) < GRIDS_PER_SIDE);
    Some((u32::try_from(number / 10_000).ok()?, GridCoord { x: axis(number / 100)?, y: axis(number)? }))
}

#[derive(Clone, Copy)]
struct Dialect {
    cmangos: bool,
    old_liquid_header: bool,
}

impl TerrainTile {
    pub const MAGIC: &str = "MAPS";

    pub fn parse(file: &[u8]) -> Result<Self, FormatError> {
        let mut header = Cursor::new(file, 0, "terrain header");
        header.tag(Self::MAGIC)?;
        let (version, dialect) = read_version(header.array()?)?;
        if !dialect.cmangos {
            let _client_build = header.u32()?;
        }
        let mut section = |part| -> Result<_, FormatError> {
            let (offset, size) = (header.u32()? as usize, header.u32()? as usize);
            Ok(((offset != 0).then(|| Cursor::new(file, offset, part)), size))
        };
        let (areas, heights) = (section("area section")?.0, section("height section")?.0);
        let liquids = section("liquid section")?.0;
        let holes = match section("holes section")? {
            (_, 0) => None,
            (Some(mut cursor), 512) => Some(cursor.many(CHUNKS, u16::from_le_bytes)?),
            (_, size) => {
                return Err(FormatError::Invalid(format!(
                    "has {size} bytes of holes, not 512: it was extracted from a game client later than 3.3.5"
                )));
            }
        };
        let (heights, flight_floor) = heights.map_or(Ok((Heights::Flat(0.0), None)), read_heights)?;
        Ok(Self {
            version,
            areas: areas.map_or(Ok(PerChunk::All(0)), read_areas)?,
            range: heights.range(),
            heights,
            flight_floor,
            liquids: liquids.map(|cursor| read_liquids(cursor, dialect)).transpose()?,
            holes: holes.filter(|holes| holes.iter().any(|&bits| bits != 0)),
        })
    }
}

fn read_version(bytes: [u8; 4]) -> Result<(String, Dialect), FormatError> {
    let version = if bytes.iter().all(u8::is_ascii_graphic) {
        bytes.escape_ascii().to_string()
    } else {
        u32::from_le_bytes(bytes).to_string()
    };
    let old_liquid_header = match version.as_str() {
        "10" | "9" | "v1.9" | "z1.4" => false,
        "v1.8" | "v1.3" | "z1.3" => true,
        _ => {
            return Err(FormatError::Invalid(format!(
                "is terrain version {version}; the versions read are 10, 9, v1.9, v1.8, v1.3, z1.4 and z1.3. \
                 Extract it again with a current TrinityCore 3.3.5 mapextractor"
            )));
        }
    };
    let cmangos = version.starts_with('z');
    Ok((version, Dialect { cmangos, old_liquid_header }))
}

fn read_areas(mut section: Cursor) -> Result<PerChunk<u16>, FormatError> {
    section.tag("AREA")?;
    let (flags, area) = (section.u16()?, section.u16()?);
    Ok(if flags & 1 != 0 { PerChunk::All(area) } else { PerChunk::Each(section.many(CHUNKS, u16::from_le_bytes)?) })
}

fn read_heights(mut section: Cursor) -> Result<(Heights, Option<[f32; 9]>), FormatError> {
    section.tag("MHGT")?;
    let (flags, low, high) = (section.u32()?, section.f32()?, section.f32()?);
    check_heights(&[low, high])?;
    let packed = |samples, top: u16| Heights::Packed { base: low, step: (high - low) / f32::from(top), samples };
    let heights = if flags & 1 != 0 {
        Heights::Flat(low)
    } else if flags & 2 != 0 {
        packed(section.many(SAMPLES, u16::from_le_bytes)?, u16::MAX)
    } else if flags & 4 != 0 {
        packed(section.many(SAMPLES, |[sample]| sample.into())?, u8::MAX.into())
    } else {
        let samples = section.many(SAMPLES, f32::from_le_bytes)?;
        check_heights(&samples)?;
        Heights::Exact(samples)
    };
    if flags & 8 == 0 {
        return Ok((heights, None));
    }
    let ceiling_then_floor = section.many(18, i16::from_le_bytes)?;
    Ok((heights, Some(std::array::from_fn(|i| ceiling_then_floor[9 + i].into()))))
}

fn read_liquids(mut section: Cursor, dialect: Dialect) -> Result<Liquids, FormatError> {
    section.tag("MLIQ")?;
    let [flags, new_bits, old_bits, _, column, row, columns, rows] = section.array()?;
    let [column, row, columns, rows] = [column, row, columns, rows].map(usize::from);
    // Real files hold f32::MAX in some squares of the window.
    let level_or_dry =
        |bytes| Some(f32::from_le_bytes(bytes)).filter(|level| level.abs() <= MAX_COORDINATE).unwrap_or(DRY_LEVEL);
    let level = level_or_dry(section.array()?);
    let bits = if flags & 1 != 0 {
        PerChunk::All(if dialect.old_liquid_header { old_bits } else { new_bits })
    } else {
        let _liquid_type_ids = section.take(2 * CHUNKS)?;
        PerChunk::Each(section.take(CHUNKS)?.into())
    };
    let levels = (flags & 2 == 0).then(|| section.many(rows * columns, level_or_dry)).transpose()?;
    let (magma_bit, slime_bit) = if dialect.cmangos { (0x01, 0x04) } else { (0x04, 0x08) };
    Ok(Liquids { bits, magma_bit, slime_bit, rows: row..row + rows, columns: column..column + columns, level, levels })
}

fn check_heights(heights: &[f32]) -> Result<(), FormatError> {
    match heights.iter().find(|height| !(-MAX_COORDINATE..=MAX_COORDINATE).contains(*height)) {
        Some(height) => Err(FormatError::Invalid(format!("is damaged: it has a height of {height}"))),
        None => Ok(()),
    }
}
