// View space is measured from the eye in camera distances: x right, y up, z the depth.
{% include "gpu/hash.wgsl" %}
{{ read(frame) }}
const NEAR = 1e-4;

fn turned(offset: vec3f) -> vec3f {
    return vec3f(dot(offset, frame.right.xyz), dot(offset, frame.up.xyz), -dot(offset, frame.back.xyz));
}

fn unturned(direction: vec3f) -> vec3f {
    return direction.x * frame.right.xyz + direction.y * frame.up.xyz - direction.z * frame.back.xyz;
}

fn to_view(offset: vec3f) -> vec3f {
    return turned(offset * frame.inverse_distance) + vec3f(0.0, 0.0, 1.0);
}

fn to_pixel(view: vec3f) -> vec2f {
    return frame.middle + vec2f(view.x, -view.y) * (frame.focal / view.z);
}

fn to_clip(pixel: vec2f, depth: f32) -> vec4f {
    return vec4f((2.0 * pixel / frame.size - 1.0) * vec2f(1.0, -1.0), NEAR / max(depth, NEAR), 1.0);
}

fn quad_corner(vertex: u32) -> vec2f {
    return vec2f(vec2u(vertex & 1u, vertex >> 1u)) * 2.0 - 1.0;
}

// One triangle over the whole picture, in front of everything.
fn cover(vertex: u32) -> vec4f {
    return vec4f(2.0 * quad_corner(vertex) + 1.0, 1.0, 1.0);
}

fn displayed(linear: vec3f) -> vec3f {
    return pow(max(linear, vec3f(1e-9)), vec3f(1.0 / 2.2));
}


// Four numbers from 0 to 1.
fn chances(seed: u32) -> vec4f {
    return (vec4f((vec4u(hash(seed)) >> vec4u(0u, 8u, 16u, 24u)) & vec4u(255u)) + 0.5) / 256.0;
}
