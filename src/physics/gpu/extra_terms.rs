//! The force terms besides Newtonian gravity between the bodies: external potentials and relativity.

use super::CodeUnits;
use super::blocks::id_words;
use crate::gpu::{Array, Block, Gpu, Pass, Scope, resources, shared_struct};
use crate::model::{CUSP_CORE, MAX_POTENTIALS, Potential, Profile, Result};
use crate::physics::Method;
use crate::physics::rules::relativity::{DEEPEST, MOST_DOMINANT};
use minijinja::context;

shared_struct! {
    /// Zero mass stands for one that has merged away.
    pub struct DominantMass { position: [f32; 3], mass: f32, position_low: [f32; 3], unused: u32, velocity: [f32; 3], spare: u32 }
}

resources! {
    struct Buffers {
        /// Three vectors each: the centre's high and low parts, and the profile's number with its parameters.
        potentials: Block<[[f32; 4]; 3 * MAX_POTENTIALS]>,
        dominant_ids: Block<[[u32; 4]; MOST_DOMINANT]>,
        /// The dominant masses at the end of the trial.
        dominant: Array<DominantMass>,
    }
}

pub struct ExtraTerms {
    buffers: Buffers,
    potentials: usize,
    dominant: usize,
    /// `None` without relativity.
    per_light_squared: Option<f32>,
    /// What a unit mass has in the user's potentials, beyond the device's.
    pub potential_offset: f64,
}

impl ExtraTerms {
    /// `None` if the method has none.
    pub fn new(gpu: &Gpu, method: &Method, units: &CodeUnits) -> Result<Option<Self>> {
        let ids = method.relativity.as_ref().map_or(&[][..], |relativity| &relativity.dominant);
        if method.potentials.is_empty() && ids.is_empty() {
            return Ok(None);
        }
        let vectors = |potential: &Potential| {
            let centre = units.position(potential.position);
            let own = potential.rescaled(units.length.recip(), units.mass.recip(), units.time.recip());
            let high = centre.as_vec3();
            let low = (centre - centre.as_vec3().as_dvec3()).as_vec3();
            [high.extend(0.0).to_array(), low.extend(0.0).to_array(), own.parameters().map(|value| value as f32)]
        };
        let mut potentials = [[0.0; 4]; 3 * MAX_POTENTIALS];
        potentials
            .iter_mut()
            .zip(method.potentials.iter().flat_map(vectors))
            .for_each(|(stored, vector)| *stored = vector);
        let id = |index: usize| ids.get(index).map_or([0; 4], |&id| [id_words(id)[0], id_words(id)[1], 0, 0]);
        // A logarithm's zero depends on the unit of length.
        let offset = |potential: &Potential| match potential.profile {
            Profile::Logarithmic { speed, .. } => speed * speed * units.length.ln(),
            _ => 0.0,
        };
        Ok(Some(Self {
            buffers: Buffers {
                potentials: Block::holding(gpu, potentials)?,
                dominant_ids: Block::holding(gpu, std::array::from_fn(id))?,
                dominant: Array::new(gpu, MOST_DOMINANT)?,
            },
            potentials: method.potentials.len(),
            dominant: ids.len(),
            per_light_squared: method.relativity.as_ref().map(|own| (units.speed() / own.light_speed).powi(2) as f32),
            potential_offset: method.potentials.iter().map(offset).sum(),
        }))
    }

    pub fn add_to(&self, scope: &Scope) -> Scope {
        let values = context! {
            potential_count => self.potentials, cusp_core => CUSP_CORE, dominant_count => self.dominant, deepest => DEEPEST,
            relativity => self.per_light_squared.is_some(),
            per_light_squared => self.per_light_squared.map(|value| format!("{value:e}f")),
        };
        scope.with(&self.buffers).with_values(values)
    }

    /// They add to `field`, after gravity has written it.
    pub fn passes(&self, scope: &Scope, bodies: usize) -> Result<Vec<Pass>> {
        let mut passes = Vec::new();
        if self.dominant > 0 {
            passes.push(scope.kernel("physics/extra/forget_dominant")?.over(self.dominant, ()));
            passes.push(scope.kernel("physics/extra/find_dominant")?.over(bodies, ()).costing(3, bodies));
        }
        passes.push(scope.kernel("physics/extra/add")?.over(bodies, ()).costing(60, bodies));
        Ok(passes.into_iter().map(|pass| pass.in_stage("extra terms")).collect())
    }
}
