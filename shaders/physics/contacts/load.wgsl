// Starts the trial as a copy of the state.
{% include "physics/contacts/copy_bulk.wgsl" %}
{{ read(clock, position, position_low, velocity) }}
{{ write(trial_position, trial_position_low, trial_velocity) }} {{ entry(256) }}

fn run(slot: u32, group: u32, lane: u32) {
    if slot < clock.bodies && clock.running != 0u {
        set_trial_position(slot, get_position(slot));
        set_trial_position_low(slot, get_position_low(slot));
        set_trial_velocity(slot, get_velocity(slot));
        copy_bulk(slot);
    }
}
