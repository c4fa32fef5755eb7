// Starts a trial of bodies that have steps of their own or of high order. They fly no path: each is predicted to both
// ends of the substep, as for an output, and the search sweeps the chord between those. Only mergers change them.
{% include "physics/contacts/common.wgsl" %}
{% include "physics/step/predict.wgsl" %}
{% include "physics/step/extrapolate.wgsl" %}
{% include "physics/contacts/copy_bulk.wgsl" %}
{% include "physics/contacts/clear_search.wgsl" %}
{{ write(trial_position, trial_position_low, trial_velocity) }} {{ entry(256) }}

fn run(slot: u32, group: u32, lane: u32) {
    if slot >= clock.bodies || clock.running == 0u {
        return;
    }
    let pinned = is_pinned_in_store(slot);
    let began = select(time_behind(slot), 0.0, pinned);
    let ends = select(span_of(slot), 0.0, pinned);
    let place = predicted_position(slot, ends);
    let speed = unpack_velocity(get_velocity(slot));
    set_trial_position(slot, vec4f(place.high, get_position(slot).w));
    set_trial_position_low(slot, pack_position(place, select(0u, PINNED, pinned)));
    set_trial_velocity(slot, pack_velocity(ds_add(speed, extrapolated_gain(slot, ends))));
    copy_bulk(slot);

    let gained = (mean_gain(slot, ends) * ends - mean_gain(slot, began) * began) / max(clock.span, TINY);
    set_chord(slot, Chord(select(speed.high + gained, vec3f(0.0), pinned), clock.span));
    set_traits(slot, Traits(clock.span, get_radius(slot), 0.0, 0.0));
    set_course(slot, speed.high + extrapolated_gain(slot, began), NONE);
    clear_search(slot);
}
