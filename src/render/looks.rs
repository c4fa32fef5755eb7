//! Settles how each body is drawn: as a sphere or as part of the crowd, in what colour and skin.

use crate::model::{Bodies, BodyId, Colour, FEW, Skin, State};
use bytemuck::{Pod, Zeroable};
use std::ops::Range;

/// A body's style is a row of the table of looks, under a hash of its id.
const ROW_BITS: u32 = 20;
const DARK: u32 = 1 << 8;

const PALETTE: [Colour; 6] = [
    Colour([255, 200, 120]),
    Colour([130, 185, 255]),
    Colour([255, 135, 125]),
    Colour([150, 225, 170]),
    Colour([210, 160, 255]),
    Colour([235, 225, 200]),
];

/// Two vectors of `looks` in `shaders/render/look.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Row {
    colour: [f32; 3],
    /// In points. Zero for the crowd, whose bodies are spheres only when they are near.
    least_radius: f32,
    skin_and_flags: f32,
    /// A body's light is `light + light_by_mass × mass`.
    light: f32,
    light_by_mass: f32,
    unused: f32,
}

/// The colour and skin of a body that is drawn as a sphere at any distance.
pub fn appearance(state: &State, total_mass: f64, slot: usize) -> Option<(Colour, Skin)> {
    let (bodies, id) = (&state.bodies, state.bodies.id[slot]);
    let (identity, group) = (bodies.identities.get(&id), bodies.group_of(slot));
    let look = identity.map(|identity| identity.look).unwrap_or_default();
    let own_look = look.colour.is_some() || look.skin.is_some();
    // A catalogue that names every star is still a crowd.
    let named = identity.is_some() && bodies.identities.len() <= 4 * FEW;
    let dominant = bodies.mass[slot] > 0.05 * total_mass;
    if !(own_look || named || dominant || (bodies.len() <= FEW && !group.dark)) {
        return None;
    }
    let usual = if group.name.is_empty() { PALETTE[id as usize % PALETTE.len()] } else { group.colour };
    let skin = look.skin.unwrap_or_else(|| Skin::suiting(&state.settings, bodies.mass[slot], total_mass));
    Some((look.colour.unwrap_or(usual), skin))
}

pub struct Looks {
    pub rows: Vec<Row>,
    /// For each of the ids asked for.
    pub styles: Vec<u32>,
    /// Bodies drawn as spheres, with their skins, by slot in the state.
    pub spheres: Vec<(usize, Skin)>,
    /// Bodies of the crowd that shine.
    pub lit: usize,
}

impl Looks {
    /// `ids` may hold bodies that have merged away. `mass_unit` is the device's.
    pub fn new(state: &State, ids: &[BodyId], mass_unit: f64) -> Self {
        let (bodies, total_mass) = (&state.bodies, state.bodies.total_mass());
        let heaviest = bodies.mass.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
        let mut rows = Vec::new();
        let (mut spheres, mut lit, mut lit_mass) = (Vec::new(), 0, 0.0);
        let (groups, mut slot) = (bodies.groups.len().min(1 << (ROW_BITS - 1)), 0);
        let mut style = |&id: &BodyId| {
            while bodies.id.get(slot).is_some_and(|&known| known < id) {
                slot += 1;
            }
            if bodies.id.get(slot) != Some(&id) {
                return 0;
            }
            let own = appearance(state, total_mass, slot).filter(|_| groups + rows.len() < 1 << ROW_BITS);
            let row = match own {
                Some((colour, skin)) => {
                    rows.push(sphere_row(colour, skin, bodies.mass[slot] / heaviest));
                    spheres.push((slot, skin));
                    groups + rows.len() - 1
                }
                None => {
                    let shines = !bodies.group_of(slot).dark;
                    lit += usize::from(shines);
                    lit_mass += if shines { bodies.mass[slot] } else { 0.0 };
                    bodies.group[slot] as usize % groups
                }
            };
            slot += 1;
            row as u32 | ((id.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 52) as u32) << ROW_BITS
        };
        let styles = ids.iter().map(&mut style).collect();
        let by_mass = if lit_mass > 0.0 { mass_unit * lit as f64 / lit_mass } else { 0.0 };
        let crowd = crowd_rows(state, groups, by_mass, lit == 0);
        Self { rows: [crowd, rows].concat(), styles, spheres, lit }
    }

    /// The runs of groups of `width` bodies in which any shines. Gaps are bridged until the runs are few.
    pub fn shining_runs(&self, width: usize) -> Vec<Range<u32>> {
        let is_dark = |style: &u32| {
            self.rows.get((style % (1 << ROW_BITS)) as usize).is_some_and(|row| row.skin_and_flags >= DARK as f32)
        };
        let (mut runs, bridged) = (Vec::<Range<u32>>::new(), (self.styles.len() / width / 32) as u32);
        for (group, _) in (0..).zip(self.styles.chunks(width)).filter(|(_, styles)| !styles.iter().all(is_dark)) {
            match runs.last_mut().filter(|run| group <= run.end + bridged) {
                Some(run) => run.end = group + 1,
                None => runs.push(group..group + 1),
            }
        }
        runs
    }
}

fn sphere_row(colour: Colour, skin: Skin, share_of_heaviest: f64) -> Row {
    let least_radius = match skin {
        Skin::Star | Skin::BlackHole => 2.5 + 3.5 * share_of_heaviest.cbrt(),
        _ => (5.0 + 0.33 * share_of_heaviest.log10()).max(2.0),
    };
    let (colour, skin_and_flags) = (colour.linear(), skin as u32 as f32);
    Row { colour, least_radius: least_radius as f32, skin_and_flags, ..Row::zeroed() }
}

/// Light follows mass. Tracers and dark matter, which have no mass to follow, shine evenly.
fn crowd_rows(state: &State, groups: usize, light_by_mass: f64, nothing_shines: bool) -> Vec<Row> {
    let Bodies { groups: named, group, mass, .. } = &state.bodies;
    let mut massive = vec![false; named.len()];
    group.iter().zip(mass).for_each(|(&group, &mass)| massive[group as usize] |= mass > 0.0);
    let skin = Skin::suiting(&state.settings, 0.0, 1.0) as u32;
    let row = |(group, &massive): (&crate::model::Group, &bool)| Row {
        colour: group.colour.linear(),
        skin_and_flags: (skin | if group.dark && !nothing_shines { DARK } else { 0 }) as f32,
        light: if massive && !group.dark { 0.05 } else { 1.0 },
        light_by_mass: if group.dark { 0.0 } else { light_by_mass as f32 },
        ..Row::zeroed()
    };
    named.iter().zip(&massive).take(groups).map(row).collect()
}
