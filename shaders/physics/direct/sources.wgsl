// Stores the drifted bodies, which the direct sum reads many times over.
{% include "physics/common.wgsl" %}
{% include "physics/faults.wgsl" %}
{% include "physics/body_softening.wgsl" %}
{% include "physics/step/drift.wgsl" %}
{% if hermite %} {% include "physics/step/drifted_velocity.wgsl" %} {% endif %}
{{ write(sources, sources_low) }} {{ entry(256) }}

fn run(slot: u32, group: u32, lane: u32) {
    if slot >= {{ "min(clock.bodies, params.sources)" if active_slots is defined else "clock.bodies" }} || clock.running == 0u {
        return;
    }
    let body = drifted(slot);
    set_sources(slot, vec4f(body.position.high, body.mass));
    set_sources_low(slot, vec4f(body.position.low, half_square(slot)));
{% if hermite %}
    {{ write(sources_velocity) }}
    set_sources_velocity(slot, vec4f(drifted_velocity(slot, body.pinned), 0.0));
{% endif %}
    if !is_finite(body.position.high) {
        raise_not_finite(slot);
    }
}
