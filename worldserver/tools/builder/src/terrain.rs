//! Cuts a level and its height map into grids, and writes each grid's files.

use crate::height_map::HeightMap;
use crate::navmesh::{self, CELLS};
use crate::output::{Output, file_name};
use crate::scene::{Level, Part, to_shape};
use crate::{Options, Progress};
use anyhow::{Context, Result};
use glam::{Affine3A, Vec2};
use gridrealm_spatial::built::{BuiltFile, GridFiles, Layout, Manifest, Placement, Solid};
use gridrealm_spatial::coords::HALF_MAP;
use gridrealm_spatial::nav::{NavData, NavTile};
use gridrealm_spatial::regions::{Region, RegionKind, Regions};
use gridrealm_spatial::terrain::{HeightSamples, LiquidKind};
use gridrealm_spatial::{Bounds, GridCoord, Rect};
use rayon::prelude::*;
use sha2::{Digest, Sha256};
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// One part in one place.
#[derive(Clone, Copy)]
struct Standing<'a> {
    part: &'a Part,
    place: &'a Affine3A,
    file: &'a String,
    area: Rect,
}

impl Standing<'_> {
    /// Its id comes from what and where it is, so a change elsewhere leaves this grid's file as it was.
    fn placement(&self) -> Placement {
        let hash = Sha256::new_with_prefix(format!("{} {:?}", self.file, self.place)).finalize();
        Placement {
            file: self.file.clone(),
            id: u64::from_le_bytes(hash.as_chunks().0[0]),
            is_prop: false,
            to_world: *self.place,
        }
    }
}

/// Gives the manifest, and a few words on the map's size.
pub fn build(
    level: &mut Level,
    heights: Option<&HeightMap>,
    options: &Options,
    output: &Output,
    progress: Progress,
) -> Result<(Manifest, String)> {
    let sea = |top| {
        let outlines = vec![Rect::around(Vec2::ZERO, HALF_MAP).corners().into()];
        Region { kind: RegionKind::Liquid(LiquidKind::Water), outlines, bottom: f32::MIN, top }
    };
    level.regions.extend(options.sea_level.map(sea));
    let (parts, regions) = (level.take_parts(), Regions::new(level.regions.clone()));
    let models =
        parts.par_iter().map(|part| output.put(&to_shape(&part.triangles), "model")).collect::<Result<Vec<_>>>()?;

    // A grid that the height map only touches has no ground.
    let under_heights = heights.into_iter().flat_map(|heights| GridCoord::covering(heights.area.grown(-0.1)));
    let mut grids: BTreeMap<_, Vec<Standing>> = under_heights.map(|grid| (grid, Vec::new())).collect();
    for (part, file) in parts.iter().zip(&models) {
        let corners = Bounds::of(part.triangles.iter().flatten().copied()).corners();
        for place in &part.places {
            let area = Bounds::of(corners.map(|corner| place.transform_point3(corner))).footprint();
            let standing = Standing { part, place, file, area };
            GridCoord::covering(area.grown(navmesh::MARGIN))
                .for_each(|grid| grids.entry(grid).or_default().push(standing));
        }
    }

    let areas: Vec<_> = grids.values().flatten().map(|standing| standing.area).collect();
    let (done, total) = (AtomicU64::new(0), (grids.len() * CELLS) as u64);
    let advance = |steps: usize| progress(done.fetch_add(steps as u64, Relaxed) + steps as u64, total);
    let (warn, warnings) = std::sync::mpsc::channel();
    let build_grid = |(&grid, standing): (&GridCoord, &Vec<Standing>)| {
        let area = grid.bounds().footprint();
        let field = heights.filter(|heights| heights.area.grown(-0.1).overlaps(area));
        let solid = Solid {
            heights: field.map(|it| HeightSamples::new(grid, |spot| it.height(spot), |spot| it.covers(spot))),
            placements: standing
                .iter()
                .filter(|it| it.area.grown(0.01).overlaps(area))
                .map(Standing::placement)
                .collect(),
        };
        let mut steps_left = CELLS;
        let nav = options.agent.map(|agent| {
            let triangles = standing.iter().flat_map(|it| it.part.placed(it.place));
            let input = navmesh::Input::gather(grid, triangles, heights, &regions, agent);
            output.keep_or_make::<NavData>(file_name(input.hash(), "nav"), || {
                steps_left = 0;
                let data = input.bake(&|| advance(1), &|warning| _ = warn.send(warning))?;
                NavTile::new(&data)?;
                Ok(data.encode())
            })
        });
        advance(steps_left);
        let nav = nav
            .transpose()
            .with_context(|| format!("the navmesh of grid {grid}, from {} to {}", area.min, area.max))?;
        Ok(GridFiles { grid, solid: output.put(&solid, "grid")?, nav })
    };
    let grids = grids.par_iter().map(build_grid).collect::<Result<Vec<_>>>()?;
    level.warnings.extend(warnings.try_iter());
    let count = |file: &String| output.read(file).map(|data: NavData| data.polygons.len());
    let polygons = grids.iter().flat_map(|files| &files.nav).map(count).sum::<Result<usize>>()?;
    if polygons == 0 && options.agent.is_some() {
        level.warnings.push(
            "the navmesh is empty: no floor faces up and is wide enough. Check --up, --scale and the normals".into(),
        );
    }
    let extent = Rect::of(areas.into_iter().chain(heights.map(|it| it.area)).flat_map(|it| [it.min, it.max]));
    let size = format!(
        ", x {:.0} to {:.0}, y {:.0} to {:.0}, navmesh polygons: {polygons}",
        extent.min.x, extent.max.x, extent.min.y, extent.max.y
    );
    Ok((Manifest { layout: Layout::Terrain { grids, models }, regions: std::mem::take(&mut level.regions) }, size))
}
