//! A picture that is drawn on in world coordinates.

use anyhow::{Context, Result};
use glam::{Affine2, Vec2};
use gridrealm_spatial::Rect;
use tiny_skia::{ColorU8, FillRule, Paint, Path, PathBuilder, Pixmap, Stroke, Transform};

/// Red, green, blue and opacity.
pub type Colour = [u8; 4];

pub struct Canvas {
    pixels: Pixmap,
    to_pixels: Affine2,
    pub yards_per_pixel: f32,
}

fn paint([red, green, blue, opacity]: Colour) -> Paint<'static> {
    let mut paint = Paint::default();
    paint.set_color_rgba8(red, green, blue, opacity);
    paint
}

impl Canvas {
    /// x grows to the right. y grows upward as in a 3D editor, or downward as in a 2D one.
    pub fn new(area: Rect, longer_side: u32, is_y_up: bool) -> Result<Self> {
        let scale = longer_side as f32 / (area.max - area.min).max_element();
        let size = ((area.max - area.min) * scale).round().max(Vec2::ONE);
        let stretch = Vec2::new(scale, if is_y_up { -scale } else { scale });
        let to_pixels = Affine2::from_scale_angle_translation(stretch, 0.0, size / 2.0 - area.centre() * stretch);
        let pixels = Pixmap::new(size.x as u32, size.y as u32).context("the picture is too large")?;
        Ok(Self { pixels, to_pixels, yards_per_pixel: scale.recip() })
    }

    pub fn shade(&mut self, colour_at: impl Fn(Vec2) -> Colour) {
        let (to_world, width) = (self.to_pixels.inverse(), self.pixels.width());
        for (index, pixel) in (0..).zip(self.pixels.pixels_mut()) {
            let [red, green, blue, _] =
                colour_at(to_world.transform_point2(Vec2::new((index % width) as f32, (index / width) as f32) + 0.5));
            *pixel = ColorU8::from_rgba(red, green, blue, 255).premultiply();
        }
    }

    fn path(&self, points: impl Iterator<Item = Vec2>) -> Option<Path> {
        let mut path = PathBuilder::new();
        for point in points.map(|point| self.to_pixels.transform_point2(point)) {
            if path.is_empty() { path.move_to(point.x, point.y) } else { path.line_to(point.x, point.y) }
        }
        path.finish()
    }

    /// `width` is in pixels.
    pub fn line(&mut self, points: impl Iterator<Item = Vec2>, width: f32, colour: Colour) {
        if let Some(path) = self.path(points) {
            self.pixels.stroke_path(
                &path,
                &paint(colour),
                &Stroke { width, ..Stroke::default() },
                Transform::identity(),
                None,
            );
        }
    }

    pub fn fill(&mut self, outline: impl Iterator<Item = Vec2>, colour: Colour) {
        if let Some(path) = self.path(outline) {
            self.pixels.fill_path(&path, &paint(colour), FillRule::EvenOdd, Transform::identity(), None);
        }
    }

    pub fn dot(&mut self, spot: Vec2, colour: Colour) {
        let centre = self.to_pixels.transform_point2(spot);
        for (radius, colour) in [(5.0, [0, 0, 0, 255]), (4.0, colour)] {
            if let Some(disc) = PathBuilder::from_circle(centre.x, centre.y, radius) {
                self.pixels.fill_path(&disc, &paint(colour), FillRule::Winding, Transform::identity(), None);
            }
        }
    }

    pub fn save(&self, file: &std::path::Path) -> Result<()> {
        self.pixels.save_png(file).with_context(|| file.display().to_string())
    }
}
