// Takes each tracer through a batch of Wisdom-Holman steps, or as far as one that the map cannot take.
// The twin of src/physics/cpu/integrators/wisdom_holman/tracers.rs and kepler.rs.
{% include "gpu/double_single.wgsl" %}
{% include "physics/extra/post_newtonian.wgsl" %}
{{ read(record) }} {{ write(tracers, waiting) }} {{ atomic(waiting_count) }} {{ entry(64) }}

struct Motion { position: vec3f, velocity: vec3f, is_smooth: bool }

// Kepler's equation is solved once the time is right to this share.
const TIME_TOLERANCE = 1e-6;

// The record has two vectors for each step's jumps, and then two for each planet.
fn moment_start(step: u32) -> u32 {
    return 2u * (args.planets + 1u) * step;
}

fn half_kick(position: vec3f, velocity: vec3f, step: u32) -> vec3f {
    var sum = vec3f(0.0);
    if args.per_light_squared > 0.0 {
        sum = args.per_light_squared * pair_terms(position, velocity, vec2f(0.0, args.gm)).xyz;
    }
    for (var at = moment_start(step) + 2u; at < moment_start(step + 1u); at += 2u) {
        let planet = get_record(at);
        let apart = planet.xyz - position;
        let inverse = inverseSqrt(dot(apart, apart));
        sum += apart * (planet.w * inverse * (inverse * inverse));
    }
    return sum * (0.5 * args.span);
}

fn is_apart(body: Motion, step: u32) -> bool {
    var apart = true;
    for (var at = moment_start(step) + 2u; at < moment_start(step + 1u); at += 2u) {
        let offset = get_record(at).xyz - body.position;
        let planet = get_record(at + 1u);
        let passed = (planet.xyz - body.velocity) * args.span;
        apart = apart && dot(offset, offset) >= planet.w + dot(passed, passed);
    }
    return apart;
}

// The functions G1, G2 and G3 of the universal anomaly.
fn stumpff(x: f32, beta: f32) -> vec3f {
    var c = vec2f(1.0);
{% for n in [5, 4, 3, 2] %}
    c = 1.0 - beta * x * x * vec2f(1.0 / {{ (2 * n - 1) * 2 * n }}.0, 1.0 / {{ 2 * n * (2 * n + 1) }}.0) * c;
{% endfor %}
    let third = c.y * x * x * x / 6.0;
    return vec3f(x - beta * third, 0.5 * c.x * x * x, third);
}

fn drift(position: vec3f, velocity: vec3f) -> Motion {
    let start = length(position);
    let radial = dot(position, velocity);
    let beta = 2.0 * args.gm / start - dot(velocity, velocity);
    let zeta = args.gm - beta * start;
    let first = args.span / start;
    let lean = 0.5 * radial * first / start;
    // A series for the universal anomaly, and then one step of Halley's method on Kepler's equation.
    var x = first * (1.0 - lean + 2.0 * lean * lean - zeta * first * first / (6.0 * start));
    var g = stumpff(x, beta);
    let early = start * x + radial * g.y + zeta * g.z - args.span;
    let slope = start + radial * g.x + zeta * g.y;
    x -= early * slope / (slope * slope - 0.5 * early * (radial * (1.0 - beta * g.y) + zeta * g.x));
    g = stumpff(x, beta);
    let late = start * x + radial * g.y + zeta * g.z - args.span;
    let end = start + radial * g.x + zeta * g.y;
    let nearest = min(start, end);
    // Gauss's f and g functions.
    let moved = position * (-args.gm * g.y / start) + velocity * (start * g.x + radial * g.y);
    let gained = (position * (g.x / start) + velocity * g.y) * (-args.gm / end);
    let is_short = abs(late) <= TIME_TOLERANCE * args.span && abs(beta * x * x) < {{ largest_argument }}
        && args.gm * args.span * args.span < {{ sharpest_turn }} * nearest * nearest * nearest;
    return Motion(position + opaque(moved), velocity + opaque(gained), is_short);
}

fn run(slot: u32, group: u32, lane: u32) {
    if slot >= args.tracers {
        return;
    }
    var tracer = get_tracers(slot);
    tracer.step = select(tracer.step, 0u, args.returned == 0u);
    // Each step works out its first kick afresh, so that its bits do not depend on where the batch began.
    for (; tracer.step < args.steps; tracer.step++) {
        let jumps = moment_start(tracer.step);
        let kicked = tracer.velocity + half_kick(tracer.position, tracer.velocity, tracer.step);
        var body = drift(tracer.position + get_record(jumps).xyz, kicked);
        body.position += get_record(jumps + 1u).xyz;
        body.velocity += half_kick(body.position, body.velocity, tracer.step + 1u);
        let started_apart = is_apart(Motion(tracer.position, tracer.velocity, true), tracer.step);
        if !(body.is_smooth && started_apart && is_apart(body, tracer.step + 1u)) {
            break;
        }
        tracer.position = body.position;
        tracer.velocity = body.velocity;
    }
    tracer.slot = slot;
    set_tracers(slot, tracer);
    if tracer.step < args.steps {
        let rank = atomic_add_waiting_count(0u, 1u);
        if rank < {{ most_waiting }}u {
            set_waiting(rank, tracer);
        }
    }
}
