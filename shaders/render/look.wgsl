// The table of src/render/looks.rs. Bodies with the same look mostly have consecutive ids, so it lists runs of ids.
{{ read(looks) }}

fn look_row(own: vec2u) -> u32 {
{% if look_runs is defined %}
    {{ read(look_runs) }}
    var low = 0u;
    for (var high = frame.look_runs; high - low > 1u;) {
        let middle = (low + high) / 2u;
        if id_below(own, get_look_runs(middle).first_id) {
            high = middle;
        } else {
            low = middle;
        }
    }
    return get_look_runs(low).row;
{% else %}
    // A few runs of short ids are in the frame's block, where no lane has to wait for memory.
    var row = frame.run_rows.x;
    {% for part in "yzw" %}
    row = select(row, frame.run_rows.{{ part }}, own.x >= frame.run_ids.{{ part }});
    {% endfor %}
    return row;
{% endif %}
}

fn look_of(slot: u32) -> Look {
    return get_looks(look_row(body_id(slot)));
}

// Sets a body's tint, its brightness and its surface.
fn seed_of(slot: u32) -> u32 {
    return hash(body_id(slot).x) >> 20u;
}

fn ramp_colour(value: f32) -> vec3f {
    let along = {{ ramp | length - 1 }}.0 * (log2(max(value, 1e-37)) - frame.range.x) / (frame.range.y - frame.range.x);
    var colour = vec3f({{ ramp[0] | join(", ") }});
    {% for stop in ramp[1:] %}
    colour = mix(colour, vec3f({{ stop | join(", ") }}), saturate(along - {{ loop.index0 }}.0));
    {% endfor %}
    return colour;
}

fn colour_of(slot: u32, look: Look) -> vec3f {
    switch frame.colouring {
        case BY_GROUP: { return look.colour; }
        case BY_SPEED: { return ramp_colour(length(body_velocity(slot, frame.time))); }
        case BY_MASS: { return ramp_colour(body_mass(slot)); }
        default: { return ramp_colour(length(body_acceleration(slot))); }
    }
}
