//! What a build can be told. Lengths are in yards.

use anyhow::{Result, ensure};
use glam::{Affine3A, Mat3, Vec3};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum UpAxis {
    Y,
    Z,
}

/// The body that the navmesh is for.
#[derive(Clone, Copy, Debug)]
pub struct Agent {
    pub height: f32,
    pub radius: f32,
    /// The highest step.
    pub climb: f32,
    /// The steepest slope, in degrees.
    pub slope: f32,
}

#[derive(Clone, Debug)]
pub struct Options {
    pub up: UpAxis,
    /// Yards for each unit of a scene, or each tile of vector layers.
    pub scale: f32,
    /// `None` builds no navmesh.
    pub agent: Option<Agent>,
    /// From one pixel of a height map to the next.
    pub pixel_size: f32,
    /// What its black and its white stand for.
    pub heights: (f32, f32),
    pub sea_level: Option<f32>,
    /// Makes vector layers of a Tiled map even if it has a `Collision` layer.
    pub vectors: bool,
}

impl Agent {
    pub const DEFAULT: Self = Self { height: 2.0, radius: 0.6, climb: 0.9, slope: 45.0 };
}

impl Default for Options {
    fn default() -> Self {
        let agent = Some(Agent::DEFAULT);
        Self {
            up: UpAxis::Y,
            scale: 1.0,
            agent,
            pixel_size: 4.0,
            heights: (0.0, 256.0),
            sea_level: None,
            vectors: false,
        }
    }
}

impl Options {
    /// From a scene's coordinates to the world's.
    pub fn to_world(&self) -> Affine3A {
        let turn = match self.up {
            UpAxis::Y => Mat3::from_cols(Vec3::X, Vec3::Z, Vec3::NEG_Y),
            UpAxis::Z => Mat3::IDENTITY,
        };
        Affine3A::from_mat3(turn * self.scale)
    }

    pub(crate) fn check(&self) -> Result<()> {
        let agent = self.agent.unwrap_or(Agent::DEFAULT);
        let limits = [
            ("--scale", self.scale, 1e-4, 1e4),
            ("--pixel-size", self.pixel_size, 0.01, 1000.0),
            ("--heights", self.heights.0, -5000.0, 5000.0),
            ("--heights", self.heights.1, -5000.0, 5000.0),
            ("--sea-level", self.sea_level.unwrap_or(0.0), -5000.0, 5000.0),
            ("--agent-height", agent.height, 0.6, 20.0),
            ("--agent-radius", agent.radius, 0.2, 2.0),
            ("--agent-climb", agent.climb, 0.2, agent.height),
            ("--agent-slope", agent.slope, 1.0, 80.0),
        ];
        ensure!(self.heights.0 <= self.heights.1, "--heights takes the low one first");
        for (name, value, least, most) in limits {
            ensure!((least..=most).contains(&value), "{name} is {value}, and must be from {least} to {most}");
        }
        Ok(())
    }
}
