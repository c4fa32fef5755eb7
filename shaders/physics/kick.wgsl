// The trial's acceleration and velocity, for the kernels that finish a step.
{{ array("trial_low", "vec2u", "read") }}
{{ array("field", "vec4f", "read") }}

fn trial_pull(slot: u32) -> vec3f {
    return select(get_field(slot).xyz, vec3f(0.0), (get_trial_low(slot).y & PINNED) != 0u);
}

{% if contacts %}
{{ array("carried", "vec4u", "read") }}

fn kicked(slot: u32, pull: vec3f) -> Wide {
    return wide_add(unpack_velocity(get_carried(slot)), pull * ({{ scheme.catch_up }} * clock.span));
}
{% else %}
fn kicked(slot: u32, pull: vec3f) -> Wide {
    let before = get_acceleration(slot).xyz;
    let kick = (before + {{ scheme.catch_up }} * (pull - before)) * clock.span;
    return wide_add(unpack_velocity(get_velocity(slot)), kick);
}
{% endif %}
