{% include "physics/softening.wgsl" %}

// Zero with one length for all.
fn half_square(slot: u32) -> f32 {
{% if own_softening %}
    {{ read(softening) }}
    return get_softening(slot);
{% else %}
    return 0.0;
{% endif %}
}
