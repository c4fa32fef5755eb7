// What every kernel of the contacts needs. docs/contacts.md has the model.
{% include "physics/common.wgsl" %}
{% include "physics/faults.wgsl" %}
{% include "physics/packing.wgsl" %}
{{ read(surroundings, trial_position, trial_position_low) }} {{ write(paths) }}

const NEVER = 1e30;

fn substep_span() -> f32 {
    return clock.span / f32(surroundings.substeps);
}

fn mass_of(slot: u32) -> f32 {
    return get_trial_position(slot).w;
}

fn is_pinned(slot: u32) -> bool {
    return flags_in(get_trial_position_low(slot)) == PINNED;
}

// Each body has four vectors of `paths`, which are written one by one: a Sphere, a Chord, its Traits and a Course.

// It holds the body's path. Its radius is negative for a body that meets nothing.
struct Sphere { centre: vec3f, radius: f32 }

fn bound_of(slot: u32) -> Sphere {
    let stored = get_paths(4u * slot);
    return Sphere(stored.xyz, stored.w);
}

fn set_bound(slot: u32, bound: Sphere) {
    set_paths(4u * slot, vec4f(bound.centre, bound.radius));
}

// The mean velocity along the path, and the time at which the body is at its trial position.
struct Chord { velocity: vec3f, time: f32 }

fn chord_of(slot: u32) -> Chord {
    let stored = get_paths(4u * slot + 1u);
    return Chord(stored.xyz, stored.w);
}

fn set_chord(slot: u32, chord: Chord) {
    set_paths(4u * slot + 1u, vec4f(chord.velocity, chord.time));
}

// The path ends at `end_time`. The restitution is negative unless the body has its own.
struct Traits { end_time: f32, radius: f32, drag: f32, restitution: f32 }

fn traits_of(slot: u32) -> Traits {
    let stored = get_paths(4u * slot + 2u);
    return Traits(stored.x, stored.y, stored.z, stored.w);
}

fn set_traits(slot: u32, traits: Traits) {
    set_paths(4u * slot + 2u, vec4f(traits.end_time, traits.radius, traits.drag, traits.restitution));
}

// The course is the acceleration along the path. Once the body has landed, it is the velocity before the step.
// Beside it is the next body in the same bucket of the grid.
fn acceleration_of(slot: u32) -> vec3f {
    return get_paths(4u * slot + 3u).xyz;
}

fn velocity_before(slot: u32) -> vec3f {
    return acceleration_of(slot);
}

// As a float, a small slot number would lose its bits on drivers that flush subnormals.
const LINK_OFFSET = 0x10000000u;

fn next_in_bucket(slot: u32) -> u32 {
    return bitcast<u32>(get_paths(4u * slot + 3u).w) - LINK_OFFSET;
}

fn set_course(slot: u32, course: vec3f, next: u32) {
    set_paths(4u * slot + 3u, vec4f(course, bitcast<f32>(next + LINK_OFFSET)));
}

// Each body has six words of `supports`: what its resting neighbours add to its motion, then to its position.
// They are integers, which add up the same in any order.
fn spring_at(slot: u32) -> u32 { return 6u * slot; }
fn push_at(slot: u32) -> u32 { return 6u * slot + 3u; }

// The counts of a support in one radius: 2^22, about the digits of an f32.
const SUPPORT_COUNTS = 4194304.0;
// More than a substep has rounds.
const ROUND_STRIDE = 1024u;

// The length that one count of a support stands for.
fn support_unit(radius: f32) -> f32 {
    return max(radius, surroundings.typical_radius) / SUPPORT_COUNTS;
}

fn round_number(round: u32) -> u32 {
    return ROUND_STRIDE * args.substep + round;
}

// A round after the first runs only if the one before asked for it.
fn idle(slot: u32) -> bool {
    let unwanted = args.round != 0u && signals_round_wanted() < round_number(args.round);
    return slot >= clock.bodies || halted() || unwanted || clock.span == 0.0;
}

fn allow_step(dt: f32) {
    if bitcast<u32>(dt) < signals_allowed() {
        atomicMin(&signals.allowed, bitcast<u32>(dt));
    }
}

fn direction(offset: vec3f) -> vec3f {
    let size = magnitude(offset);
    return select(vec3f(1.0, 0.0, 0.0), offset / size, size > 0.0);
}
