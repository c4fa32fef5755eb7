use crate::gpu::Gpu;
use crate::physics::gpu::DeviceContext;
use crate::simulation::Hardware;
use crate::{Backend, Scene, Simulation, State};
use std::sync::LazyLock;

/// The adapter's own limits, with every run-time check on.
pub static GPU: LazyLock<Gpu> = LazyLock::new(|| {
    let adapter = Gpu::choose(&crate::gpu::instance(), None, None).unwrap();
    Gpu::on(adapter.clone(), adapter.limits(), true).unwrap()
});

pub fn hardware(backend: Backend) -> Hardware {
    Hardware { device: Some(DeviceContext::new(&GPU)), ..backend.into() }
}

pub fn scene(text: &str) -> State {
    Scene::parse(text, "test.toml").unwrap().build().unwrap()
}

pub fn start(state: &State, backend: Backend) -> Simulation {
    Simulation::new(state.clone(), hardware(backend)).unwrap()
}

pub fn random(seed: u64) -> rand_pcg::Pcg64 {
    rand::SeedableRng::seed_from_u64(seed)
}

#[track_caller]
pub fn near(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() <= tolerance, "{found} is not within {tolerance} of {expected}");
}

/// Holds a shader to what Metal and Direct3D take, with these `extras`.
pub fn translate(source: &str, name: &str, extras: naga::valid::Capabilities) {
    use naga::valid::{Capabilities, ValidationFlags, Validator};
    let module = naga::front::wgsl::parse_str(source).unwrap();
    let capabilities = Capabilities::default() | Capabilities::SHADER_FLOAT16_IN_FLOAT32 | extras;
    let info = Validator::new(ValidationFlags::all(), capabilities).validate(&module).unwrap();

    let options = naga::back::msl::Options { lang_version: (2, 2), ..Default::default() };
    let (_, metal) = naga::back::msl::write_string(&module, &info, &options, &Default::default()).unwrap();
    assert!(metal.entry_point_names.iter().all(Result::is_ok), "{name}");

    let (mut text, options, pipeline) = (String::new(), Default::default(), Default::default());
    let hlsl = naga::back::hlsl::Writer::new(&mut text, &options, &pipeline).write(&module, &info, None).unwrap();
    assert!(hlsl.entry_point_names.iter().all(Result::is_ok), "{name}");
}
