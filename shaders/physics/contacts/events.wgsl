// A ring of collisions. A trial writes past the accepted ones, into the half that the host does not read.
{% include "physics/id.wgsl" %}
{{ write(events) }}

// `other` is a slot, or for OFF_OBSTACLE an obstacle's number. `time` counts from the start of the substep.
fn report(kind: u32, slot: u32, other: u32, time: f32, at: vec3f, speed: f32) {
    let index = atomicAdd(&signals.events, 1u);
    if index < surroundings.event_room {
        var partner = vec2u(other, 0u);
        if kind != OFF_OBSTACLE {
            partner = body_id(other);
        }
        let now = clock.time.x + (f32(args.substep) * substep_span() + time);
        let record = CollisionRecord(at, speed, body_id(slot), partner, kind, now, traits_of(slot).radius, 0u);
        set_events((clock.events + index) % (2u * surroundings.event_room), record);
    }
}
