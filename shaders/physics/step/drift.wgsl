// The drift: where each body is at the end of the trial. It is worked out wherever it is needed, and stored only by
// the kick. Contacts keep it in the trial's own columns instead, since they change it.
{% include "physics/packing.wgsl" %}
{% include "physics/step/elapsed.wgsl" %}

struct Drifted { position: DoubleSingle, mass: f32, pinned: bool }

{% if contacts %}
{{ read(trial_position, trial_position_low) }}

fn drifted(slot: u32) -> Drifted {
    let body = get_trial_position(slot);
    let low = get_trial_position_low(slot);
    return Drifted(unpack_position(body.xyz, low), body.w, flags_in(low) == PINNED);
}
{% else %}
{% include "physics/step/predict.wgsl" %}

fn drifted(slot: u32) -> Drifted {
    let pinned = is_pinned_in_store(slot);
    let span = select(span_of(slot), 0.0, pinned);
    return Drifted(predicted_position(slot, span), get_position(slot).w, pinned);
}
{% endif %}
