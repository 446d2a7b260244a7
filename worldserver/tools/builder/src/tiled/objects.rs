//! The objects of an object layer, in tiles from the map's top left corner.

use super::{at_line, children, class_of, optional};
use anyhow::{Context, Result, ensure};
use glam::Vec2;
use gridrealm_spatial::Rect;
use roxmltree::Node;
use std::collections::BTreeMap;
use std::f32::consts::TAU;

/// An ellipse that is no circle becomes a polygon of this many sides.
pub(super) const ELLIPSE_SIDES: u32 = 24;

pub struct Object {
    pub id: u32,
    pub name: String,
    /// In lower case.
    pub class: String,
    pub properties: BTreeMap<String, String>,
    pub geometry: Geometry,
}

pub enum Geometry {
    /// From its top left corner, clockwise on the screen.
    Rectangle([Vec2; 4]),
    Circle(Vec2, f32),
    Polygon(Vec<Vec2>),
    Polyline(Vec<Vec2>),
    /// A point, a text or a picture.
    None,
    /// Its shape and class may be in a file that is not read.
    Template,
}

pub(super) fn round_outline(centre: Vec2, radii: Vec2) -> impl Iterator<Item = Vec2> {
    (0..ELLIPSE_SIDES).map(move |index| centre + Vec2::from_angle(TAU * index as f32 / ELLIPSE_SIDES as f32) * radii)
}

fn points(node: Node) -> Result<Vec<Vec2>> {
    let point = |pair: &str| pair.split_once(',').and_then(|(x, y)| Some(Vec2::new(x.parse().ok()?, y.parse().ok()?)));
    let points = node.attribute("points").unwrap_or_default().split_whitespace().map(point).collect::<Option<Vec<_>>>();
    points
        .filter(|it| it.len() >= 2 && it.iter().all(|it| it.is_finite()))
        .with_context(|| format!("{} has bad points", at_line(node)))
}

impl Object {
    pub(super) fn read(node: Node, offset: Vec2, tile_size: Vec2) -> Result<Self> {
        let number = |name| optional::<f32>(node, name).map(Option::unwrap_or_default);
        let (origin, size) =
            (offset + Vec2::new(number("x")?, number("y")?), Vec2::new(number("width")?, number("height")?));
        let turn = Vec2::from_angle(number("rotation")?.to_radians());
        ensure!(
            (origin + size + turn).is_finite(),
            "{} has a position, size or rotation that is not a number",
            at_line(node)
        );
        let place = |point: Vec2| (origin + turn.rotate(point)) / tile_size;
        let shape = node.children().find(|child| child.is_element() && !child.has_tag_name("properties"));
        let geometry = match shape.map(|shape| (shape, shape.tag_name().name())) {
            _ if node.has_attribute("template") => Geometry::Template,
            Some((shape, "polygon")) => Geometry::Polygon(points(shape)?.into_iter().map(place).collect()),
            Some((shape, "polyline")) => Geometry::Polyline(points(shape)?.into_iter().map(place).collect()),
            _ if node.has_attribute("gid") || size == Vec2::ZERO => Geometry::None,
            Some((_, "ellipse")) if size.x == size.y && tile_size.x == tile_size.y => {
                Geometry::Circle(place(size / 2.0), size.x / 2.0 / tile_size.x)
            }
            Some((_, "ellipse")) => Geometry::Polygon(round_outline(size / 2.0, size / 2.0).map(place).collect()),
            Some((_, "point" | "text")) => Geometry::None,
            _ => Geometry::Rectangle(Rect { min: Vec2::ZERO, max: size }.corners().map(place)),
        };
        let text = |node: Node, name| node.attribute(name).unwrap_or_default().trim().to_owned();
        let properties = children(node, "properties").flat_map(|it| children(it, "property"));
        let properties = properties.map(|it| (text(it, "name"), text(it, "value"))).collect();
        Ok(Self {
            id: optional(node, "id")?.unwrap_or(0),
            name: text(node, "name"),
            class: class_of(node),
            properties,
            geometry,
        })
    }
}
