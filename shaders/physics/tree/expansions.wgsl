// Types and operators for Cartesian expansions, unrolled by src/physics/gpu/tree/operators.rs.
{% include "physics/softening.wgsl" %}
{{ operators }}

{% if local_access is defined %}
{{ write(locals) if local_access == "write" else read(locals) }}

fn locals_at(cell: u32) -> Locals {
    return Locals({% for v in range(local_vectors) %} get_locals({{ local_vectors }}u * cell + {{ v }}u), {% endfor %});
}
{% if local_access == "write" %}
fn store_locals(cell: u32, value: Locals) {
    {% for v in range(local_vectors) %} set_locals({{ local_vectors }}u * cell + {{ v }}u, value[{{ v }}]); {% endfor %}
}
{% endif %}
{% endif %}

{% if moment_access is defined %}
{{ write(moments) if moment_access == "write" else read(moments) }}

// Reading moments is most of a translation's cost, so they are f16 where the accuracy allows.
// This factor keeps small ones clear of subnormals.
const HALF_SCALE = 1024.0;

fn unpack_halves(bits: vec2u) -> vec4f {
    return vec4f(unpack2x16float(bits.x), unpack2x16float(bits.y)) * (1.0 / HALF_SCALE);
}

fn pack_halves(value: vec4f) -> vec2u {
    return vec2u(pack2x16float(HALF_SCALE * value.xy), pack2x16float(HALF_SCALE * value.zw));
}

fn moments_at(cell: u32) -> Moments {
    {% for v in range(moment_vectors) %} let bits{{ v }} = get_moments({{ moment_vectors }}u * cell + {{ v }}u); {% endfor %}
    return Moments({% for v in range(moment_vectors) %}
        {% if half_moments %} unpack_halves(bits{{ v }}.xy), unpack_halves(bits{{ v }}.zw), {% else %} bitcast<vec4f>(bits{{ v }}), {% endif %}
    {% endfor %});
}
{% if moment_access == "write" %}
fn store_moments(cell: u32, value: Moments) {
    {% for v in range(moment_vectors) %}
    set_moments({{ moment_vectors }}u * cell + {{ v }}u,
        {% if half_moments %} vec4u(pack_halves(value[{{ 2 * v }}]), pack_halves(value[{{ 2 * v + 1 }}])) {% else %} bitcast<vec4u>(value[{{ v }}]) {% endif %});
    {% endfor %}
}
{% endif %}
{% endif %}

struct Separation { direction: vec3f, inverse: f32, potential: f32, acceleration: f32 }

// `offset` runs from the source to the receiver. Distances are softened, as for a pair.
fn separation(offset: vec3f, mass: f32, softening_squared: f32) -> Separation {
    let squared = dot(offset, offset) + softening_squared;
    let exerts = is_softened(softening_squared) || squared > softening_squared;
    let inverse = select(0.0, inverseSqrt(squared), exerts);
    return Separation(offset * inverse, inverse, mass * inverse, mass * inverse * inverse);
}
