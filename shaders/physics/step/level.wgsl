// Chooses the level of a body's next step: the rule of src/physics/rules/own_step.rs.
// Above its level, the column keeps the leading bits of the base-2 logarithm of the ticks that it asked for.
{% include "physics/body_softening.wgsl" %}
{% include "physics/step/orbit.wgsl" %}
{{ write(level) }} {{ atomic(level_counts) }}

// Below this share of the clock's time, a step would not move it.
const LEAST_STEP_SHARE = 1e-13;
// Any negative level stops the run. The bound only keeps it finite.
const LOWEST_WISH = -8.0;

// The level that a step is on, before rounding.
fn in_ticks(step: f32) -> f32 {
    return clamp(log2(max(step, 1e-30)) + f32(unit_level()), LOWEST_WISH, f32(HIGHEST_LEVEL) + 1.0);
}

fn allowed_by_softening(slot: u32, field: vec4f) -> f32 {
    let length = least_softening(half_square(slot));
    return {{ own_rule.softened }} * sqrt(length) * inverseSqrt(max(magnitude(field.xyz), TINY));
}

fn softened(step: f32, slot: u32, field: vec4f) -> f32 {
    let lengthened = max(step, allowed_by_softening(slot, field));
{% if own_rule.is_grainy %}
    return min(lengthened, {{ own_rule.most_angle }} * orbit_radian(field.w));
{% else %}
    return min(lengthened, ANY_STEP);
{% endif %}
}

fn leave_level(own: u32) {
    atomic_add_level_counts(own, bitcast<u32>(-1));
}

// Outside a step, the counts have been cleared and every body is counted anew.
fn move_to_level(slot: u32, chosen: i32, asked: f32) {
    if chosen < 0 || step_on(u32(chosen)) < LEAST_STEP_SHARE * clock.time.x {
        raise(STEP_VANISHED);
    }
    let own = level_of(slot);
    let next = u32(max(chosen, 0));
    set_level(slot, (bitcast<u32>(asked) & ~LEVEL_MASK) | next);
    if args.purpose != STEP {
        atomic_add_level_counts(next, 1u);
    } else if next != own {
        leave_level(own);
        atomic_add_level_counts(next, 1u);
    }
}

// A dead slot goes on a level that is never due.
fn retire(slot: u32) {
    leave_level(level_of(slot));
    set_level(slot, LEVEL_MASK);
}

// For a body that knows nothing yet of how its force changes.
fn choose_first_level(slot: u32, pinned: bool) {
    let field = field_at(slot);
{% if hermite %}
    let turning = magnitude(field.xyz) / max(magnitude(get_field_jerk(slot).xyz), 1e-30);
    let step = within_orbit({{ own_rule.first_angle }} * min(turning, orbit_radian(field.w)), field.w);
{% else %}
    let by_orbit = {% if rates %} {{ own_rule.first_angle }} * orbit_radian(field.w) {% else %} 0.0 {% endif %};
    let step = softened(by_orbit, slot, field);
{% endif %}
    let asked = in_ticks(select(step, ANY_STEP, pinned));
    // A step must start at a multiple of its length.
    let highest = select(params.first_level, min(params.first_level, clock.due_level), args.purpose == STEP);
    move_to_level(slot, min(i32(floor(asked)), i32(highest)), asked);
}

// Under a smooth force, the step must suit the wish at its own middle. `lag` is how far that wish is behind the times.
fn level_at_middle(own: i32, highest: i32, asked: f32, earlier: f32, lag: f32) -> i32 {
    let trend = clamp(asked - earlier, -{{ own_rule.steepest_trend }}, {{ own_rule.steepest_trend }});
    var next = min(highest, i32(asked + 1.0));
    while next >= 0 && f32(next) > asked + trend * (lag + exp2(f32(next - own - 1))) {
        next--;
    }
    return next;
}

// In a crowd, a level falls as soon as it must, and rises only from beyond the band.
fn level_in_band(own: i32, highest: i32, asked: f32, in_crowd: f32) -> i32 {
    let ceiling = select(own, highest, in_crowd >= f32(own) + {{ own_rule.band }});
    return min(ceiling, i32(floor(asked)));
}

// Call before the kick. Gives the length of the next step, as a share of this one.
fn choose_level(slot: u32, pinned: bool) -> f32 {
    let own = level_of(slot);
    let field = field_at(slot);
{% if hermite %}
    let step = within_orbit(aarseth_step(slot), field.w);
    let lag = 0.0;
{% else %}
    let before = vector_in(get_acceleration(slot));
    let change = magnitude(field.xyz - before);
    let allowed_change = {{ own_rule.change }} * 0.5 * (magnitude(field.xyz) + magnitude(before));
    let by_change = select(allowed_change / change * step_on(own), ANY_STEP, change == 0.0);
    let step = softened(within_orbit(by_change, field.w), slot, field);
    // The change is that of the last step's middle.
    let lag = select(0.0, 0.5, step == by_change);
{% endif %}
    let asked = in_ticks(select(step, ANY_STEP, pinned));
    let earlier = bitcast<f32>(get_level(slot) & ~LEVEL_MASK);
    let highest = i32(min(clock.due_level, own + 1u));
    var next = level_at_middle(i32(own), highest, asked, earlier, lag);
{% if not hermite and not own_rule.is_grainy %}
    // A force may change little over one step by chance, but hardly over two.
    let steady = min(asked, earlier);
    let in_crowd = allowed_by_softening(slot, field);
    if in_crowd > 0.0 && steady < in_ticks(in_crowd) + {{ own_rule.band }} && !pinned {
        next = level_in_band(i32(own), highest, asked, in_ticks(in_crowd));
    }
{% endif %}
    move_to_level(slot, next, asked);
    return step_on(level_of(slot)) / step_on(own);
}
