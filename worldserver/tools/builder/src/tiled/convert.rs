//! What a Tiled map means to the server: its `Collision` layer as tiles, or its objects as vector layers.

use super::objects::round_outline;
use super::{Geometry, Map, Object, TileLayer};
use crate::Options;
use anyhow::{Context, Result, bail, ensure};
use glam::Vec2;
use gridrealm_spatial::Rect;
use gridrealm_spatial::built::{Layout, Manifest};
use gridrealm_spatial::regions::{Region, RegionKind};
use gridrealm_spatial::tiles::TileKind;
use gridrealm_spatial::vectors::{Flight, FloorPlan, Form, STOREY, Shape};
use std::collections::BTreeSet;

const EVERY_HEIGHT: (f32, f32) = (f32::MIN, f32::MAX);

impl Object {
    fn describe(&self) -> String {
        format!("object {} {:?}", self.id, self.name)
    }

    fn outline(&self, place: impl Fn(Vec2) -> Vec2) -> Result<Vec<Vec2>> {
        Ok(match &self.geometry {
            Geometry::Rectangle(corners) => corners.map(place).into(),
            Geometry::Polygon(corners) => corners.iter().copied().map(place).collect(),
            &Geometry::Circle(centre, radius) => round_outline(centre, Vec2::splat(radius)).map(place).collect(),
            _ => bail!(
                "{} is of class {}, so it must be a rectangle, an ellipse or a polygon",
                self.describe(),
                self.class
            ),
        })
    }

    fn region(&self, place: impl Fn(Vec2) -> Vec2, (bottom, top): (f32, f32)) -> Result<Option<Region>> {
        let kind = match self.class.as_str() {
            "area" => RegionKind::Area(self.name.clone()),
            "zone" => RegionKind::Zone(self.name.clone()),
            _ => return Ok(None),
        };
        ensure!(!self.name.is_empty(), "object {} is of class {}, so it needs a name", self.id, self.class);
        Ok(Some(Region { kind, outlines: vec![self.outline(place)?], bottom, top }))
    }

    fn add_to(&self, plan: &mut FloorPlan, scale: f32) -> Result<()> {
        let place = |point: Vec2| point * scale;
        let form = match (self.class.as_str(), &self.geometry) {
            (_, Geometry::Template) => {
                bail!("{} comes from a template; in Tiled, choose Detach for it", self.describe())
            }
            ("floor", _) => return self.outline(place).map(|outline| plan.outlines.push(outline)),
            ("stairs", Geometry::Rectangle(corners)) => {
                let [a, b, c, d] = corners.map(place);
                plan.stairs.push(Flight { foot: c.midpoint(d), head: a.midpoint(b), width: a.distance(b) });
                return Ok(());
            }
            ("stairs", _) => bail!("{} is of class stairs, so it must be a rectangle", self.describe()),
            (class, geometry) if !matches!(class, "" | "wall" | "low") || matches!(geometry, Geometry::None) => {
                return Ok(());
            }
            (_, &Geometry::Circle(centre, radius)) => Form::Circle(place(centre), radius * scale),
            (_, Geometry::Polyline(points)) => Form::Line(points.iter().copied().map(place).collect()),
            _ => Form::Solid(self.outline(place)?),
        };
        plan.shapes.push(Shape { form, is_low: self.class == "low" });
        Ok(())
    }
}

impl Map {
    /// In column order. `None` without a `Collision` layer.
    pub fn collision(&self) -> Result<Option<Vec<TileKind>>> {
        let mut layers = self.tile_layers.iter().filter(|layer| layer.name.trim().eq_ignore_ascii_case("collision"));
        let Some(layer) = layers.next() else { return Ok(None) };
        ensure!(layers.next().is_none(), "has more than one tile layer named Collision");
        let (gids, width) = (layer.gids()?, usize::from(self.width));
        let in_columns = (0..width).flat_map(|x| gids[x..].iter().step_by(width));
        in_columns.map(|gid| self.kind(gid & !TileLayer::FLIPS)).collect::<Result<_>>().map(Some)
    }

    fn kind(&self, gid: u32) -> Result<TileKind> {
        if gid == 0 {
            return Ok(TileKind::Walkable);
        }
        let tileset = self.tilesets.iter().filter(|it| it.first_gid <= gid).max_by_key(|it| it.first_gid);
        let tileset = tileset.with_context(|| format!("its Collision layer has tile {gid}, which is in no tileset"))?;
        Ok(match tileset.classes.get(&(gid - tileset.first_gid)).map(String::as_str) {
            Some("low") => TileKind::Gap,
            Some("wall") => TileKind::HighWall,
            // The Mana World's tileset starts with an eraser.
            _ if gid == tileset.first_gid && tileset.name == "collision" && !tileset.is_single => TileKind::Walkable,
            _ => TileKind::HighWall,
        })
    }

    /// As a list, so that a misspelt one shows.
    pub(crate) fn unknown_classes(&self) -> Option<String> {
        let classes = self.object_layers.iter().flatten().map(|object| object.class.as_str());
        let unknown: BTreeSet<_> =
            classes.filter(|it| !["", "wall", "low", "floor", "stairs", "area", "zone"].contains(it)).collect();
        (!unknown.is_empty()).then(|| Vec::from_iter(unknown).join(", "))
    }

    pub fn to_manifest(&self, options: &Options) -> Result<Manifest> {
        let Some(kinds) = (!options.vectors).then(|| self.collision()).transpose()?.flatten() else {
            return self.to_vectors(options.scale);
        };
        // A tile is centred on its whole number.
        let regions = self
            .object_layers
            .iter()
            .flatten()
            .filter_map(|it| it.region(|point| point - 0.5, EVERY_HEIGHT).transpose());
        Ok(Manifest {
            layout: Layout::Tiles { width: self.width, height: self.height, kinds },
            regions: regions.collect::<Result<_>>()?,
        })
    }

    fn to_vectors(&self, scale: f32) -> Result<Manifest> {
        let (mut plans, mut regions) = (Vec::new(), Vec::new());
        let whole_map = Rect { min: Vec2::ZERO, max: Vec2::new(self.width.into(), self.height.into()) * scale };
        for objects in &self.object_layers {
            let mut plan = FloorPlan::default();
            objects.iter().try_for_each(|object| object.add_to(&mut plan, scale))?;
            let (is_floor, z) =
                (plan.outlines.len() + plan.shapes.len() + plan.stairs.len() > 0, plans.len() as f32 * STOREY);
            let heights = if is_floor { (z - STOREY / 2.0, z + STOREY / 2.0) } else { EVERY_HEIGHT };
            for object in objects {
                regions.extend(object.region(|point| point * scale, heights)?);
            }
            if plan.outlines.is_empty() {
                plan.outlines.push(whole_map.corners().into());
            }
            plans.extend(is_floor.then_some(plan));
        }
        ensure!(
            !plans.is_empty(),
            "says nothing of where one may walk: it needs a tile layer named Collision, or shapes of class wall or of no class"
        );
        Ok(Manifest { layout: Layout::Vectors(plans), regions })
    }
}
