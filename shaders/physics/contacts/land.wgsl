// Moves each body to the end of the substep, after `args.round` rounds of bounces.
{% include "physics/contacts/common.wgsl" %}
{% include "physics/contacts/travel.wgsl" %}
{% if bounce %}
{{ atomic(supports) }}

fn take_sum(at: u32) -> vec3f {
    let x = atomic_exchange_supports(at, 0u);
    let y = atomic_exchange_supports(at + 1u, 0u);
    let z = atomic_exchange_supports(at + 2u, 0u);
    return vec3f(bitcast<vec3i>(vec3u(x, y, z)));
}
{% endif %}
{{ entry(64) }}

fn run(slot: u32, group: u32, lane: u32) {
    if slot >= clock.bodies || halted() || clock.span == 0.0 {
        return;
    }
    let before = vector_in(get_trial_velocity(slot));
    {% if bounce %}
    if args.can_add_rounds != 0u && signals_round_wanted() >= round_number(args.round) {
        raise(ROUNDS_SHORT);
        return;
    }
    let unit = support_unit(traits_of(slot).radius);
    let nominal = clock.dt / f32(surroundings.substeps);
    let support = take_sum(spring_at(slot)) * (unit / nominal) / nominal;
    travel(slot, substep_span(), support, take_sum(push_at(slot)) * (unit * clock.span / clock.dt));
    set_chord(slot, Chord());
    {% else %}
    travel(slot, clock.span, vec3f(0.0), vec3f(0.0));
    {% endif %}
    if args.substep + 1u < surroundings.substeps || is_pinned(slot) {
        return;
    }
    // The closing kick gives back, with the new force, what this takes away with the old.
    let net_acceleration = acceleration_of(slot);
    let of_closing_kick = {{ scheme.catch_up }} * (net_acceleration - surroundings.gravity);
    let of_head_start = {{ scheme.lead - 0.5 }} * net_acceleration;
    add_velocity(slot, -(of_closing_kick + of_head_start) * clock.span);
    set_course(slot, before, NONE);
}
