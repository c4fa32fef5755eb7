// A ring of collisions. A trial writes past the accepted ones, into the half that the host does not read.
{{ array("events", "vec4u", "write") }}

const OFF_OBSTACLE = 0u;
const OFF_BODY = 1u;
const MERGED = 2u;

// `time` counts from the start of the substep.
fn report(kind: u32, slot: u32, other: u32, time: f32, place: vec3f, speed: f32) {
    let index = atomicAdd(&signals.events, 1u);
    if index < {{ kept }}u {
        let at = 2u * ((clock.events + index) % {{ 2 * kept }}u);
        let now = clock.time.x + (f32(args.a) * substep_span() + time);
        set_events(at, bitcast<vec4u>(vec4f(place, speed)));
        set_events(at + 1u, vec4u(slot, 4u * other + kind, bitcast<vec2u>(vec2f(now, traits_of(slot).y))));
    }
}
