//! Tiled's `.tmx` maps. No image is needed.

mod convert;
mod layers;
mod objects;

pub use layers::TileLayer;
pub use objects::{Geometry, Object};

use crate::{named, read_text};
use anyhow::{Context, Result, anyhow, ensure};
use glam::Vec2;
use gridrealm_spatial::coords::HALF_MAP;
use gridrealm_spatial::find_ignoring_case;
use roxmltree::{Document, Node, ParsingOptions};
use std::collections::BTreeMap;
use std::path::Path;
use std::str::FromStr;

const MAX_TILES: usize = 1 << 26;
const MAX_GROUP_DEPTH: usize = 32;

pub struct Map {
    pub width: u16,
    pub height: u16,
    /// In pixels.
    tile_size: Vec2,
    pub tilesets: Vec<Tileset>,
    pub tile_layers: Vec<TileLayer>,
    /// Lowest first, as in the file.
    pub object_layers: Vec<Vec<Object>>,
}

pub struct Tileset {
    first_gid: u32,
    name: String,
    /// By local id, in lower case.
    classes: BTreeMap<u32, String>,
    /// Whether it is known to have only one tile.
    is_single: bool,
}

fn parse_xml(text: &str) -> Result<Document<'_>> {
    // Old versions of Tiled wrote a DOCTYPE.
    let options = ParsingOptions { allow_dtd: true, ..Default::default() };
    Document::parse_with_options(text.trim_start(), options)
        .map_err(|error| anyhow!("is not XML, or is cut off or damaged: {error}"))
}

fn children<'a, 'b>(node: Node<'a, 'b>, tag: &'static str) -> impl Iterator<Item = Node<'a, 'b>> {
    node.children().filter(move |child| child.has_tag_name(tag))
}

fn at_line(node: Node) -> String {
    format!("line {}: <{}>", node.document().text_pos_at(node.range().start).row, node.tag_name().name())
}

fn optional<T: FromStr>(node: Node, name: &str) -> Result<Option<T>> {
    let parse = |text: &str| text.trim().parse().map_err(|_| anyhow!("{} has a bad {name}, {text:?}", at_line(node)));
    node.attribute(name).map(parse).transpose()
}

fn required<T: FromStr>(node: Node, name: &str) -> Result<T> {
    optional(node, name)?.with_context(|| format!("{} has no {name}", at_line(node)))
}

/// Tiled 1.9 wrote `class`, and the others write `type`.
fn class_of(node: Node) -> String {
    node.attribute("type").or(node.attribute("class")).unwrap_or_default().trim().to_lowercase()
}

impl Tileset {
    fn read(node: Node, folder: &Path) -> Result<Self> {
        let first_gid = required(node, "firstgid")?;
        let describe = |node: Node| {
            let classes = children(node, "tile").map(|tile| Ok((required(tile, "id")?, class_of(tile))));
            let name = node.attribute("name").unwrap_or_default().to_lowercase();
            Ok(Self {
                first_gid,
                name,
                classes: classes.collect::<Result<_>>()?,
                is_single: optional(node, "tilecount")? == Some(1),
            })
        };
        let Some(source) = node.attribute("source") else { return describe(node) };
        let path = find_ignoring_case(folder, source);
        let text = read_text(&path).with_context(|| format!("its tileset {source:?}"))?;
        named(&path, parse_xml(&text).and_then(|document| describe(document.root_element())))
    }
}

impl Map {
    pub fn load(path: &Path) -> Result<Self> {
        let folder = path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
        named(path, Self::parse(&read_text(path)?, folder))
    }

    fn parse(text: &str, folder: &Path) -> Result<Self> {
        let document = parse_xml(text)?;
        let root = document.root_element();
        ensure!(root.has_tag_name("map"), "is not a Tiled map: it starts with <{}>", root.tag_name().name());
        let orientation = root.attribute("orientation").unwrap_or("orthogonal");
        ensure!(orientation.eq_ignore_ascii_case("orthogonal"), "is {orientation}; only orthogonal maps are read");
        ensure!(optional(root, "infinite")? != Some(1), "is infinite; turn that off in Tiled's Map Properties");
        let (width, height): (u64, u64) = (required(root, "width")?, required(root, "height")?);
        ensure!(
            width.min(height) >= 1 && width.max(height) < HALF_MAP as u64 && width * height <= MAX_TILES as u64,
            "is {width} x {height} tiles; a side is 1 to {}, and there are at most {MAX_TILES} in all",
            HALF_MAP as u32 - 1
        );
        let tile_size =
            Vec2::new(required::<u16>(root, "tilewidth")?.into(), required::<u16>(root, "tileheight")?.into());
        ensure!(tile_size.min_element() > 0.0, "has tiles of no size");
        let tilesets = children(root, "tileset").map(|node| Tileset::read(node, folder)).collect::<Result<_>>()?;
        let (width, height) = (width as u16, height as u16);
        let mut map = Self { width, height, tile_size, tilesets, tile_layers: Vec::new(), object_layers: Vec::new() };
        map.read_layers(root, Vec2::ZERO, 0)?;
        Ok(map)
    }

    fn read_layers(&mut self, group: Node, offset: Vec2, depth: usize) -> Result<()> {
        ensure!(depth <= MAX_GROUP_DEPTH, "has groups nested over {MAX_GROUP_DEPTH} deep");
        for node in group.children().filter(Node::is_element) {
            let offset = offset
                + Vec2::new(optional(node, "offsetx")?.unwrap_or(0.0), optional(node, "offsety")?.unwrap_or(0.0));
            match node.tag_name().name() {
                "group" => self.read_layers(node, offset, depth + 1)?,
                "layer" => {
                    self.tile_layers.push(TileLayer::read(node, usize::from(self.width) * usize::from(self.height))?)
                }
                "objectgroup" => {
                    let objects = children(node, "object").map(|object| Object::read(object, offset, self.tile_size));
                    self.object_layers.push(objects.collect::<Result<_>>()?);
                }
                _ => {}
            }
        }
        Ok(())
    }
}
