// Adds the bodies that were woken before their time to the trial's targets.
{% include "physics/common.wgsl" %}
{{ write(clock) }} {{ entry(1) }}

fn run(index: u32, group: u32, lane: u32) {
    if !halted() {
        clock.targets = min(clock.targets + signals_woken(), clock.bodies);
    }
}
