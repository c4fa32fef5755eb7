//! The renderer's pictures, and every shader's translation for Metal and DirectX.

use crate::film::{OffscreenRenderer, SimulationView};
use crate::physics::gpu::{DeviceContext, Tuning};
use crate::render::{Colouring, Picture, Shot, Style};
use crate::simulation::Target;
use crate::tests::common::{GPU, near, scene, start};
use crate::verify::Verifier;
use crate::{Backend, Scene, State};
use glam::{DVec3, UVec2};
use std::collections::BTreeSet;
use std::path::Path;
use std::time::{Duration, Instant};

const SIZE: UVec2 = UVec2::new(320, 180);

fn bare() -> Style {
    Style { starfield: false, labels: false, ..Style::default() }
}

fn picture(state: &State, backend: Backend, target: Target, style: Style) -> (Picture, Shot) {
    let mut view = SimulationView::new(start(state, backend), &GPU).unwrap();
    assert!(view.advance(target, Instant::now() + Duration::from_secs(600)).unwrap());
    let (frame_data, sample) = view.present(&[]).unwrap();
    let shot =
        Shot { style, range: sample.range(style.colouring, false), ..Shot::new(SIZE, state.camera(), sample.time) };
    (OffscreenRenderer::new(&GPU, SIZE).unwrap().take(&frame_data, &sample, &shot).unwrap(), shot)
}

/// The brightest of the pixels around a point.
fn at((picture, shot): &(Picture, Shot), point: [f64; 3]) -> [u8; 4] {
    let pixel = shot.project(DVec3::from(point)).unwrap().0.as_uvec2() - 1;
    let around = (0..9).map(|index| picture.pixels[((pixel.y + index / 3) * SIZE.x + pixel.x + index % 3) as usize]);
    around.max_by_key(|pixel| pixel.map(u32::from).iter().sum::<u32>()).unwrap()
}

fn mean(picture: &Picture) -> f64 {
    picture.pixels.iter().flat_map(|pixel| &pixel[..3]).map(|&level| f64::from(level)).sum::<f64>()
        / (3 * picture.pixels.len()) as f64
}

#[test]
fn every_built_in_scene_runs_and_shows_something() {
    for name in crate::scene::built_in_names() {
        let scene = Scene::load(name).unwrap();
        assert!(!scene.clone().with_bodies(5000).build().expect(name).bodies.is_empty());
        let state = scene.clone().with_bodies(scene.generated().min(2000)).build().unwrap();
        assert!(
            !scene.description().is_empty()
                && state.presentation.duration.is_some()
                && state.presentation.camera.is_some()
        );
        let (picture, _) = picture(&state, Backend::Auto, Target::Steps(2), bare());
        assert!(
            picture.pixels.iter().any(|pixel| pixel[..3].iter().any(|&level| level > 100)) && mean(&picture) < 90.0,
            "{name}"
        );
    }
}

#[test]
fn brightness_does_not_follow_the_count_and_dark_matter_shows_when_asked() {
    let spiral = |bodies, style| {
        let mut state = Scene::load("spiral").unwrap().with_bodies(bodies).build().unwrap();
        state.settings.g = Some(0.0);
        mean(&picture(&state, Backend::Gpu, Target::Steps(0), style).0)
    };
    near(spiral(50_000, bare()) / spiral(800_000, bare()), 1.0, 0.15);
    assert!(spiral(50_000, Style { dark_matter: true, ..bare() }) > 1.2 * spiral(50_000, bare()));
}

#[test]
fn a_scene_sets_its_own_exposure_and_the_style_adds_to_it() {
    let cluster = |own: f64, exposure| {
        let state = scene(&format!("camera = {{ exposure = {own} }}\nplummer = [{{ bodies = 2000 }}]"));
        mean(&picture(&state, Backend::Gpu, Target::Steps(0), Style { exposure, ..bare() }).0)
    };
    assert!(cluster(2.0, 0.0) > 1.3 * cluster(0.0, 0.0));
    assert_eq!(cluster(2.0, -2.0), cluster(0.0, 0.0));
}

#[test]
fn a_trail_lies_along_the_orbit_and_fades() {
    let state = scene(
        "trail_time = 4\ncamera = { target = [0, 0, 0], distance = 4, elevation = 90 }
        body = [{ pinned = true, skin = 'rocky' }, { mass = 0, colour = '#ffffff', orbit = { semi_major_axis = 1 } }]",
    );
    for backend in [Backend::Cpu, Backend::Gpu] {
        let seen = picture(&state, backend, Target::Time(5.0), bare());
        let on_orbit = |angle: f64| at(&seen, [angle.cos(), angle.sin(), 0.0])[0];
        assert!(on_orbit(4.6) > on_orbit(2.5) + 30 && on_orbit(2.5) > 20 && on_orbit(0.2) < 8, "{backend:?}");
        assert!(at(&seen, [0.0, -0.8, 0.0])[0] < 8);
    }
}

#[test]
fn colour_by_speed_runs_from_blue_to_red() {
    let state = scene(
        "physics = { G = 0 }\nbody = [{ radius = 0.3, position = [-1, 0], velocity = [0, 1] }, { radius = 0.3, position = [1, 0], velocity = [0, 9] }]",
    );
    let seen = picture(&state, Backend::Auto, Target::Steps(0), Style { colouring: Colouring::Speed, ..bare() });
    let (slow, fast) = (at(&seen, [-1.0, 0.0, 0.0]), at(&seen, [1.0, 0.0, 0.0]));
    assert!(slow[2] > slow[0] + 50 && fast[0] > fast[2] + 50, "{slow:?} {fast:?}");
}

/// The shader files that have an entry point.
fn stages(folder: &Path, found: &mut BTreeSet<String>) {
    for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            stages(&path, found);
        } else if ["fn run(", "fn meet(", "@vertex"]
            .iter()
            .any(|mark| std::fs::read_to_string(&path).unwrap().contains(mark))
        {
            found.insert(path.strip_prefix("shaders").unwrap().with_extension("").to_str().unwrap().replace('\\', "/"));
        }
    }
}

#[test]
fn every_shader_translates_to_metal_and_hlsl() {
    for tuning in [Tuning::for_adapter(&GPU), Tuning::HARDWARE] {
        let device = DeviceContext { tuning, ..DeviceContext::new(&GPU) };
        let mut verifier = Verifier {
            device: device.clone(),
            bodies: 3000,
            report: &mut |check| assert!(check.passed(), "{check:?}"),
        };
        verifier.repeatability().and(verifier.contacts()).and(verifier.drawing()).unwrap();
        verifier.own_steps().and(verifier.edits()).and(verifier.extra_terms()).and(verifier.wisdom_holman()).unwrap();
        verifier.integrators().unwrap();
        let state = crate::benchmark::standard_system(crate::model::Gravity::Tree, 3000).unwrap();
        crate::benchmark::Case::new(&state, &device).unwrap().measure(&device).unwrap();
    }
    crate::benchmark::Ceilings::measure(&GPU).unwrap();
    picture(&Scene::load("gas").unwrap().build().unwrap(), Backend::Gpu, Target::Steps(1), Style::default());

    for name in ["planets", "black-hole-visit", "spiral"] {
        picture(
            &Scene::load(name).unwrap().with_bodies(500).build().unwrap(),
            Backend::Auto,
            Target::Steps(0),
            Style::default(),
        );
    }

    let mut untranslated = BTreeSet::new();
    stages(Path::new("shaders"), &mut untranslated);
    // These are only included by others.
    untranslated.retain(|name| !["physics/contacts/search", "render/ball"].contains(&name.as_str()));
    // The browser's tests compile these again, with its own stricter compiler.
    let folder = Path::new("target/wgsl");
    std::fs::remove_dir_all(folder).ok();
    std::fs::create_dir_all(folder).unwrap();
    for (index, (source, name)) in GPU.checked_shaders().into_iter().enumerate() {
        std::fs::write(folder.join(format!("{}-{index}.wgsl", name.replace('/', "-"))), &source).unwrap();
        crate::tests::common::translate(&source, &name, naga::valid::Capabilities::empty());
        untranslated.remove(&name);
    }
    assert!(untranslated.is_empty(), "{untranslated:?}");
}
