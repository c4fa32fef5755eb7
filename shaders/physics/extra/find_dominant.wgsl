// Notes where the dominant masses are at the end of the trial, whichever slots they are in.
{% include "physics/common.wgsl" %}
{% include "physics/id.wgsl" %}
{% include "physics/step/drifted_velocity.wgsl" %}
{{ read(dominant_ids) }} {{ write(dominant) }} {{ entry(256) }}

fn run(slot: u32, group: u32, lane: u32) {
    if slot >= clock.bodies || halted() {
        return;
    }
    for (var index = 0u; index < {{ dominant_count }}u; index++) {
        if all(body_id(slot) == dominant_ids[index].xy) {
            let body = drifted(slot);
            let motion = drifted_velocity(slot, body.pinned);
            set_dominant(index, DominantMass(body.position.high, body.mass, body.position.low, 0u, motion, 0u));
        }
    }
}
