//! What the host and the renderer's shaders share.

use super::Colouring;
use crate::gpu::{Block, Gpu, constants, resources, shared_struct};
use crate::model::{Result, Skin};

constants! {
    pub fn wgsl;
    /// In place of a slot or a row.
    NONE = u32::MAX;
    /// Spreads consecutive ids evenly: 2^32 over the golden ratio.
    ID_MULTIPLIER = 0x9e37_79b9;
    /// The ranks of the bodies that a frame locates. The occluders are the spheres that hide and shade the crowd.
    FOLLOWED = 0;
    SUN = 1;
    LENS = 2;
    FIRST_OCCLUDER = 3;
    OCCLUDERS = 4;
    FIRST_TRAIL = FIRST_OCCLUDER + OCCLUDERS;
    BY_GROUP = Colouring::Group as u32;
    BY_SPEED = Colouring::Speed as u32;
    BY_MASS = Colouring::Mass as u32;
    STAR = Skin::Star as u32;
    ROCKY = Skin::Rocky as u32;
    BANDED = Skin::Banded as u32;
    ICY = Skin::Icy as u32;
    BLACK_HOLE = Skin::BlackHole as u32;
    OCEAN = Skin::Ocean as u32;
    PLAIN = Skin::Plain as u32;
    RINGED = Skin::Ringed as u32;
    SKINS = Skin::ALL.len() as u32;
}

shared_struct! {
    /// Lengths and times are in code units.
    pub struct Frame {
        right: [f32; 4],
        up: [f32; 4],
        back: [f32; 4],
        target_high: [f32; 4],
        target_low: [f32; 4],
        /// The first ids and the rows of the runs of looks, if there are no more than four.
        run_ids: [u32; 4],
        run_rows: [u32; 4],
        /// The origin and the unit of length of the trails' samples.
        trail_origin: [f32; 3],
        trail_length: f32,
        size: [f32; 2],
        /// The pixel that the camera looks at.
        middle: [f32; 2],
        /// Bodies are carried on to this time from their last step.
        time: [f32; 2],
        /// Base-2 logarithms of the values at the two ends of the colour ramp.
        range: [f32; 2],
        /// Pixels spanned by a unit of length at a unit of depth.
        focal: f32,
        inverse_distance: f32,
        /// Pixels in one point of a line's width or a dot's size.
        point: f32,
        /// The fixed-point value of a typical body's light.
        light_unit: f32,
        /// The share of a lone body's light that stays a point.
        sparkle: f32,
        /// How far the exposure moves towards this frame's.
        adapt: f32,
        brightness: f32,
        /// The stretch turns from linear to logarithmic at this share of the metered brightness.
        knee: f32,
        /// The time since the looks were settled, in the user's units.
        age: f32,
        /// 1 if discs get their dust and young stars.
        shades_discs: f32,
        slots: u32,
        look_runs: u32,
        sphere_room: u32,
        has_occluders: u32,
        /// Where the shading of discs begins among the pyramid's levels.
        shading_start: u32,
        unused: u32,
        spare: [u32; 2],
        colouring: u32,
        dark_matter: u32,
        obstacles: u32,
        planar: u32,
        trail_rows: u32,
        trail_samples: u32,
        trail_pieces: u32,
        trail_newest: u32,
        trail_follow: u32,
        /// The time from the newest sample to now, in intervals.
        trail_age: f32,
        /// Where in the ring the newest sample is.
        trail_newest_index: u32,
        /// The trails' unit of speed.
        trail_speed: f32,
        trail_interval: f32,
        trail_alpha: f32,
    }

    pub struct Aim {
        /// Centres in view space, and radii.
        occluders: [[f32; 4]; OCCLUDERS as usize],
        /// The same for the black hole that bends light. Its radius is zero if there is none in front of the eye.
        lens: [f32; 4],
        /// What the camera looks at.
        high: [f32; 3],
        occluder_count: u32,
        low: [f32; 3],
        unused: u32,
        /// In view space: a position if `sun_is_body` is 1, and a direction if it is 0.
        sun: [f32; 3],
        sun_is_body: f32,
    }

    pub struct ListedSphere {
        /// In view space.
        centre: [f32; 3],
        /// Its radius.
        pixels: f32,
        colour: [f32; 3],
        /// The skin, plus `SKINS` times the seed, with a bit for a fragment and then the glow in the top byte.
        skin_and_seed: u32,
    }

    pub struct Exposure { log_level: f32, is_set: u32 }

    /// The arguments of an indirect draw.
    pub struct Draw { vertices: u32, instances: u32, first_vertex: u32, first_instance: u32 }
}

resources! {
    pub struct CameraBlocks {
        frame: Block<Frame>,
        aim: Block<Aim>,
    }
}

impl CameraBlocks {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self { frame: Block::new(gpu)?, aim: Block::new(gpu)? })
    }
}
