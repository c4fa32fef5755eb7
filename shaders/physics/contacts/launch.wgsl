// Readies each body for its flight, and clears the scratch.
{% include "physics/contacts/common.wgsl" %}
{% include "physics/typical.wgsl" %}
{{ array("acceleration", "vec4f", "read") }}
{{ array("material", "vec2f", "read") }}
{{ array("trial_low", "vec2u", "read") }}
{{ array("trial_ledger", "vec4f", "read") }}
{{ array("carried", "vec4u", "write") }}
{{ array("scratch", "u32", "atomic") }}
{{ entry(256) }}

fn run(slot: u32, group: u32, lane: u32) {
    if idle(slot) {
        return;
    }
    let own = get_material(slot);
    let pull = get_acceleration(slot).xyz;
    sample_pull(slot, pull);
    let acceleration = select(pull + surroundings.gravity.xyz, vec3f(0.0), (get_trial_low(slot).y & PINNED) != 0u);
    set_paths(4u * slot + 1u, vec4f(0.0));
    set_paths(4u * slot + 2u, vec4f(clock.span, get_trial_ledger(slot).w, select(surroundings.drag, own.x, own.x >= 0.0), own.y));
    set_paths(4u * slot + 3u, vec4f(acceleration, 0.0));
    {% if scheme.lead != 0.5 %}
    // An Euler step is a parabola that starts with the wrong velocity.
    set_carried(slot, pack_velocity(wide_add(unpack_velocity(get_carried(slot)), acceleration * ({{ scheme.lead - 0.5 }} * clock.span))));
    {% endif %}
    {% if merge or bounce %}
    set_scratch(2u * slot, NONE);
    set_scratch(2u * slot + 1u, NONE);
    {% endif %}
    {% if merge %}
    set_scratch(root_at(slot), 0u);
    set_scratch(row_at(slot), NONE);
    {% elif bounce %}
    for (var word = 0u; word < 6u; word++) {
        set_scratch(support_at(slot) + word, 0u);
    }
    {% endif %}
}
