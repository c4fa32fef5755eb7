//! What the host tells the renderer's shaders.

use super::shot::RAMP;
use crate::gpu::shared_block;
use minijinja::{Value, context};

/// In place of a slot or a row.
pub const NONE: u32 = u32::MAX;

shared_block! {
    /// Lengths and times are in the device's frame.
    pub struct Frame {
        right: [f32; 4],
        up: [f32; 4],
        back: [f32; 4],
        target_high: [f32; 4],
        target_low: [f32; 4],
        /// Slots of the spheres that hide and shade the crowd.
        occluders: [u32; 4],
        /// Takes a place in the trails' frame to this one: an offset, and a scale in `w`.
        from_trails: [f32; 4],
        size: [f32; 2],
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
        /// 1 if bodies are drawn ahead of their last step.
        lead: f32,
        bodies: u32,
        last_radius: u32,
        sphere_room: u32,
        follow: u32,
        sun: u32,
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
        trail_newest_place: u32,
        /// The trails' unit of speed.
        trail_speed: f32,
        trail_interval: f32,
        trail_alpha: f32,
    }
}

pub fn context() -> Value {
    context! { frame_block => Frame::wgsl(), ramp => RAMP.map(|colour| colour.linear()) }
}
