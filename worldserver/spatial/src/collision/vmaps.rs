//! The `vmaps/` files of TrinityCore 3.3.5, AzerothCore and CMaNGOS Classic. Their trees are skipped: ours are faster.

use super::model::{Room, RoomLiquid};
use super::{Mesh, Model, gather_triangles};
use crate::bytes::{Cursor, vec3};
use crate::coords::HALF_MAP;
use crate::{Bounds, FormatError};
use glam::{Affine3A, EulerRot, Mat3, Vec3};
use std::collections::BTreeMap;

const MAGIC: &str = "VMAP_";
const VERSIONS: [&str; 9] = ["4.8", "4.7", "4.4", "4.3", "4.2", "4.1", "7.0", "5.0", "3.0"];
const MAX_NAME: usize = 500;

/// A model by the name of its file, and where it stands.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Placement {
    pub file: String,
    pub id: u64,
    pub is_prop: bool,
    pub to_world: Affine3A,
}

fn read_version<'a>(file: &'a [u8], part: &'static str) -> Result<(Cursor<'a>, &'static str), FormatError> {
    let mut cursor = Cursor::new(file, 0, part);
    cursor.tag(MAGIC)?;
    let found = cursor.take(3)?;
    let version = VERSIONS.into_iter().find(|known| known.as_bytes() == found).ok_or_else(|| {
        FormatError::Invalid(format!(
            "is collision version {}; the versions read are {}. Extract it again with a current TrinityCore 3.3.5 \
             vmap4extractor",
            found.escape_ascii(),
            VERSIONS.join(", ")
        ))
    })?;
    Ok((cursor, version))
}

fn skip_tree(cursor: &mut Cursor, tag: &str) -> Result<(), FormatError> {
    cursor.tag(tag)?;
    cursor.take(24)?;
    (0..2).try_for_each(|_| cursor.counted(u32::from_le_bytes).map(drop))
}

fn read_file_name(cursor: &mut Cursor) -> Result<String, FormatError> {
    let length = cursor.u32()? as usize;
    if length > MAX_NAME {
        return Err(FormatError::Invalid(format!("is damaged: it has a model name of {length} bytes")));
    }
    let name = String::from_utf8_lossy(cursor.take(length)?);
    // The extractor names such a model's file without the ending.
    Ok(name.split_once('\0').map_or_else(|| format!("{name}.vmo"), |(name, _)| name.into()))
}

fn read_placement(cursor: &mut Cursor) -> Result<Placement, FormatError> {
    let (flags, _name_set, id) = (cursor.u32()?, cursor.u16()?, cursor.u32()?);
    let (position, degrees, scale) = (cursor.vec3()?, cursor.vec3()?, cursor.f32()?);
    cursor.take(if flags & 4 != 0 { 24 } else { 0 })?;
    let turn = degrees.map(f32::to_radians);
    // The files' frame is the world's, turned half round its corner.
    let flip = Vec3::new(-1.0, -1.0, 1.0);
    let linear = Mat3::from_diagonal(flip * scale) * Mat3::from_euler(EulerRot::ZYX, turn.y, turn.x, turn.z);
    let to_world = Affine3A::from_mat3_translation(linear, Vec3::new(HALF_MAP, HALF_MAP, 0.0) + position * flip);
    Ok(Placement { file: read_file_name(cursor)?, id: id.into(), is_prop: flags & 1 != 0, to_world })
}

/// A `.vmtree`: the models that belong to the whole map rather than to a tile.
pub fn parse_index(file: &[u8]) -> Result<Vec<Placement>, FormatError> {
    let (mut cursor, version) = read_version(file, "collision index")?;
    let [is_tiled] = cursor.array()?;
    skip_tree(&mut cursor, "NODE")?;
    cursor.tag("GOBJ")?;
    let mut placements = Vec::new();
    while !cursor.is_at_end() || (is_tiled == 0 && placements.is_empty()) {
        placements.push(read_placement(&mut cursor)?);
        cursor.take(if version == "7.0" { 4 } else { 0 })?;
    }
    Ok(placements)
}

/// A `.vmtile`.
pub fn parse_tile(file: &[u8]) -> Result<Vec<Placement>, FormatError> {
    let (mut cursor, _) = read_version(file, "collision tile")?;
    (0..cursor.u32()?).map(|_| read_placement(&mut cursor).and_then(|it| cursor.u32().map(|_slot| it))).collect()
}

/// `GameObjectModels.dtree`: the model file for each display id.
pub fn parse_object_list(file: &[u8]) -> Result<BTreeMap<u32, String>, FormatError> {
    let (is_new, part) = (file.starts_with(MAGIC.as_bytes()), "list of object models");
    let mut cursor = if is_new { read_version(file, part)?.0 } else { Cursor::new(file, 0, part) };
    let mut files = BTreeMap::new();
    while !cursor.is_at_end() {
        let (display, _is_building) = (cursor.u32()?, cursor.take(is_new.into())?);
        let (name, min, max) = (read_file_name(&mut cursor)?, cursor.vec3()?, cursor.vec3()?);
        if !(min + max).is_nan() && (min, max) != (Vec3::ZERO, Vec3::ZERO) {
            files.insert(display, name);
        }
    }
    Ok(files)
}

/// A `.vmo`.
pub fn parse_model(file: &[u8]) -> Result<Model, FormatError> {
    let (mut cursor, _) = read_version(file, "model")?;
    cursor.tag("WMOD")?;
    let _size_and_building_id = cursor.take(8)?;
    let (mut triangles, mut rooms) = (Vec::new(), Vec::new());
    if !cursor.is_at_end() {
        cursor.tag("GMOD")?;
        for _ in 0..cursor.u32()? {
            rooms.push(read_room(&mut cursor, &mut triangles)?);
        }
        skip_tree(&mut cursor, "GBIH")?;
    }
    let mut mesh = Mesh::new(&triangles);
    // Liquid may stand higher than any triangle.
    let in_use = rooms.iter().filter(|room| !room.triangles.is_empty() && room.bounds.size().is_finite());
    mesh.bounds = in_use.fold(mesh.bounds, |all, room| all.union(room.bounds));
    Ok(Model { mesh, rooms })
}

fn read_room(cursor: &mut Cursor, triangles: &mut Vec<[Vec3; 3]>) -> Result<Room, FormatError> {
    let bounds = Bounds { min: cursor.vec3()?.into(), max: cursor.vec3()?.into() };
    let (flags, id, first) = (cursor.u32()?, cursor.u32()?, triangles.len() as u32);
    let mut room = Room { bounds, id, is_outdoors: flags & 8 != 0, triangles: first..first, liquid: None };
    cursor.tag("VERT")?;
    let vertices = cursor.u32().and_then(|_size| cursor.counted(vec3))?;
    if vertices.is_empty() {
        return Ok(room);
    }
    cursor.tag("TRIM")?;
    let corners = |bytes: [u8; 12]| [0, 1, 2].map(|index| u32::from_le_bytes(bytes.as_chunks().0[index]));
    triangles.extend(gather_triangles(&vertices, &cursor.u32().and_then(|_size| cursor.counted(corners))?)?);
    room.triangles.end = triangles.len() as u32;
    skip_tree(cursor, "MBIH")?;
    cursor.tag("LIQU")?;
    if cursor.u32()? != 0 {
        room.liquid = Some(read_liquid(cursor)?);
    }
    Ok(room)
}

fn read_liquid(cursor: &mut Cursor) -> Result<RoomLiquid, FormatError> {
    let [columns, rows] = [cursor.u32()? as usize, cursor.u32()? as usize];
    let (corner, type_id, cells) = (cursor.vec3()?.truncate(), cursor.u32()?, columns.saturating_mul(rows));
    let levels =
        cursor.many(if cells == 0 { 1 } else { (columns + 1).saturating_mul(rows + 1) }, f32::from_le_bytes)?;
    Ok(RoomLiquid { type_id, corner, size: [columns, rows], levels, flags: cursor.take(cells)?.into() })
}
