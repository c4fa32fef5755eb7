// Starts the trial's sizes and dissipated energy as the state's.
{{ read(radius, radius_low, mass_low, dissipated) }} {{ write(trial_bulk) }}

fn copy_bulk(slot: u32) {
    set_trial_bulk(slot, Bulk(get_mass_low(slot), get_radius(slot), get_radius_low(slot), get_dissipated(slot)));
}
