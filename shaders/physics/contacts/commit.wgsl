// Makes an accepted trial's sizes and dissipated energies the state's.
{{ read(clock, trial_bulk) }} {{ write(radius, radius_low, mass_low, dissipated) }} {{ entry(256) }}

fn run(slot: u32, group: u32, lane: u32) {
    if slot < clock.bodies && clock.accepted != 0u {
        let bulk = get_trial_bulk(slot);
        set_mass_low(slot, bulk.mass_low);
        set_radius(slot, bulk.radius);
        set_radius_low(slot, bulk.radius_low);
        set_dissipated(slot, bulk.dissipated);
    }
}
