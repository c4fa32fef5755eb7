// Starts the trial as a copy of the state.
{{ read(clock, position, position_low, velocity, radius, radius_low, mass_low, dissipated) }}
{{ write(trial_position, trial_position_low, half_step_velocity, trial_bulk) }} {{ entry(256) }}

fn run(slot: u32, group: u32, lane: u32) {
    if slot < clock.bodies && clock.running != 0u {
        set_trial_position(slot, get_position(slot));
        set_trial_position_low(slot, get_position_low(slot));
        set_half_step_velocity(slot, get_velocity(slot));
        set_trial_bulk(slot, Bulk(get_mass_low(slot), get_radius(slot), get_radius_low(slot), get_dissipated(slot)));
    }
}
