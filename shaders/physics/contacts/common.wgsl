// `args.a` is the substep and `args.b` the round, where a step has several.
{% include "physics/common.wgsl" %}
{{ surroundings_block }}
{{ block("surroundings", "Surroundings", "uniform") }}
{{ block("clock", "Clock", "uniform") }}
{{ array("paths", "vec4f", "write") }}

const NONE = 0xffffffffu;
const NEVER = 1e30;

fn substep_span() -> f32 {
    return clock.span / f32(surroundings.substeps);
}

// Four vectors of `paths` for each body.
// A sphere that holds the path. Its radius is negative for a body that meets nothing.
fn bound_of(slot: u32) -> vec4f { return get_paths(4u * slot); }
// The mean velocity along the path, and the time at which the body is at its trial place.
fn chord_of(slot: u32) -> vec4f { return get_paths(4u * slot + 1u); }
// The time at which the path ends, the radius, the drag, and the body's own restitution if not negative.
fn traits_of(slot: u32) -> vec4f { return get_paths(4u * slot + 2u); }
// The acceleration in flight; for mergers, then the velocity before the step. `w` links the bodies in a cell.
fn pull_of(slot: u32) -> vec4f { return get_paths(4u * slot + 3u); }

// Where things are in `scratch`, after the heads of the grid's lists.
fn claim_at(slot: u32) -> u32 { return 2u * params.bodies + slot; }
fn support_at(slot: u32) -> u32 { return 3u * params.bodies + 6u * slot; }
fn root_at(slot: u32) -> u32 { return 3u * params.bodies + slot; }
fn row_at(slot: u32) -> u32 { return 4u * params.bodies + slot; }

// Sums of supports are integers, which add up the same in any order. This length is their unit.
fn support_unit(radius: f32) -> f32 {
    return max(radius, surroundings.typical_radius) / 4194304.0;
}

fn round_number(round: u32) -> u32 {
    return 1024u * args.a + round;
}

// A round after the first runs only if the one before asked for it.
fn idle(slot: u32) -> bool {
    let unwanted = args.b != 0u && atomicLoad(&signals.round_wanted) < round_number(args.b);
    return slot >= params.bodies || halted() || unwanted || clock.span == 0.0;
}

fn allow_step(dt: f32) {
    if bitcast<u32>(dt) < atomicLoad(&signals.allowed) {
        atomicMin(&signals.allowed, bitcast<u32>(dt));
    }
}

fn direction(offset: vec3f) -> vec3f {
    let size = magnitude(offset);
    return select(vec3f(1.0, 0.0, 0.0), offset / size, size > 0.0);
}
