//! Writes scenes and collision files, so that no test needs anyone else's art.

use glam::Vec3;
use gridrealm_spatial::Bounds;
use gridrealm_spatial::coords::HALF_MAP;
use std::fmt::Write;

pub type Triangle = [Vec3; 3];

pub fn block(min: [f32; 3], max: [f32; 3]) -> Vec<Triangle> {
    Bounds::of([Vec3::from(min), Vec3::from(max)]).triangles()
}

/// From the server's coordinates to those of a scene whose y is up.
pub fn y_up(point: Vec3) -> Vec3 {
    Vec3::new(point.x, point.z, -point.y)
}

/// Named objects, given in the server's coordinates.
pub fn obj(objects: &[(&str, Vec<Triangle>)]) -> String {
    let (mut text, mut count) = (String::new(), 0);
    for (name, triangles) in objects {
        let _ = writeln!(text, "o {name}");
        for corners in triangles {
            corners.map(y_up).iter().for_each(|it| _ = writeln!(text, "v {} {} {}", it.x, it.y, it.z));
            count += 3;
            let _ = writeln!(text, "f {} {} {count}", count - 2, count - 1);
        }
    }
    text
}

fn words(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

pub fn floats(points: impl IntoIterator<Item = Vec3>) -> Vec<u8> {
    points.into_iter().flat_map(|point| point.to_array()).flat_map(f32::to_le_bytes).collect()
}

const EMPTY_TREE: [u8; 32] = [0; 32];

/// A TrinityCore model of one room, with water up to `water` all through it.
pub fn vmo(triangles: &[Triangle], water: f32) -> Vec<u8> {
    let (bounds, count) = (Bounds::of(triangles.iter().flatten().copied()), triangles.len() as u32);
    let parts: [&[u8]; _] = [
        b"VMAP_4.8WMOD",
        &words(&[8, 1]),
        b"GMOD",
        &words(&[1]),
        &floats([bounds.min.into(), bounds.max.into()]),
        &words(&[0, 77]),
        b"VERT",
        &words(&[4 + 36 * count, 3 * count]),
        &floats(triangles.iter().flatten().copied()),
        b"TRIM",
        &words(&[4 + 12 * count, count]),
        &words(&(0..3 * count).collect::<Vec<_>>()),
        b"MBIH",
        &EMPTY_TREE,
        b"LIQU",
        &words(&[28, 0, 0, 0, 0, 0, 13, water.to_bits()]),
        b"GBIH",
        &EMPTY_TREE,
    ];
    parts.concat()
}

/// A collision tile with one model, whose axes are the world's.
pub fn vmtile(name: &str, at: Vec3) -> Vec<u8> {
    let place = floats([Vec3::new(HALF_MAP - at.x, HALF_MAP - at.y, at.z), Vec3::Y * 180.0]);
    let parts: [&[u8]; _] = [
        b"VMAP_4.8",
        &words(&[1, 0]),
        &[0; 2],
        &words(&[1]),
        &place,
        &words(&[1f32.to_bits(), name.len() as u32]),
        name.as_bytes(),
        &[0; 4],
    ];
    parts.concat()
}

/// A navmesh tile of one square polygon, whose edges are all open.
pub fn mmtile(corners: [Vec3; 4]) -> Vec<u8> {
    let polygon =
        [0u16, 0, 0, 1, 2, 3, 0, 0, 0x8000, 0x8000, 0x8000, 0x8000, 0, 0, 1, 11 << 8 | 4].map(u16::to_le_bytes);
    let parts: [&[u8]; _] = [
        b"VAND",
        &words(&[7, 0, 0, 0, 0, 1, 4, 0, 1, 0, 2, 0, 0, 1]),
        &floats([Vec3::splat(1.6); 3]),
        &[0; 4],
        &floats(corners.map(|it| Vec3::new(it.y, it.z, it.x))),
        polygon.as_flattened(),
        &words(&[0, 0, 2 << 8]),
        &[0, 1, 2, 0, 0, 2, 3, 0],
    ];
    [b"PAMM".to_vec(), words(&[7, 15, parts.concat().len() as u32, 0]), parts.concat()].concat()
}

/// A square image of 16 bits a sample.
pub fn png(side: u32, colour: png::ColorType, sample: impl Fn(u32) -> u16) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, side, side);
    encoder.set_color(colour);
    encoder.set_depth(png::BitDepth::Sixteen);
    let samples: Vec<_> =
        (0..side * side * colour.samples() as u32).flat_map(|index| sample(index).to_be_bytes()).collect();
    encoder.write_header().unwrap().write_image_data(&samples).unwrap();
    file
}
