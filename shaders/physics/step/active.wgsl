// Which bodies get a force in this trial: those that are due, and those that something has woken before their time.
{% include "physics/step/elapsed.wgsl" %}

fn is_due(slot: u32) -> bool {
{% if own_steps %}
    return clock.targets == clock.bodies || level_of(slot) <= clock.due_level;
{% else %}
    return true;
{% endif %}
}

// It starts anew from the end of the trial, since its old forces do not belong to it.
fn is_woken(slot: u32) -> bool {
{% if wakes %}
    {{ read(trial_velocity) }}
    return (get_trial_velocity(slot).w & WOKEN) != 0u;
{% else %}
    return false;
{% endif %}
}

fn is_active(slot: u32) -> bool {
    return is_due(slot) || is_woken(slot);
}
