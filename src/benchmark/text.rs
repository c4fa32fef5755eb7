//! A report as tables that can be published.

use super::case::Stage;
use super::substeps::OwnSteps;
use super::{FLOPS_AN_INTERACTION, Measurement, Report};
use crate::model::{Gravity, brief, grouped};
use std::fmt::{Display, Formatter, Result};

fn of_solver(report: &Report, gravity: Gravity) -> impl Iterator<Item = &Measurement> {
    report.results.iter().filter(move |result| result.gravity == gravity)
}

fn in_ms(stages: &[Stage]) -> String {
    stages.iter().map(|stage| format!("{} {}", stage.name, brief(stage.seconds * 1e3))).collect::<Vec<_>>().join(", ")
}

/// The columns that both solvers have, with `rates` among them.
fn row(out: &mut Formatter, result: &Measurement, rates: impl Fn(f64) -> String) -> Result {
    let timing = match result.seconds_per_step {
        Some(seconds) => format!("{:>10} {:>6.0}% {}", brief(seconds * 1e3), result.spread * 100.0, rates(seconds)),
        None => format!("{:>52}", "wrong forces: no score"),
    };
    let line = format!(
        "{:>11} {timing} {:>9.1e} {:>9.1e}  {}",
        grouped(result.bodies as u64),
        result.error_median,
        result.error_p99,
        result.variant
    );
    writeln!(out, "{}", line.trim_end())
}

impl Report {
    fn direct_table(&self, out: &mut Formatter) -> Result {
        writeln!(out, "\nDirect sum, on a Plummer sphere, at {FLOPS_AN_INTERACTION} flops an interaction")?;
        writeln!(out, "     bodies  ms a step  spread interactions/s  GFLOP/s   ceiling    median  99th pct")?;
        of_solver(self, Gravity::Direct).try_for_each(|result| {
            row(out, result, |seconds| {
                let rate = (result.bodies as f64).powi(2) / seconds;
                let share = self
                    .ceilings
                    .map_or("-".to_owned(), |best| format!("{:.0}%", 100.0 * FLOPS_AN_INTERACTION * rate / best.flops));
                format!("{rate:>14.3e} {:>8} {share:>9}", brief(FLOPS_AN_INTERACTION * rate / 1e9))
            })
        })
    }

    fn tree_table(&self, out: &mut Formatter) -> Result {
        writeln!(out, "\nTree, on a galaxy")?;
        writeln!(out, "     bodies  ms a step  spread       bodies/s  pairs  cells bytes    median  99th pct")?;
        for result in of_solver(self, Gravity::Tree) {
            let work = result.work.unwrap_or_default();
            let counts = format!(
                "{:>6.0} {:>6.1} {:>5.0}",
                work.pairs_per_body, work.translations_per_body, result.bytes_per_body
            );
            row(out, result, |seconds| format!("{:>14.3e} {counts}", result.bodies as f64 / seconds))?;
        }
        let Some(last) = of_solver(self, Gravity::Tree).filter(|result| result.variant.is_empty()).last() else {
            return Ok(());
        };
        writeln!(out, "Pairs, cell translations and bytes are for each body.")?;
        writeln!(
            out,
            "At {} bodies, {} dispatches in {} submissions take in ms: {}",
            grouped(last.bodies as u64),
            last.dispatches,
            brief(last.submissions_per_step),
            in_ms(&last.stages)
        )?;
        let streaming = last.stages.iter().find(|stage| stage.name == "integrate").zip(self.ceilings);
        streaming.map_or(Ok(()), |(stage, best)| {
            let rate = Measurement::INTEGRATION_BYTES * last.bodies as f64 / stage.seconds;
            writeln!(
                out,
                "Integration moves {} GB/s, {:.0}% of the ceiling.",
                brief(rate / 1e9),
                100.0 * rate / best.bytes_per_second
            )
        })
    }
}

fn kernel_table(out: &mut Formatter, result: &Measurement) -> Result {
    writeln!(
        out,
        "\nKernels of a step of {} bodies, counted for subgroups of 32 {}",
        grouped(result.bodies as u64),
        result.variant
    )?;
    writeln!(
        out,
        "stage        kernel                    ms     threads  busy  chain  bytes a body  workgroup bytes a thread"
    )?;
    result.kernels.iter().try_for_each(|kernel| {
        let time = kernel.seconds * 1e3;
        let threads = grouped(kernel.threads);
        let load = kernel.load;
        let busy = 100.0 * load.busy_lanes;
        let bytes = load.bytes_moved / result.bodies as f64;
        writeln!(
            out,
            "{:<12} {:<18} {time:>9.3} {threads:>11} {busy:>4.0}% {:>6} {bytes:>13.0} {:>25.0}",
            kernel.stage, kernel.name, load.longest_chain, load.workgroup_bytes
        )
    })
}

fn substep_table(out: &mut Formatter, own: &OwnSteps) -> Result {
    let full = own.own_softening_seconds;
    writeln!(out, "\nA merger of galaxies, of {} bodies", grouped(own.bodies))?;
    let ratio = full / own.one_softening_seconds;
    writeln!(
        out,
        "A step with each part's own softening takes {} ms, {ratio:.2} times that with one length.",
        brief(full * 1e3)
    )?;
    writeln!(out, "     active  ms a substep  of that step")?;
    for substep in &own.substeps {
        let time = brief(substep.seconds * 1e3);
        writeln!(out, "{:>10.1}% {time:>13} {:>12.0}%", 100.0 * substep.active, 100.0 * substep.seconds / full)?;
    }
    Ok(())
}

impl Display for Report {
    fn fmt(&self, out: &mut Formatter) -> Result {
        writeln!(out, "Holmberg {} on {}", self.version, self.adapter)?;
        if let Some(best) = self.ceilings {
            writeln!(
                out,
                "Ceilings: {} GFLOP/s in multiply-adds, {} GB/s in a copy",
                brief(best.flops / 1e9),
                brief(best.bytes_per_second / 1e9)
            )?;
        }
        of_solver(self, Gravity::Direct).next().map_or(Ok(()), |_| self.direct_table(out))?;
        of_solver(self, Gravity::Tree).next().map_or(Ok(()), |_| self.tree_table(out))?;
        self.results
            .iter()
            .filter(|result| !result.kernels.is_empty())
            .try_for_each(|result| kernel_table(out, result))?;
        self.own_steps.iter().try_for_each(|own| substep_table(out, own))?;
        if !self.runs.is_empty() {
            writeln!(out, "\nWhole runs on own steps\n     bodies   time/s   substeps/s     forces/s  energy drift")?;
        }
        for run in &self.runs {
            let [time, steps, forces] =
                [run.simulated_time, run.steps as f64, run.force_evaluations as f64].map(|sum| sum / run.seconds);
            let bodies = grouped(run.bodies);
            let time = brief(time);
            let steps = brief(steps);
            writeln!(
                out,
                "{bodies:>11} {time:>8} {steps:>12} {forces:>12.3e} {:>13.1e}  {}",
                run.energy_drift, run.name
            )?;
        }
        if let Some(job) = &self.job {
            let bodies = grouped(job.bodies);
            writeln!(
                out,
                "\nA whole job on a galaxy of {bodies} takes {} s. In ms: {}",
                brief(job.seconds()),
                in_ms(&job.stages)
            )?;
        }
        if !self.drawing.is_empty() {
            writeln!(out, "\nDrawing a galaxy, with bloom\n     bodies ms a frame  spread  pixels")?;
            for frames in &self.drawing {
                let bodies = grouped(frames.bodies);
                let time = brief(frames.seconds_per_frame * 1e3);
                let [width, height] = frames.size.to_array();
                writeln!(out, "{bodies:>11} {time:>10} {:>6.0}%  {width}x{height}", frames.spread * 100.0)?;
            }
            let bodies = self.bodies_at_60_fps.map_or("under 1,000".to_owned(), grouped);
            writeln!(out, "A step and a 1920x1080 frame, 60 times a second: {bodies} bodies")?;
        }
        if self.results.is_empty() {
            return Ok(());
        }
        write!(out, "\nThe solvers' times are medians after a warm-up. Errors are relative, against sums in f64.")
    }
}

/// How much faster `new` is than `old`, wherever both timed the same thing.
#[cfg(command_line)]
pub fn comparison(new: &Report, old: &Report) -> String {
    let line = |what: String, bodies: u64, now: f64, then: f64| {
        format!(
            "{what:<8}{:>11} {:>10} {:>10} {:>7.2}x",
            grouped(bodies),
            brief(then * 1e3),
            brief(now * 1e3),
            then / now
        )
    };
    let steps = new.results.iter().filter_map(|now| {
        let then = old
            .results
            .iter()
            .find(|then| (then.gravity, then.bodies, &then.variant) == (now.gravity, now.bodies, &now.variant))?;
        Some(line(
            format!("{:?}", now.gravity).to_lowercase(),
            now.bodies as u64,
            now.seconds_per_step?,
            then.seconds_per_step?,
        ))
    });
    let frames = new.drawing.iter().filter_map(|now| {
        let then = old.drawing.iter().find(|then| (then.bodies, then.size) == (now.bodies, now.size))?;
        Some(line("drawing".to_owned(), now.bodies, now.seconds_per_frame, then.seconds_per_frame))
    });
    let jobs = new.job.iter().zip(&old.job).filter(|(now, then)| now.bodies == then.bodies);
    let jobs = jobs.map(|(now, then)| line("job".to_owned(), now.bodies, now.seconds(), then.seconds()));
    let lines = steps.chain(jobs).chain(frames).collect::<Vec<String>>();
    let title = format!("Against {}", old.adapter.escape_debug());
    match lines.is_empty() {
        true => format!("{title}: nothing was timed in both"),
        false => format!("{title}\n             bodies    ms then     ms now    speed\n{}", lines.join("\n")),
    }
}
