//! Settles how each body is drawn: as a sphere or as part of the crowd, in what colour and skin.

use crate::gpu::shared_struct;
use crate::model::{Bodies, Colour, FEW, Heat, Skin, State};
use crate::physics::gpu::id_words;

const PALETTE: [Colour; 6] = [
    Colour([255, 200, 120]),
    Colour([130, 185, 255]),
    Colour([255, 135, 125]),
    Colour([150, 225, 170]),
    Colour([210, 160, 255]),
    Colour([235, 225, 200]),
];

shared_struct! {
    pub struct Look {
        colour: [f32; 3],
        /// In points. Zero for the crowd, whose bodies are spheres only when they are near.
        least_radius: f32,
        skin: u32,
        is_dark: u32,
        /// A body's light is `light + light_by_mass × mass`.
        light: f32,
        light_by_mass: f32,
        /// Its temperature when the looks were settled, and the rate at which that falls.
        kelvin: f32,
        cooling: f32,
        /// 1 for a galaxy's disc, whose stars are of all ages.
        is_disc: u32,
        unused: u32,
    }

    /// The bodies from this id up to the next run's have this row of the looks.
    pub struct LookRun { first_id: [u32; 2], row: u32, unused: u32 }
}

/// From the temperature of a main-sequence star of this many kilograms. One of under a twentieth of the Sun's radius is a hot remnant.
fn star_colour(kilograms: f64, metres: f64) -> Colour {
    let is_remnant = metres > 0.0 && metres < 3.5e7;
    Colour::of_temperature(if is_remnant {
        25_000.0
    } else {
        (5772.0 * (kilograms / 1.9884e30).powf(0.55)).max(2800.0)
    })
}

impl Look {
    fn heated(self, heat: Option<Heat>, time: f64) -> Self {
        heat.map_or(self, |heat| Self {
            kelvin: heat.kelvin_at(time) as f32,
            cooling: heat.cooling_time.recip() as f32,
            ..self
        })
    }
}

/// The colour and skin of a body that is drawn as a sphere at any distance.
pub fn appearance(state: &State, total_mass: f64, slot: usize) -> Option<(Colour, Skin)> {
    let bodies = &state.bodies;
    let id = state.bodies.id[slot];
    let identity = bodies.identities.get(&id);
    let group = bodies.group_of(slot);
    let look = identity.map(|identity| identity.look).unwrap_or_default();
    let own_look = look.colour.is_some() || look.skin.is_some();
    // A catalogue that names every star is still a crowd.
    let named = identity.is_some() && bodies.identities.len() <= 4 * FEW;
    let dominant = bodies.mass[slot] > 0.05 * total_mass;
    if !(own_look || named || dominant || (bodies.len() <= FEW && !group.dark)) {
        return None;
    }
    let skin = look.skin.unwrap_or_else(|| Skin::suiting(&state.settings, bodies.mass[slot], total_mass));
    let usual = match state.units().in_si() {
        Some(scale) if skin == Skin::Star => {
            star_colour(bodies.mass[slot] * scale.mass, bodies.radius[slot] * scale.length)
        }
        _ if group.name.is_empty() => PALETTE[id as usize % PALETTE.len()],
        _ => group.colour,
    };
    Some((look.colour.unwrap_or(usual), skin))
}

pub struct Looks {
    /// The groups' looks, then those of the spheres.
    pub rows: Vec<Look>,
    pub runs: Vec<LookRun>,
    /// Bodies drawn as spheres, with their skins, by slot in the state.
    pub spheres: Vec<(usize, Skin)>,
    /// Bodies of the crowd that shine.
    pub lit: usize,
}

impl Looks {
    /// `mass_unit` is the device's.
    pub fn new(state: &State, mass_unit: f64) -> Self {
        let bodies = &state.bodies;
        let total_mass = state.bodies.total_mass();
        let heaviest = bodies.mass.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
        let mut rows = Vec::new();
        let mut runs = Vec::<LookRun>::new();
        let mut spheres = Vec::new();
        let (mut lit, mut lit_mass) = (0, 0.0);
        for slot in 0..bodies.len() {
            let row = match appearance(state, total_mass, slot) {
                Some((colour, skin)) => {
                    let heat = bodies
                        .identities
                        .get(&bodies.id[slot])
                        .and_then(|own| own.look.heat)
                        .or(bodies.group_of(slot).heat);
                    rows.push(sphere_row(colour, skin, bodies.mass[slot] / heaviest).heated(heat, state.time));
                    spheres.push((slot, skin));
                    (bodies.groups.len() + rows.len() - 1) as u32
                }
                None => {
                    let shines = !bodies.group_of(slot).dark;
                    lit += usize::from(shines);
                    lit_mass += if shines { bodies.mass[slot] } else { 0.0 };
                    bodies.group[slot]
                }
            };
            if runs.last().is_none_or(|run| run.row != row) {
                runs.push(LookRun { first_id: id_words(bodies.id[slot]), row, unused: 0 });
            }
        }
        let by_mass = if lit_mass > 0.0 { mass_unit * lit as f64 / lit_mass } else { 0.0 };
        Self { rows: [crowd_rows(state, by_mass, lit == 0), rows].concat(), runs, spheres, lit }
    }
}

fn sphere_row(colour: Colour, skin: Skin, share_of_heaviest: f64) -> Look {
    let least_radius = match skin {
        Skin::Star | Skin::BlackHole => 2.5 + 3.5 * share_of_heaviest.cbrt(),
        _ => (5.0 + 0.33 * share_of_heaviest.log10()).max(2.0),
    };
    Look { colour: colour.linear(), least_radius: least_radius as f32, skin: skin as u32, ..Look::default() }
}

/// Light follows mass. Tracers and dark matter, which have no mass to follow, shine evenly.
fn crowd_rows(state: &State, light_by_mass: f64, nothing_shines: bool) -> Vec<Look> {
    let Bodies { groups: named, group, mass, .. } = &state.bodies;
    let mut massive = vec![false; named.len()];
    group.iter().zip(mass).for_each(|(&group, &mass)| massive[group as usize] |= mass > 0.0);
    let skin = Skin::suiting(&state.settings, 0.0, 1.0) as u32;
    let row = |(group, &massive): (&crate::model::Group, &bool)| Look {
        colour: group.colour.linear(),
        skin,
        is_dark: (group.dark && !nothing_shines).into(),
        light: if massive && !group.dark { 0.05 } else { 1.0 },
        light_by_mass: if group.dark { 0.0 } else { light_by_mass as f32 },
        is_disc: (massive && group.name == "disc").into(),
        ..Look::default().heated(group.heat, state.time)
    };
    named.iter().zip(&massive).map(row).collect()
}
