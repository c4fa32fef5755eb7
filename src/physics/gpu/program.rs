//! The passes of a step, in order. A step is a trial on scratch buffers that is then committed,
//! so one that is too long, or that fills a list, can be taken again.

use super::contacts::ContactSolver;
use super::direct::DirectSum;
use super::tree::Tree;
use crate::gpu::{Bindings, Gpu, Kernel, Pass};
use crate::model::Result;
use minijinja::Value;

/// Costs in pair interactions: of streaming through a body, and of starting a dispatch.
const STREAM_WORK: f64 = 20.0;
const LAUNCH_WORK: f64 = 2e5;

pub enum Solver {
    /// There is no gravity between the bodies, and the field stays zero.
    None,
    Direct(DirectSum),
    Tree(Tree),
}

impl Solver {
    fn passes(&self, gpu: &Gpu, potential: bool) -> Result<Vec<Pass>> {
        match self {
            Self::None => Ok(Vec::new()),
            Self::Direct(direct) => direct.passes(gpu, potential),
            Self::Tree(tree) => tree.passes(gpu, potential),
        }
    }

    /// Passes that compare the forces on `rounds` sets of probes with exact sums.
    fn probes(&self, gpu: &Gpu, rounds: u32) -> Result<Vec<Pass>> {
        match self {
            Self::Tree(tree) => tree.probes(gpu, rounds),
            _ => Ok(Vec::new()),
        }
    }

    pub fn own_bytes(&self) -> u64 {
        match self {
            Self::None => 0,
            Self::Direct(direct) => direct.own_bytes(),
            Self::Tree(tree) => tree.own_bytes(),
        }
    }
}

pub struct Program {
    pub step: Vec<Pass>,
    /// A partial step with potentials, left on trial.
    pub preview: Vec<Pass>,
    /// Follows a preview of no length, to give the state its first accelerations.
    pub adopt: Vec<Pass>,
    /// Probes a preview enough to steer the tolerance at once.
    pub calibrate: Vec<Pass>,
    pub export: Kernel,
    pub totals: Kernel,
}

impl Program {
    pub fn new(
        gpu: &Gpu,
        buffers: &Bindings,
        bodies: usize,
        (solver, contacts): (&Solver, Option<&ContactSolver>),
        rules: &Value,
    ) -> Result<Self> {
        let kernel = |name: &'static str| Kernel::new(gpu, name, buffers, rules.clone());
        let pass = |name: &'static str, threads: usize| -> Result<Pass> {
            Ok(kernel(name)?.over(threads).in_stage("integrate"))
        };
        let begin = pass("physics/begin", 1)?.costing(LAUNCH_WORK);
        let drift = match contacts {
            Some(contacts) => contacts.passes(gpu, buffers, rules)?,
            None => vec![pass("physics/drift", bodies)?.costing(3.0 * STREAM_WORK * bodies as f64)],
        };
        let (screen, assess) = (pass("physics/screen", 1)?, pass("physics/assess", bodies)?);
        // With no cost these share a submission, so a frame never shows half a step.
        let mut finish = vec![pass("physics/decide", 1)?, pass("physics/commit", bodies)?];
        finish.extend(contacts.map(|_| pass("physics/contacts/commit", bodies)).transpose()?);

        let trial = |partial: bool| -> Result<Vec<Pass>> {
            let mut passes = [&[begin.clone().with([partial.into(), 0, 0])], &drift[..]].concat();
            passes.push(screen.clone());
            passes.extend(solver.passes(gpu, partial)?);
            passes.extend(solver.probes(gpu, (!partial).into())?);
            passes.push(assess.clone());
            Ok(passes)
        };
        Ok(Self {
            step: [trial(false)?, finish.clone()].concat(),
            preview: [trial(true)?, vec![screen.clone()]].concat(),
            adopt: [&[finish[0].clone().with([1, 0, 0])], &finish[1..]].concat(),
            calibrate: solver.probes(gpu, 128)?,
            export: kernel("physics/export")?,
            totals: kernel("physics/totals")?,
        })
    }
}
