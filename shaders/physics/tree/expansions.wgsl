// Types and operators for Cartesian expansions, unrolled by src/physics/gpu/tree/operators.rs.
{{ operators }}

{% macro accessors(name, type, vectors, access) %}
{{ array(name, "vec4f", access) }}
fn {{ name }}_at(cell: u32) -> {{ type }} {
    return {{ type }}({% for v in range(vectors) %} get_{{ name }}({{ vectors }}u * cell + {{ v }}u), {% endfor %});
}
{% if access == "write" %}
fn store_{{ name }}(cell: u32, value: {{ type }}) {
    {% for v in range(vectors) %} set_{{ name }}({{ vectors }}u * cell + {{ v }}u, value[{{ v }}]); {% endfor %}
}
{% endif %}
{% endmacro %}
{% if moment_access is defined %} {{ accessors("moments", "Moments", moment_vectors, moment_access) }} {% endif %}
{% if local_access is defined %} {{ accessors("locals", "Locals", local_vectors, local_access) }} {% endif %}

struct Separation { direction: vec3f, inverse: f32, depth: f32, pull: f32 }

// `offset` runs from the source to the receiver. Distances are softened, as for a pair.
fn separation(offset: vec3f, mass: f32) -> Separation {
    let squared = dot(offset, offset) + params.softening_squared;
    let exerts = params.softening > 0.0 || squared > params.softening_squared;
    let inverse = select(0.0, inverseSqrt(squared), exerts);
    return Separation(offset * inverse, inverse, mass * inverse, mass * inverse * inverse);
}
