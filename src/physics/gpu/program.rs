//! The stages of a step, in order. A step is a trial that leaves the store alone until it is accepted,
//! so one that is too long, or that fills a list, can be taken again.

use super::GpuEngine;
use super::blocks::{self, TrialArgs};
use super::direct::DirectSum;
use super::listed_sum::ListedSum;
use super::store::Permutation;
use super::tree::{Probing, Tree};
use crate::gpu::{Pass, Scope};
use crate::model::Result;
use crate::physics::OwnStepRule;
use minijinja::context;

/// The cost of starting a trial, in pair interactions.
const LAUNCH_WORK: usize = 200_000;

/// The force term between the bodies. It writes `field`, and the extra terms add to that.
pub enum Gravity {
    None,
    Direct(DirectSum),
    Listed(ListedSum),
    Tree(Box<Tree>),
}

impl Gravity {
    /// With `all`, every body is active.
    fn passes(&self, scope: &Scope, potential: bool, all: bool, probing: Probing) -> Result<Vec<Pass>> {
        match self {
            Self::None => Ok(Vec::new()),
            Self::Direct(direct) => direct.passes(scope, potential),
            Self::Listed(listed) => listed.passes(scope, all),
            Self::Tree(tree) => tree.passes(scope, probing),
        }
    }

    pub fn bytes(&self) -> u64 {
        match self {
            Self::None => 0,
            Self::Direct(direct) => direct.bytes(),
            Self::Listed(listed) => listed.bytes(),
            Self::Tree(tree) => tree.bytes(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Trial {
    Step,
    /// A substep whose few active bodies get a direct sum, in a run that has a tree for the others.
    StepOfFew,
    /// A part of a step, left for the host to read. With `forces` it has the field and the potential.
    Preview {
        forces: bool,
    },
    /// Gives the state its accelerations. `calibrating` also probes them enough to set the tree's tolerance.
    FirstForces {
        calibrating: bool,
    },
    /// A part of a step that is kept. It evaluates no force.
    Synchronize,
    /// Forces alone, for a [`FieldSolver`](super::FieldSolver).
    Field {
        potential: bool,
        probing: Probing,
    },
}

impl GpuEngine {
    pub(super) fn trial_passes(&self, trial: Trial) -> Result<Vec<Pass>> {
        let (purpose, forces, probing) = match trial {
            Trial::Step | Trial::StepOfFew => (blocks::STEP, true, Probing::Steering),
            Trial::Preview { forces } => (blocks::PREVIEW, forces, Probing::None),
            Trial::FirstForces { calibrating: false } => (blocks::FIRST_FORCES, true, Probing::None),
            Trial::FirstForces { calibrating: true } => (blocks::FIRST_FORCES, true, Probing::Calibrating(1)),
            Trial::Synchronize => (blocks::SYNCHRONIZE, false, Probing::None),
            Trial::Field { probing, .. } => (blocks::FIELD, true, probing),
        };
        let for_few = self.for_few.as_ref().filter(|_| trial == Trial::StepOfFew);
        let solver = match trial {
            Trial::StepOfFew => blocks::FOR_FEW,
            Trial::Step if self.for_few.is_some() => blocks::FOR_MANY,
            _ => blocks::FOR_ANY,
        };
        // The fourth component of the field holds one or the other.
        let needs_potential = matches!(trial, Trial::Preview { .. } | Trial::Field { potential: true, .. });
        let rates = !needs_potential && OwnStepRule::needs_rates(&self.method);
        let potential = needs_potential || !(rates || [blocks::STEP, blocks::FIELD].contains(&purpose));
        let is_for_all = purpose != blocks::STEP || !self.method.own_steps;
        let scope = self.scope().with_values(context! { extrapolated => !forces, potential, rates });
        let bodies = self.slots();
        let pass =
            |name, threads| Ok(scope.kernel(name)?.over(threads, TrialArgs { purpose, solver }).in_stage("integrate"));
        let pass: &dyn Fn(&'static str, usize) -> Result<Pass> = &pass;

        let mut passes = vec![pass("physics/step/begin", 1)?.costing(LAUNCH_WORK, 1)];
        if let Some(contacts) = &self.contacts {
            passes.extend(contacts.passes(&scope, bodies)?);
        }
        if forces {
            passes.extend(match for_few {
                Some(listed) => listed.passes(&scope, false)?,
                None => self.gravity.passes(&scope, potential, is_for_all, probing)?,
            });
            if let Some(extra) = &self.extra {
                passes.extend(extra.passes(&scope, bodies)?);
            }
            let threads = bodies.div_ceil(blocks::CRITERION_SLOTS as usize);
            if purpose != blocks::FIELD {
                passes.push(pass("physics/step/criterion", threads)?.costing(60, bodies));
            }
        }
        // The rest shares a submission, so a frame never shows half a step.
        passes.push(pass("physics/step/accept", 1)?);
        if ![blocks::PREVIEW, blocks::FIELD].contains(&purpose) {
            passes.push(pass("physics/step/kick", bodies)?);
            if self.contacts.is_some() {
                passes.push(pass("physics/contacts/commit", bodies)?);
            }
            if self.method.own_steps {
                passes.push(pass("physics/step/schedule", 1)?);
            }
        }
        if let (Trial::Step, Gravity::Tree(tree), 1..) = (trial, &self.gravity, self.params.reorder_every) {
            let permutation = Permutation { order: tree.index.order().clone(), moved: self.work.field.alias() };
            passes.extend(self.store.reordering(&scope, &permutation, bodies)?);
            if self.method.own_steps {
                passes.push(tree.index.following_store(&scope)?);
            }
        }
        Ok(passes)
    }
}
