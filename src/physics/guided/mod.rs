//! Many tracers about a few masses. The masses have a stepper of their own, which moves them as if they were alone.

mod on_gpu;

pub use on_gpu::GuidedTracers;
