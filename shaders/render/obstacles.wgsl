// Walls and boxes, by casting a ray through each pixel. Duller obstacles are warmer in colour.
{% include "render/view.wgsl" %}
{{ read(aim) }}
{{ read(obstacles) }}

struct Shaded {
    @location(0) colour: vec4f,
    @builtin(frag_depth) depth: f32,
}

const FAR = 1e30;

fn tint(restitution: f32) -> vec3f {
    return mix(vec3f(0.9, 0.62, 0.4), vec3f(0.48, 0.62, 0.88), smoothstep(0.3, 0.9, restitution));
}

// Seen from above, each is a dim area with a bright edge. `pixel` is a pixel's length.
fn planar(point: vec2f, pixel: f32) -> Shaded {
    var nearest = FAR;
    var colour = vec3f(0.0);
    for (var index = 0u; index < frame.obstacles; index++) {
        let shape = get_obstacles(index);
        let outside = max(shape.first.xy - point, point - shape.second.xy);
        let gap = select(dot(point - shape.first.xy, shape.second.xy), max(outside.x, outside.y), shape.is_box != 0u) / pixel;
        if gap < nearest && (shape.is_box != 0u || any(shape.second.xy != vec2f(0.0))) {
            nearest = gap;
            colour = tint(shape.restitution);
        }
    }
    let edge = saturate(nearest + 2.0 * frame.point + 0.5);
    let shade = mix(0.13 + 0.12 * exp(nearest / (25.0 * frame.point)), 0.9, edge);
    return Shaded(vec4f(colour * select(shade, 0.0, nearest > 1.0), 1.0) * saturate(0.5 - nearest), 0.0);
}

fn grid(point: vec3f, normal: vec3f, width: f32) -> f32 {
    let spacing = exp2(floor(log2(0.12 / frame.inverse_distance)));
    let away = abs(fract(point / spacing + 0.5) - 0.5) * spacing + step(vec3f(0.9), abs(normal)) * FAR;
    return saturate(1.2 - min(away.x, min(away.y, away.z)) / width) * saturate(0.08 * spacing / width);
}

// The walls enclose a convex room, of which only the far sides are drawn.
fn solid(eye: vec3f, ray: vec3f) -> Shaded {
    var entry = 0.0;
    var exit = FAR;
    var wall = vec4f(0.0);
    var hit = FAR;
    var box = vec4f(0.0);
    for (var index = 0u; index < frame.obstacles; index++) {
        let shape = get_obstacles(index);
        let first = shape.first;
        let second = shape.second;
        if shape.is_box == 0u {
            let closing = dot(ray, second);
            let reach = dot(first - eye, second) / select(closing, 1e-20, closing == 0.0);
            if closing >= 0.0 {
                entry = max(entry, reach);
            } else if reach < exit {
                exit = reach;
                wall = vec4f(second, shape.restitution);
            }
            continue;
        }
        let slope = select(ray, vec3f(1e-20), ray == vec3f(0.0));
        let near = min((first - eye) / slope, (second - eye) / slope);
        let far = max((first - eye) / slope, (second - eye) / slope);
        let reach = max(near.x, max(near.y, near.z));
        if reach > 0.0 && reach < min(hit, min(far.x, min(far.y, far.z))) {
            hit = reach;
            box = vec4f(-sign(ray) * step(vec3f(reach), near), shape.restitution);
        }
    }
    let facing = normalize(vec3f(-0.5, -0.35, 0.8));
    exit = select(FAR, exit, entry < exit);
    if hit < exit {
        let shade = 0.45 + 0.25 * dot(box.xyz, facing);
        return Shaded(vec4f(tint(box.w) * shade, 1.0), NEAR / (hit * frame.inverse_distance));
    }
    if exit == FAR {
        return Shaded(vec4f(0.0), 0.0);
    }
    let depth = exit * frame.inverse_distance;
    let line = grid(eye + ray * exit, wall.xyz, exit * frame.point / frame.focal);
    let shade = 0.14 + 0.05 * dot(wall.xyz, facing) + 0.12 * line;
    return Shaded(vec4f(tint(wall.w) * shade, 1.0) * (1.0 - smoothstep(1.5, 5.0, depth)), NEAR / depth);
}

@vertex
fn vertex(@builtin(vertex_index) vertex: u32) -> @builtin(position) vec4f {
    return cover(vertex);
}

@fragment
fn fragment(@builtin(position) at: vec4f) -> Shaded {
    let ray = unturned(vec3f((at.xy - frame.middle) * vec2f(1.0, -1.0) / frame.focal, 1.0));
    let distance = 1.0 / frame.inverse_distance;
    let eye = aim.high + frame.back.xyz * distance;
    if frame.planar != 0u {
        return planar((eye + ray * distance).xy, distance / frame.focal);
    }
    return solid(eye, ray);
}
