//! Named places and bodies of liquid, each an outline with a range of heights.

use crate::bounds::encloses;
use crate::terrain::LiquidKind;
use crate::{Quadtree, Rect};
use glam::{Vec2, Vec3};

#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum RegionKind {
    /// A large named place, which areas lie in.
    Zone(String),
    Area(String),
    /// Its surface is at `top`, and it reaches down to the first floor.
    Liquid(LiquidKind),
}

#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Region {
    pub kind: RegionKind,
    /// It covers what any of them encloses.
    pub outlines: Vec<Vec<Vec2>>,
    pub bottom: f32,
    pub top: f32,
}

/// Which zone and area a point is in, as numbers for `Regions::name`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Whereabouts {
    pub zone: Option<u32>,
    pub area: Option<u32>,
}

#[derive(Default)]
pub struct Regions {
    /// Smallest first, so that the innermost has the least index.
    all: Vec<Region>,
    /// A region and one of its outlines.
    named: Quadtree<(u32, u32)>,
    liquids: Quadtree<(u32, u32)>,
}

impl Regions {
    /// The outlines must be finite.
    pub fn new(mut all: Vec<Region>) -> Self {
        all.sort_by_cached_key(|region| {
            let rect = Rect::of(region.outlines.iter().flatten().copied());
            (rect.max - rect.min).element_product().to_bits()
        });
        let mut regions = Self::default();
        for (index, region) in (0..).zip(&all) {
            let is_liquid = matches!(region.kind, RegionKind::Liquid(_));
            let tree = if is_liquid { &mut regions.liquids } else { &mut regions.named };
            for (part, outline) in (0..).zip(&region.outlines).filter(|(_, outline)| !outline.is_empty()) {
                tree.insert(Rect::of(outline.iter().copied()), (index, part));
            }
        }
        Self { all, ..regions }
    }

    pub fn all(&self) -> &[Region] {
        &self.all
    }

    fn covering(&self, tree: &Quadtree<(u32, u32)>, spot: Vec2, mut visit: impl FnMut(u32, &Region)) {
        tree.overlapping(Rect::around(spot, 0.0), |(index, part)| {
            let region = &self.all[index as usize];
            if encloses(&region.outlines[part as usize], spot) {
                visit(index, region);
            }
        });
    }

    pub fn whereabouts(&self, point: Vec3) -> Whereabouts {
        let mut found = Whereabouts::default();
        self.covering(&self.named, point.truncate(), |index, region| {
            let innermost = if matches!(region.kind, RegionKind::Zone(_)) { &mut found.zone } else { &mut found.area };
            if (region.bottom..=region.top).contains(&point.z) && innermost.is_none_or(|other| index < other) {
                *innermost = Some(index);
            }
        });
        found
    }

    /// Empty for none.
    pub fn name(&self, index: Option<u32>) -> &str {
        match index.map(|index| &self.all[index as usize].kind) {
            Some(RegionKind::Zone(name) | RegionKind::Area(name)) => name,
            _ => "",
        }
    }

    /// The kind and level of each liquid over or under a spot.
    pub fn liquids_at(&self, spot: Vec2, mut visit: impl FnMut(LiquidKind, f32)) {
        self.covering(&self.liquids, spot, |_, region| {
            if let RegionKind::Liquid(kind) = region.kind {
                visit(kind, region.top);
            }
        });
    }
}
