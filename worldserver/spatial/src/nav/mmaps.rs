//! The `mmaps/*.mmtile` files of TrinityCore 3.3.5, AzerothCore and CMaNGOS Classic. A tile holds world coordinates,
//! so the map's `.mmap` file is not needed.

use super::{Beyond, Kind, NavData, NavTile, Polygon};
use crate::FormatError;
use crate::bytes::{Cursor, vec3};
use glam::Vec3Swizzles;

const DETOUR_VERSION: u32 = 7;
const DETOUR_HEADER: usize = 100;
const BORDER: u16 = 0x8000;

fn damaged(what: &str) -> FormatError {
    FormatError::Invalid(format!("is damaged: {what}"))
}

/// The projects' generator versions collide, so the wrapper is known by its length.
fn unwrap(file: &[u8]) -> Result<Cursor<'_>, FormatError> {
    let mut wrapper = Cursor::new(file, 0, "navmesh header");
    wrapper.tag("PAMM")?;
    let (version, _generator, length) = (wrapper.u32()?, wrapper.u32()?, wrapper.u32()? as usize);
    if version != DETOUR_VERSION {
        return Err(FormatError::Invalid(format!(
            "is Detour version {version}; the version read is {DETOUR_VERSION}. Build it again with a current mmaps_generator"
        )));
    }
    let start = if file.get(20..24) != Some(b"VAND") && file.get(56..60) == Some(b"VAND") { 56 } else { 20 };
    Cursor::new(file, start, "navmesh").take(length)?;
    Ok(Cursor::new(&file[..start + length], start, "navmesh"))
}

pub fn parse_tile(file: &[u8]) -> Result<NavTile, FormatError> {
    let mut cursor = unwrap(file)?;
    let mut header = Cursor::new(cursor.take(DETOUR_HEADER)?, 0, "navmesh");
    header.tag("VAND")?;
    header.take(20)?;
    let counts = header.many(9, |bytes| u32::from_le_bytes(bytes) as usize)?;
    let &[polygons, vertices, links, meshes, detail_vertices, triangles, nodes, connections, _] = &counts[..] else {
        unreachable!("nine were read")
    };
    let climb = header.take(8).and_then(|_height_and_radius| header.f32())?;

    let in_world = |bytes| vec3(bytes).zxy();
    let mut all_vertices = cursor.many(vertices, in_world)?.into_vec();
    let polygons = cursor.many(polygons, |bytes: [u8; 32]| bytes)?;
    cursor.take(16 * links)?;
    let meshes = cursor.many(meshes, |bytes: [u8; 12]| bytes)?;
    all_vertices.extend(cursor.many(detail_vertices, in_world)?);
    let triangles = cursor.many(triangles, |bytes: [u8; 4]| bytes)?;
    cursor.take(16 * nodes + 36 * connections)?;
    if !cursor.is_at_end() || meshes.len() > polygons.len() {
        return Err(damaged("its counts do not add up to its length"));
    }

    // Old files number their kinds otherwise, and only they give ground the area 1.
    let is_old = polygons.iter().any(|bytes| matches!(bytes[31] & 63, 1 | 2 | 4));
    let mut unused_triangles = triangles.len();
    // Off-mesh connections come after the surface polygons, and have no detail mesh.
    let read = |(bytes, mesh): (&[u8; 32], &[u8; 12])| {
        let word = |index: usize| u16::from_le_bytes(bytes.as_chunks().0[index]);
        let beyond = |corner: usize| match word(8 + corner) {
            0 => Beyond::Wall,
            BORDER.. => Beyond::Open,
            number => Beyond::Polygon(u32::from(number) - 1),
        };
        let edges: Vec<_> = (0..usize::from(bytes[30]).min(6)).map(|it| (word(2 + it).into(), beyond(it))).collect();
        let [first_vertex, first_triangle] = [0, 1].map(|index| u32::from_le_bytes(mesh.as_chunks().0[index]));
        let vertex = |index: u8| match edges.get(usize::from(index)) {
            Some(&(vertex, _)) => vertex,
            None => first_vertex.saturating_add(u32::from(index) - edges.len() as u32).saturating_add(vertices as u32),
        };
        let own = triangles.get(first_triangle as usize..first_triangle as usize + usize::from(mesh[9]));
        unused_triangles = unused_triangles.checked_sub(own?.len())?;
        let surface = own?.iter().map(|&[a, b, c, _]| [a, b, c].map(vertex)).collect();
        Some(Polygon { kind: kind(word(14), is_old), edges, surface })
    };
    let polygons = polygons.iter().zip(&meshes).map(read).collect::<Option<_>>();
    let polygons = polygons.ok_or_else(|| damaged("a polygon's triangles are not in it"))?;
    NavTile::new(&NavData { vertices: all_vertices, polygons, climb })
}

fn kind(flags: u16, is_old: bool) -> Kind {
    match (flags, is_old) {
        (1, _) => Kind::Ground,
        (2, false) => Kind::Steep,
        (4, false) | (8, true) => Kind::Water,
        _ => Kind::Harmful,
    }
}
