// Flies each body to the end of the substep. `args.b` rounds have run, and with `args.c` there could be more.
{% include "physics/contacts/common.wgsl" %}
{% include "physics/contacts/travel.wgsl" %}
{% if bounce %}
{{ array("scratch", "u32", "atomic") }}

fn take_sum(at: u32) -> vec3f {
    return vec3f(bitcast<vec3i>(vec3u(swap_scratch(at, 0u), swap_scratch(at + 1u, 0u), swap_scratch(at + 2u, 0u))));
}
{% endif %}
{{ entry(64) }}

fn run(slot: u32, group: u32, lane: u32) {
    if slot >= params.bodies || halted() || clock.span == 0.0 {
        return;
    }
    let before = bitcast<vec3f>(get_carried(slot).xyz);
    {% if bounce %}
    if args.c != 0u && atomicLoad(&signals.round_wanted) >= round_number(args.b) {
        raise(ROUNDS_SHORT);
        return;
    }
    let unit = support_unit(traits_of(slot).y);
    let nominal = clock.dt / f32(surroundings.substeps);
    let support = take_sum(support_at(slot)) * (unit / nominal) / nominal;
    travel(slot, substep_span(), support, take_sum(support_at(slot) + 3u) * (unit * clock.span / clock.dt));
    set_paths(4u * slot + 1u, vec4f(0.0));
    {% else %}
    travel(slot, clock.span, vec3f(0.0), vec3f(0.0));
    {% endif %}
    if args.a + 1u < surroundings.substeps || is_pinned(slot) {
        return;
    }
    // The closing kick gives back, with the new force, what this takes away with the old.
    let pull = pull_of(slot).xyz;
    add_velocity(slot, -({{ scheme.catch_up }} * (pull - surroundings.gravity.xyz) + {{ scheme.lead - 0.5 }} * pull) * clock.span);
    set_paths(4u * slot + 3u, vec4f(before, 0.0));
    if !is_finite(get_trial(slot).xyz) {
        atomicMin(&signals.not_finite_slot, slot);
    }
}
