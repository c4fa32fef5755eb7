//! The small structs that device and device share: the twins of `shaders/physics/blocks.wgsl`.

use bytemuck::{Pod, Zeroable};

#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Params {
    pub bodies: u32,
    pub zero: u32,
    pub g: f32,
    pub softening: f32,
    pub softening_squared: f32,
    pub narrow_reach: f32,
    pub longest_step: f32,
    pub accuracy: f32,
    pub tolerance: f32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Goal {
    pub time: [f32; 2],
    pub steps: u32,
    pub preview: f32,
}

#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Clock {
    pub time: [f32; 2],
    pub dt: f32,
    pub span: f32,
    pub steps: u32,
    pub accepted: u32,
    pub vetted: u32,
    pub tolerance: f32,
    pub probed: u32,
    pub over_median: u32,
    pub over_tail: u32,
    pub ghosts: u32,
    pub events: u32,
    pub padding: u32,
}

#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Signals {
    pub halt: u32,
    pub not_finite_slot: u32,
    pub allowed: u32,
    pub log_pull_sum: i32,
    pub log_pull_count: u32,
    pub near_items: u32,
    pub probed: u32,
    pub over_median: u32,
    pub over_tail: u32,
    pub levels: u32,
    pub round_wanted: u32,
    pub mergers: u32,
    pub ghosts: u32,
    pub events: u32,
}

/// Bits of [`Signals::halt`].
pub mod halt {
    pub const IDLE: u32 = 1;
    pub const NOT_FINITE: u32 = 2;
    pub const STEP_VANISHED: u32 = 4;
    pub const LOOP_CUT: u32 = 8;
    pub const KEYS_SHORT: u32 = 16;
    pub const CELLS_FULL: u32 = 32;
    pub const LISTS_FULL: u32 = 64;
    pub const ROUNDS_SHORT: u32 = 128;
    pub const MERGERS_FULL: u32 = 256;
    pub const CROWDED: u32 = 512;
    pub const HAUNTED: u32 = 1024;
}

/// What comes back after each submission.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Status {
    pub clock: Clock,
    pub signals: Signals,
}

impl Status {
    pub fn faults(&self) -> u32 {
        self.signals.halt & !halt::IDLE
    }
}

/// An f64 as a rounded f32 and the remainder.
pub fn split(value: f64) -> [f32; 2] {
    let high = value as f32;
    [high, (value - f64::from(high)) as f32]
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::mem::offset_of;

    macro_rules! layout {
        ($name:ident: $($field:ident)*) => {
            (stringify!($name), size_of::<$name>(), vec![$((stringify!($field).to_owned(), offset_of!($name, $field))),*])
        };
    }

    #[test]
    fn layouts_match_the_shaders() {
        let module = naga::front::wgsl::parse_str(include_str!("../../../shaders/physics/blocks.wgsl")).unwrap();
        for (name, size, fields) in [
            layout!(Params: bodies zero g softening softening_squared narrow_reach longest_step accuracy tolerance),
            layout!(Goal: time steps preview),
            layout!(Clock: time dt span steps accepted vetted tolerance probed over_median over_tail ghosts events padding),
            layout!(Signals: halt not_finite_slot allowed log_pull_sum log_pull_count near_items probed over_median over_tail levels round_wanted mergers ghosts events),
        ] {
            let (_, found) = module.types.iter().find(|(_, ty)| ty.name.as_deref() == Some(name)).unwrap();
            let naga::TypeInner::Struct { members, span } = &found.inner else {
                panic!("{name} is not a struct");
            };
            let theirs: Vec<_> = members.iter().map(|m| (m.name.clone().unwrap(), m.offset as usize)).collect();
            assert_eq!((theirs, *span as usize), (fields, size), "{name}");
        }
    }
}
