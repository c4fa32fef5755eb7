// Lists the active bodies. Their order varies from run to run, but no body's sum depends on it.
{% include "physics/common.wgsl" %}
{% include "physics/step/active.wgsl" %}
{{ atomic(signals) }} {{ write(active_slots) }} {{ entry(256) }}

fn run(slot: u32, group: u32, lane: u32) {
    if slot < clock.bodies && clock.running != 0u && clock.targets != clock.bodies && is_active(slot) {
        set_active_slots(min(atomicAdd(&signals.listed, 1u), clock.targets - 1u), slot);
    }
}
