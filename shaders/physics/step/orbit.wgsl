// Bounds on a step from a body's tightest orbit, as in src/physics/rules/own_step.rs.
const ANY_STEP = 1e38;

fn orbit_radian(rate: f32) -> f32 {
    return inverseSqrt(max(rate, 1e-30));
}

fn within_orbit(step: f32, rate: f32) -> f32 {
{% if rates %}
    return clamp(step, {{ own_rule.least_angle }} * orbit_radian(rate), {{ own_rule.most_angle }} * orbit_radian(rate));
{% else %}
    return step;
{% endif %}
}
