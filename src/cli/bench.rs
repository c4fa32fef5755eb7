//! `holmberg bench`

use super::input::{Physics, check_distinct};
use super::progress::Spinner;
use super::{notice, print};
use crate::benchmark::{self, Plan, Report};
use crate::gpu::{Gpu, adapter_names};
use crate::io;
use crate::model::{Backend, Error, Result};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Bench {
    /// Time this scene, table or snapshot instead of the standard systems
    input: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Draw bodies a second against N, as an .svg file
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,
    /// Set the results beside those that --json gave earlier
    #[arg(long, value_name = "OLD.json")]
    compare: Option<PathBuf>,
    /// Time a variant of the kernels, such as targets=8,unroll=4, or "all" for every standard one
    #[arg(long, value_name = "CHANGES")]
    tune: Vec<String>,
    /// Also report each kernel's time, threads, busy lanes, longest chain, bytes and workgroup memory
    #[arg(long)]
    kernels: bool,
    /// Time only the steps of a merger of galaxies: with its own softening, and each kind of substep
    #[arg(long, conflicts_with_all = ["input", "tune", "kernels", "plot"])]
    substeps: bool,
    /// Time only a whole job: generating a galaxy, writing and reading it, one step, and saving that
    #[arg(long, conflicts_with_all = ["input", "tune", "kernels", "plot", "substeps"])]
    job: bool,
    /// Write the WGSL of the kernels that were timed into this folder
    #[arg(long, value_name = "DIR")]
    shaders: Option<PathBuf>,
    /// List the adapters, the one used by default first
    #[arg(long, exclusive = true)]
    list_adapters: bool,
    #[command(flatten)]
    physics: Physics,
}

fn read_report(path: &Path) -> Result<Report> {
    let text = io::read_text(path)?;
    let refuse = |cause: &dyn std::fmt::Display| {
        Error::input(path.display(), format!("it is not the output of bench --json: {cause}"))
    };
    let report: Report = serde_json::from_str(&text).map_err(|cause| refuse(&cause))?;
    if report.results.is_empty() { Err(refuse(&"it has no results")) } else { Ok(report) }
}

impl Bench {
    pub fn execute(self) -> Result<()> {
        if self.list_adapters {
            return print(adapter_names()?.join("\n"));
        }
        self.check()?;
        let old = self.compare.as_deref().map(read_report).transpose()?;
        let plan = Plan {
            gravity: self.physics.gravity,
            bodies: self.physics.bodies,
            system: self.input.as_deref().map(|input| self.physics.load(input)).transpose()?,
            variants: self.tune.clone(),
            kernels: self.kernels,
            substeps: self.substeps,
            job: self.job,
            adjust: Some(&|state| self.physics.apply(state)),
        };
        let device = super::tune::tuned(&Gpu::open(self.physics.adapter.as_deref())?);
        let spinner = Spinner::new(String::new());
        let report = benchmark::run(&device, &plan, &mut |_, what| {
            spinner.show(format!("Timing {what}"));
            Ok(())
        })?;
        drop(spinner);
        if let Some(folder) = &self.shaders {
            std::fs::create_dir_all(folder).map_err(Error::file(folder))?;
            for (number, (name, source)) in device.gpu.compiled_shaders().into_iter().enumerate() {
                let path = folder.join(format!("{number:03}-{}.wgsl", name.replace('/', "-")));
                io::replace_file(&path, |file| file.write_all(source.as_bytes()))?;
            }
        }

        print(if self.json { format!("{:#}", serde_json::json!(report)) } else { report.to_string() })?;
        match old.as_ref().map(|old| benchmark::comparison(&report, old)) {
            Some(comparison) if self.json => notice(comparison),
            Some(comparison) => print(format!("\n{comparison}"))?,
            None => {}
        }
        if let Some(path) = &self.plot {
            let svg = benchmark::plot(&[&report].into_iter().chain(&old).collect::<Vec<_>>())?;
            io::replace_file(path, |file| file.write_all(svg.as_bytes()))?;
        }
        match report.has_wrong_results() {
            true => Err(Error::Device("it gave wrong forces; holmberg verify says which kernels fail".to_owned())),
            false => Ok(()),
        }
    }

    fn check(&self) -> Result<()> {
        if self.physics.backend == Backend::Cpu {
            return Err(Error::input("--backend", "bench times adapters; time the CPU with run"));
        }
        let Some(plot) = &self.plot else { return Ok(()) };
        if !io::has_extension(plot, "svg") {
            return Err(Error::input(plot.display(), "the plot's name must end in .svg"));
        }
        self.input.iter().chain(&self.compare).try_for_each(|input| check_distinct(input, plot))?;
        io::check_writable(plot)
    }
}
