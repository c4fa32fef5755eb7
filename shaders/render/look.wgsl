// The table of src/render/looks.rs.
{{ array("style", "u32", "read") }}
{{ array("looks", "vec4f", "read") }}

struct Look {
    colour: vec3f,
    least_radius: f32,
    skin: u32,
    dark: bool,
    light: f32,
    light_by_mass: f32,
    seed: u32,
}

fn look_of(slot: u32) -> Look {
    let style = get_style(slot);
    let first = get_looks(2u * (style & 0xfffffu));
    let second = get_looks(2u * (style & 0xfffffu) + 1u);
    let flags = u32(second.x);
    return Look(first.xyz, first.w, flags & 255u, flags > 255u, second.y, second.z, style >> 20u);
}

fn ramp_colour(value: f32) -> vec3f {
    let along = {{ ramp | length - 1 }}.0 * (log2(max(value, 1e-37)) - frame.range.x) / (frame.range.y - frame.range.x);
    var colour = vec3f({{ ramp[0] | join(", ") }});
    {% for stop in ramp[1:] %}
    colour = mix(colour, vec3f({{ stop | join(", ") }}), saturate(along - {{ loop.index0 }}.0));
    {% endfor %}
    return colour;
}

// The cases are those of `Colouring`.
fn colour_of(slot: u32, look: Look) -> vec3f {
    switch frame.colouring {
        case 0u: { return look.colour; }
        case 1u: { return ramp_colour(length(velocity_now(slot))); }
        case 2u: { return ramp_colour(get_place(slot).w); }
        default: { return ramp_colour(length(get_acceleration(slot).xyz)); }
    }
}
