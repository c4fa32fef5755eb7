// Makes an accepted trial the state, with the closing kick. No other kernel of a step moves a body.
{% include "physics/common.wgsl" %}
{% include "physics/step/end_velocity.wgsl" %}
{{ write(position, position_low, velocity, acceleration) }} {{ entry(256) }}

fn run(slot: u32, group: u32, lane: u32) {
    if slot >= clock.bodies || clock.accepted == 0u {
        return;
    }
    let body = drifted(slot);
    let before = get_acceleration(slot);
    let after = end_acceleration(slot);
    let change = select(change_in(before), after - vector_in(before), args.purpose == STEP);
    set_velocity(slot, pack_velocity(end_velocity(slot, body.pinned)));
    set_acceleration(slot, pack_acceleration(after, change));
    // Packing a position again could change its last bit.
    if clock.span > 0.0 {
        set_position(slot, vec4f(body.position.high, body.mass));
        set_position_low(slot, pack_position(body.position, select(0u, PINNED, body.pinned)));
    }
}
