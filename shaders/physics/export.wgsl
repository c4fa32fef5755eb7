// Lays out some columns of a range of the trial's slots for the host, one after another, packed as the store's are.
{% include "physics/common.wgsl" %}
{% include "physics/step/end_velocity.wgsl" %}
{{ read(id) }} {{ write(exported) }} {{ entry(256) }}

fn trial_of_position(slot: u32) -> vec4f {
    let body = drifted(slot);
    return vec4f(body.position.high, body.mass);
}

fn trial_of_position_low(slot: u32) -> vec2u {
    return pack_position(drifted(slot).position, 0u);
}

fn trial_of_velocity(slot: u32) -> vec4u {
    return pack_velocity(end_velocity(slot, drifted(slot).pinned));
}

fn trial_of_field(slot: u32) -> vec4f { return field_at(slot); }
fn trial_of_id(slot: u32) -> u32 { return get_id(slot); }

{% if id_high is defined %}
{{ read(id_high) }}
fn trial_of_id_high(slot: u32) -> u32 { return get_id_high(slot); }
{% endif %}

{% if contacts %}
{{ read(trial_bulk) }}
fn trial_of_radius(slot: u32) -> f32 { return get_trial_bulk(slot).radius; }
fn trial_of_radius_low(slot: u32) -> f32 { return get_trial_bulk(slot).radius_low; }
fn trial_of_mass_low(slot: u32) -> f32 { return get_trial_bulk(slot).mass_low; }
{% endif %}

fn run(index: u32, group: u32, lane: u32) {
    if index >= args.count {
        return;
    }
{% for column in columns %} {
    let words = bitcast<{{ column.word_type }}>(trial_of_{{ column.name }}(args.first + index));
    let start = {{ column.first_word }}u * args.count + {{ column.words }}u * index;
    {% for word in range(column.words) %}
    set_exported(start + {{ word }}u, words{% if column.words > 1 %}[{{ word }}]{% endif %});
    {% endfor %}
} {% endfor %}
}
