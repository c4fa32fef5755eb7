// Which bodies get a force in this trial.
{% include "physics/step/elapsed.wgsl" %}

fn is_active(slot: u32) -> bool {
    return {{ "clock.targets == clock.bodies || level_of(slot) <= clock.due_level" if own_steps else "true" }};
}
