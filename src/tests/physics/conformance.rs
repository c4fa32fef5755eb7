//! The checks of `holmberg verify`, with no optional features and wgpu's default limits.

use crate::gpu::Gpu;
use crate::physics::gpu::{DeviceContext, Tuning};
use crate::tests::common::translate;
use crate::verify::Verifier;

fn conform(limits: wgpu::Limits, tuning: Option<Tuning>, checks: impl FnOnce(&mut Verifier) -> crate::Result<()>) {
    let gpu = Gpu::on(Gpu::choose(&crate::gpu::instance(), None, None).unwrap(), limits, true).unwrap();
    assert!(gpu.device.features().is_empty());
    conform_on(gpu, tuning, checks);
}

fn conform_on(gpu: Gpu, tuning: Option<Tuning>, checks: impl FnOnce(&mut Verifier) -> crate::Result<()>) {
    let device = DeviceContext { tuning: tuning.unwrap_or(Tuning::for_adapter(&gpu)), ..DeviceContext::new(&gpu) };
    let mut results = Vec::new();
    checks(&mut Verifier { device, bodies: 6000, report: &mut |check| results.push(check) }).unwrap();
    let failures: Vec<_> = results.iter().filter(|check| !check.passed()).collect();
    assert!(!results.is_empty() && failures.is_empty(), "{failures:#?}");
}

#[test]
fn direct_sum_and_integrators() {
    conform(Default::default(), None, |verifier| verifier.direct_sum().and(verifier.integrators()));
}

#[test]
fn tree() {
    conform(Default::default(), None, |verifier| verifier.tree().and(verifier.tree_accuracies()));
}

#[test]
fn many_scales() {
    for tuning in [None, Some(Tuning::HARDWARE)] {
        conform(Default::default(), tuning, |verifier| {
            verifier.own_softening().and(verifier.own_steps()).and(verifier.tracers())
        });
    }
}

#[test]
fn potentials_relativity_and_wisdom_holman() {
    conform(Default::default(), None, |verifier| verifier.extra_terms().and(verifier.wisdom_holman()));
}

#[test]
fn contacts_with_own_softening_fit_the_default_limits() {
    for collisions in ["merge", "bounce"] {
        let state = crate::tests::common::scene(&format!(
            "physics = {{ gravity = 'tree', collisions = '{collisions}', relativity = true }}
            units = 'solar'\npotential = [{{ kind = 'plummer', mass = 1, scale_radius = 1 }}]
            plummer = [{{ bodies = 300 }}]\nbody = [{{ radius = 0.2 }}]"
        ));
        conform(Default::default(), None, |verifier| {
            let hardware = crate::Hardware { device: Some(verifier.device.clone()), ..Default::default() };
            crate::Simulation::new(state, hardware)?.run_steps(3).and(verifier.drawing())
        });
    }
}

#[test]
fn contacts() {
    conform(Default::default(), None, |verifier| verifier.contacts().and(verifier.drawing()));
}

#[test]
fn kernels_in_the_shapes_that_real_gpus_use() {
    conform(Default::default(), Some(Tuning::HARDWARE), |verifier| {
        verifier.integrators().and(verifier.tree()).and(verifier.repeatability())
    });
}

/// Real cards take their own shapes together with subgroups. Lavapipe's subgroups have 4, 8 or 16 lanes, so teams of 8
/// lie across two, fill one, or fill half of one.
#[test]
fn teams_with_subgroup_operations() {
    let adapter = Gpu::choose(&crate::gpu::instance(), None, None).unwrap();
    let features = adapter.features() & (wgpu::Features::SUBGROUP | wgpu::Features::SUBGROUP_BARRIER);
    let gpu = Gpu::with_features(adapter, Default::default(), features, true).unwrap();
    let narrow = Tuning::HARDWARE.changed("walk_lanes=8,walk_teams=4,p2p_lanes=8,m2p_lanes=8,near_targets=4").unwrap();
    conform_on(gpu.clone(), Some(narrow), |verifier| verifier.tree().and(verifier.repeatability()));
    conform_on(gpu.clone(), Some(Tuning::HARDWARE), |verifier| verifier.repeatability().and(verifier.own_softening()));
    let shaders = gpu.checked_shaders();
    assert_eq!(shaders.iter().any(|(source, _)| source.contains("subgroupAdd")), gpu.has_subgroups());
    for (source, name) in shaders {
        translate(&source, &name, naga::valid::Capabilities::SUBGROUP | naga::valid::Capabilities::SUBGROUP_BARRIER);
    }
}

#[test]
fn buffers_that_outgrow_a_binding() {
    let limits = wgpu::Limits {
        max_storage_buffer_binding_size: 1 << 18,
        max_storage_buffers_per_shader_stage: 32,
        max_buffers_and_acceleration_structures_per_shader_stage: 36,
        ..Default::default()
    };
    conform(limits, None, |verifier| {
        verifier.bodies = 20_000;
        verifier.repeatability()
    });
}
