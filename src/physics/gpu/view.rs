//! A read-only view of bodies on the device. `shaders/physics/view.wgsl` is all that its users see of the store.

use super::blocks::Clock;
use super::columns::{Features, Source};
use super::store::Store;
use super::{CodeUnits, packing};
use crate::gpu::{Block, Gpu, Scope, resources, split};
use crate::model::{Bodies, Result, State};
use glam::DVec3;

resources! {
    struct Timing {
        clock: Block<Clock>,
    }
}

#[derive(Clone)]
pub struct BodyView {
    /// Shaders made in this scope can include the view.
    pub scope: Scope,
    pub units: CodeUnits,
    /// No slot from this one on may be read. Fewer may be in use.
    pub slots: usize,
    pub has_radii: bool,
    /// −1 in a run that goes backwards. The device then holds the opposite of each time and velocity.
    pub direction: f64,
}

impl BodyView {
    pub(super) fn new(gpu: &Gpu, store: &Store, clock: &Block<Clock>, units: CodeUnits, slots: usize) -> Self {
        let scope = Scope::new(gpu)
            .with(store)
            .with(&Timing { clock: clock.clone() })
            .declaring(&(packing::wgsl() + &super::blocks::wgsl()));
        Self { scope, units, slots, has_radii: store.features.radii, direction: 1.0 }
    }

    /// A time as the view's functions take it.
    pub fn time(&self, time: f64) -> [f32; 2] {
        split(self.units.clock(self.direction * time))
    }
}

/// Room on the device for bodies that the CPU moves.
#[derive(Clone)]
pub struct DeviceCopy {
    store: Store,
    pub view: BodyView,
}

impl DeviceCopy {
    pub fn new(gpu: &Gpu, state: &State) -> Result<Self> {
        let count = state.bodies.len();
        let store = Store::new(gpu, Features::default().with(&state.bodies), count)?;
        // With a step of zero, the view shows the bodies as they were written.
        let clock = Block::holding(gpu, Clock { bodies: count as u32, ..Clock::default() })?;
        let g = state.settings.gravitational_constant();
        let falling = state.world.uniform_gravity.length();
        let units = CodeUnits::fitting(&state.bodies, (g, falling), 0.0, state.time);
        let view =
            BodyView { direction: state.settings.direction(), ..BodyView::new(gpu, &store, &clock, units, count) };
        Ok(Self { view, store })
    }

    /// `bodies` must be those that it was made for. `accelerations` may be empty.
    pub fn write(&self, bodies: &Bodies, accelerations: &[DVec3]) -> Result<()> {
        let source = Source { bodies, accelerations, units: &self.view.units, direction: self.view.direction };
        self.store.write(self.view.scope.gpu(), 0, &source, |row| row)
    }
}
