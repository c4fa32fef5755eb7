// A body's 64-bit id, low word first.
{{ read(id) }}

fn body_id(slot: u32) -> vec2u {
{% if id_high is defined %}
    {{ read(id_high) }}
    return vec2u(get_id(slot), get_id_high(slot));
{% else %}
    return vec2u(get_id(slot), 0u);
{% endif %}
}

fn id_below(a: vec2u, b: vec2u) -> bool {
    return select(a.y < b.y, a.x < b.x, a.y == b.y);
}
