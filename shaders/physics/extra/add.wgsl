// Adds the external potentials and relativity to the field of each active body.
{% include "physics/common.wgsl" %}
{% include "physics/step/active.wgsl" %}
{% include "physics/step/drifted_velocity.wgsl" %}
{% include "physics/extra/external.wgsl" %}
{% if relativity %}
{% include "physics/faults.wgsl" %}
{% include "physics/extra/relativity.wgsl" %}
{% include "gpu/hash.wgsl" %}
{% endif %}
{{ write(field) }} {{ entry(256) }}

fn run(slot: u32, group: u32, lane: u32) {
    if slot >= clock.bodies || halted() || !is_active(slot) {
        return;
    }
    let body = drifted(slot);
    let motion = drifted_velocity(slot, body.pinned);
    var extra = external_field(body.position, motion);
    var sum = get_field(slot);
    sum = vec4f(sum.xyz + extra.acceleration, {{ "max(sum.w, extra.rate)" if rates else "sum.w + extra.potential" }});
{% if relativity %}
    let terms = relativistic(slot, body.position, motion, body.mass);
    if terms.depth > {{ deepest }} && !body.pinned {
        raise(PLUNGED);
    }
    // The term may be under half of the sum's last bit. Rounding at random keeps its mean.
    let bits = bitcast<vec3u>(sum.xyz);
    let last_bit = bitcast<vec3f>(bits & vec3u(EXPONENT_MASK)) / f32(1u << MANTISSA_BITS);
    let noise = vec3f(vec3u(hash(bits.x), hash(bits.y), hash(bits.z))) / f32(NONE) - 0.5;
    sum = vec4f(opaque(sum.xyz) + opaque(terms.acceleration + noise * last_bit), sum.w);
    extra.jerk += terms.jerk;
{% endif %}
    set_field(slot, sum);
{% if hermite %}
    {{ write(field_jerk) }}
    set_field_jerk(slot, get_field_jerk(slot) + vec4f(extra.jerk, 0.0));
{% endif %}
}
