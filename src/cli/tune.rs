//! `holmberg tune`

use super::input::number;
use super::progress::Spinner;
use super::{notice, print};
use crate::gpu::Gpu;
use crate::model::{Result, check};
use crate::physics::gpu::DeviceContext;
use crate::simulation::TuningFile;
use std::time::Duration;

#[derive(clap::Args)]
pub struct Tune {
    /// Use the adapter whose name contains this
    #[arg(long, value_name = "NAME")]
    adapter: Option<String>,
    /// About how long to search
    #[arg(long, value_name = "M", default_value_t = 2.0, value_parser = number(check::positive))]
    minutes: f64,
}

/// The device with its stored tuning. It says so if that cannot be used.
pub fn tuned(gpu: &Gpu) -> DeviceContext {
    let device = TuningFile::of(gpu).device();
    device.notice.iter().for_each(notice);
    device
}

impl Tune {
    pub fn execute(self) -> Result<()> {
        let gpu = Gpu::open(self.adapter.as_deref())?;
        let spinner = Spinner::new(String::new());
        let budget = Duration::from_secs_f64(60.0 * self.minutes.min(1e6));
        let (tuning, findings) = crate::benchmark::tune(&DeviceContext::new(&gpu), budget, &mut |_, what| {
            spinner.show(format!("Timing {what}"));
            Ok(())
        })?;
        drop(spinner);
        let file = TuningFile::of(&gpu);
        print(findings).and(file.write(tuning))?;
        print(format!("Later runs use {}. Delete it to go back to the defaults.", file.path.display()))
    }
}
