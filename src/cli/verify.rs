//! `holmberg verify`

use super::input::count;
use super::print;
use crate::gpu::Gpu;
use crate::model::{Error, Result};
use crate::verify::{Check, Verifier};

#[derive(clap::Args)]
pub struct Verify {
    /// Use the adapter whose name contains this
    #[arg(long, value_name = "NAME")]
    adapter: Option<String>,
    /// The size of the systems that the tree is checked on [default: 30000 in software, else 500000]
    #[arg(long, value_name = "N", value_parser = count)]
    bodies: Option<u64>,
}

impl Verify {
    pub fn execute(self) -> Result<()> {
        let gpu = Gpu::open(self.adapter.as_deref())?;
        print(gpu.name())?;
        let (mut checks, mut failures) = (0, 0);
        let report = &mut |check: Check| {
            checks += 1;
            failures += u32::from(!check.passed());
            print(check).ok();
        };
        let bodies = self.bodies.unwrap_or(if gpu.is_software() { 30_000 } else { 500_000 }) as usize;
        Verifier { device: super::tune::tuned(&gpu), bodies, report }.all()?;
        match failures {
            0 => print(format!("all {checks} checks passed")),
            _ => Err(Error::Device(format!("{failures} of {checks} checks found wrong results"))),
        }
    }
}
