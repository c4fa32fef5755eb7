// A slot is dead once its body has merged into another, or an edit has given it a negative mass.
{{ read(position) }}

fn is_alive(slot: u32) -> bool {
{% if contacts %}
    {{ read(radius) }}
    return slot < args.slots && get_position(slot).w >= 0.0 && get_radius(slot) >= 0.0;
{% else %}
    return slot < args.slots && get_position(slot).w >= 0.0;
{% endif %}
}
