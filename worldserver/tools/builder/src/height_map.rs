//! A grey PNG as terrain, centred on the origin, with +x to the right and +y at the top.

use crate::{Options, named};
use anyhow::{Result, ensure};
use glam::{UVec2, Vec2};
use gridrealm_spatial::coords::HALF_MAP;
use gridrealm_spatial::{Rect, read_file};
use png::{BitDepth, ColorType, Transformations};
use std::path::Path;

const MAX_SIDE: u32 = 16_385;
/// The most that deflate can shrink anything.
const MAX_COMPRESSION: usize = 1032;

pub struct HeightMap {
    size: UVec2,
    pixels: Vec<u16>,
    pixel_size: f32,
    heights: (f32, f32),
    pub area: Rect,
}

impl HeightMap {
    pub fn load(path: &Path, options: &Options) -> Result<Self> {
        named(path, Self::parse(&read_file(path)?, options))
    }

    fn parse(file: &[u8], &Options { pixel_size, heights, .. }: &Options) -> Result<Self> {
        let unreadable = |error| anyhow::anyhow!("is not a PNG file, or is cut off or damaged: {error}");
        let mut decoder = png::Decoder::new(std::io::Cursor::new(file));
        decoder.set_transformations(Transformations::IDENTITY);
        let mut reader = decoder.read_info().map_err(unreadable)?;
        let (size, (colour, depth)) = (UVec2::from(reader.info().size()), reader.output_color_type());
        ensure!(
            colour != ColorType::Indexed && matches!(depth, BitDepth::Eight | BitDepth::Sixteen),
            "has a palette or under 8 bits; save it as 16-bit grey"
        );
        ensure!(
            size.min_element() >= 2 && size.max_element() <= MAX_SIDE,
            "is {} x {} pixels; a side is 2 to {MAX_SIDE}",
            size.x,
            size.y
        );
        let length = reader.output_buffer_size().unwrap_or(usize::MAX);
        ensure!(
            length <= file.len() * MAX_COMPRESSION,
            "is cut off: it is too short for {} x {} pixels",
            size.x,
            size.y
        );
        let half = (size - 1).as_vec2() * pixel_size / 2.0;
        ensure!(
            half.max_element() <= HALF_MAP,
            "would be {} yards wide, and a map is {:.0}; lower --pixel-size",
            2.0 * half.max_element(),
            2.0 * HALF_MAP
        );

        let mut bytes = vec![0; length];
        reader.next_frame(&mut bytes).map_err(unreadable)?;
        let width = if depth == BitDepth::Sixteen { 2 } else { 1 };
        let pixels = bytes.chunks_exact(width * colour.samples());
        let is_grey = |pixel: &[u8]| colour.samples() < 3 || pixel[..2 * width] == pixel[width..3 * width];
        ensure!(pixels.clone().all(is_grey), "is in colour; save it as 16-bit grey");
        let pixels = pixels.map(|pixel| u16::from_be_bytes([pixel[0], pixel[width - 1]])).collect();
        Ok(Self { size, pixels, pixel_size, heights, area: Rect { min: -half, max: half } })
    }

    pub fn describe(&self) -> ([u32; 2], [u16; 2]) {
        (self.size.into(), self.pixels.iter().fold([u16::MAX, 0], |[least, most], &it| [least.min(it), most.max(it)]))
    }

    pub fn covers(&self, spot: Vec2) -> bool {
        self.area.overlaps(Rect::around(spot, 0.0))
    }

    /// Beyond its edge, that of the edge.
    pub fn height(&self, spot: Vec2) -> f32 {
        let at = (Vec2::new(spot.x - self.area.min.x, self.area.max.y - spot.y) / self.pixel_size).max(Vec2::ZERO);
        let first = at.as_uvec2().min(self.size - 2);
        let share = (at - first.as_vec2()).min(Vec2::ONE);
        let pixel = |right, down| f32::from(self.pixels[((first.y + down) * self.size.x + first.x + right) as usize]);
        let row = |down| pixel(0, down) + (pixel(1, down) - pixel(0, down)) * share.x;
        self.heights.0
            + (self.heights.1 - self.heights.0) * (row(0) + (row(1) - row(0)) * share.y) / f32::from(u16::MAX)
    }
}
