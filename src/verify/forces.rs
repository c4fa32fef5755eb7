//! Checks of external potentials, relativity and the Wisdom-Holman map.

use super::Verifier;
use crate::model::{Backend, Result};
use crate::scene::Scene;
use crate::simulation::Simulation;

const POTENTIALS: &str = "potential = [
    { kind = 'point', mass = 0.1, position = [0, 0, 9] },
    { kind = 'hernquist', mass = 1, scale_radius = 2 },
    { kind = 'nfw', mass = 5, scale_radius = 6 },
    { kind = 'miyamoto-nagai', mass = 1, scale_length = 1, scale_height = 0.3 },
    { kind = 'logarithmic', speed = 0.3, core_radius = 0.5, flattening = 0.8 },
]
plummer = [{ bodies = 300, mass = 0.01, scale_radius = 0.5, position = [3, 0, 0.5], velocity = [0, 0.7, 0] }]";
/// The orbits precess by several degrees each time round.
const CLOSE_TO_A_HOLE: &str = "units = 'solar'
body = [{ mass = 1e5 }, { mass = 3e4, orbit = { semi_major_axis = 0.5, eccentricity = 0.3 } }, { mass = 0, orbit = { pericentre = 3 } }]";

impl Verifier<'_> {
    /// The gaps from the CPU in each body's position, sorted, and in the energy.
    fn gaps(&self, scene: &str, until: f64) -> Result<(Vec<f64>, f64)> {
        let start = Scene::parse(scene, "a check")?.build()?;
        let mut gpu = self.start(start.clone())?;
        let mut cpu = {
            let mut direct = start;
            direct.settings.gravity = crate::model::Gravity::Direct;
            Simulation::new(direct, Backend::Cpu)?
        };
        gpu.run_until(until).and(cpu.run_until(until))?;
        let ours = gpu.totals()?;
        let theirs = cpu.totals()?;
        let places = gpu.state()?.bodies.position.iter().zip(&cpu.state()?.bodies.position);
        let mut gaps: Vec<f64> = places.map(|(a, b)| a.distance(*b)).collect();
        gaps.sort_by(f64::total_cmp);
        Ok((gaps, (ours.energy() - theirs.energy()).abs() / theirs.kinetic))
    }

    pub fn extra_terms(&mut self) -> Result<()> {
        // Only leapfrog takes the tree, and the CPU takes a better default, so that gap is leapfrog's own error.
        let cases = [
            ("potentials", POTENTIALS, "", 5.0, 2e-4),
            ("relativity", CLOSE_TO_A_HOLE, "relativity = true,", 1.0, 1e-2),
        ];
        for (name, bodies, more, until, with_tree) in cases {
            for (physics, limit) in [
                ("integrator = 'hermite'", 1e-4),
                ("integrator = 'leapfrog', dt = 'shared'", 1e-4),
                ("gravity = 'tree'", with_tree),
            ] {
                let (gaps, energy) = self.gaps(&format!("{bodies}\nphysics = {{ {more} {physics} }}"), until)?;
                self.check(
                    format!("{name}, {physics}: gap from the CPU"),
                    gaps[gaps.len() * 9 / 10].max(energy),
                    limit,
                );
            }
        }
        Ok(())
    }

    /// Some of the tracers cross the planet's orbit.
    pub fn wisdom_holman(&mut self) -> Result<()> {
        let scene = "physics = { integrator = 'wisdom-holman' }
            body = [{ mass = 1 }, { mass = 1e-3, orbit = { semi_major_axis = 2 } }]
            ring = [{ bodies = 1000, inner_radius = 0.8, outer_radius = 2.5, eccentricity = 0.2, inclination = 5 }]";
        let (gaps, _) = self.gaps(scene, 40.0)?;
        self.check("Wisdom-Holman: gap from the CPU, 95th percentile".to_owned(), gaps[950], 1e-3);
        Ok(())
    }
}
