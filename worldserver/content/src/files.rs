//! Reads map files for a running server: a bad one is reported once, and never leaves a way open.

use super::demo;
use dashmap::DashSet;
use glam::Vec3;
use gridrealm_game::{MapId, ObjectKind, ObjectTemplate};
use gridrealm_spatial::collision::Model;
use gridrealm_spatial::terrain::GridData;
use gridrealm_spatial::{Bounds, DataDir, GridCoord, MapFiles};
use std::path::Path;
use std::sync::Arc;

pub struct Folders {
    pub data: Arc<DataDir>,
    pub demo: Arc<DataDir>,
    reported: DashSet<String>,
}

/// Wide enough to fill most doorways.
fn stand_in() -> Model {
    Model::new(&Bounds::of([Vec3::new(-2.0, -2.0, 0.0), Vec3::new(2.0, 2.0, 4.0)]).triangles())
}

impl Folders {
    pub fn new(data_dir: &Path) -> Self {
        Self { data: DataDir::at(data_dir), demo: DataDir::embedded(demo::FILES), reported: DashSet::new() }
    }

    fn report(&self, fault: String) {
        if self.reported.insert(fault.clone()) {
            tracing::error!(target: "maps", "{fault}");
        }
    }

    /// `None` leaves a grid of terrain closed.
    pub fn load_solid(&self, files: &MapFiles, map: MapId, grid: GridCoord) -> Option<GridData> {
        files
            .load_solid(grid)
            .map_err(|cause| self.report(format!("map {map}, grid {grid} stays closed: {cause}")))
            .ok()
    }

    pub fn load_grid(&self, files: &MapFiles, map: MapId, grid: GridCoord) -> Option<Arc<GridData>> {
        let solid = self.load_solid(files, map, grid)?;
        // Without it paths are straight lines, which walls still stop.
        let nav = files
            .load_nav(grid)
            .map_err(|cause| self.report(format!("map {map}, grid {grid} has no navmesh: {cause}")));
        Some(Arc::new(GridData { nav: nav.ok().flatten(), ..solid }))
    }

    pub fn object_model(
        &self,
        &ObjectTemplate { entry, display, ref kind, .. }: &ObjectTemplate,
    ) -> Option<Arc<Model>> {
        let mut sources = [&self.data, &self.demo].into_iter().filter(|_| display != 0);
        match sources.find_map(|folder| folder.object_model(display).transpose()) {
            Some(Ok(model)) => Some(model),
            Some(Err(cause)) => {
                self.report(format!("objects with displayid {display} are solid blocks for now: {cause}"));
                Some(Arc::new(stand_in()))
            }
            None if matches!(kind, ObjectKind::Door { .. }) => {
                self.report(format!(
                    "the door gameobject_template {entry} stops nothing, since its displayid {display} has no model; make \
                     one with `worldtool build --display`"
                ));
                None
            }
            None => None,
        }
    }
}
