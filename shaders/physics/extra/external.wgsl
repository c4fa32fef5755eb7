// External potentials: the formulas of src/model/setup/potential.rs.
{{ read(potentials) }}

struct ExternalField { acceleration: vec3f, potential: f32, jerk: vec3f, rate: f32, virial: f32 }

// A potential at one place. The acceleration is -strength times the offset from its centre, whose z is stretched by
// `stretch.x`; `stretch.y` does that for the velocity. `slope` is the strength's logarithmic derivative over the distance.
struct Shape { potential: f32, strength: f32, slope: f32, square: f32, stretch: vec2f }

// The first number of a profile. The others are its parameters.
const MIYAMOTO_NAGAI = 0.0;
const HERNQUIST = 1.0;
const NFW = 2.0;

// Nearer than this to a point, in code units, a body is taken to be at it.
const AT_POINT = 1e-12;

fn is_point(profile: vec4f) -> bool {
    return profile.x == MIYAMOTO_NAGAI && all(profile.zw == vec2f(0.0));
}

// The potential, its derivative, and the logarithmic derivative of that.
fn cusp_at(profile: vec4f, r: f32) -> vec3f {
    let reach = r + profile.z;
    let depth = params.g * profile.y / reach;
    if profile.x == HERNQUIST {
        return vec3f(-depth, depth / reach, -2.0 / reach);
    }
    // ln(1 + x) - s is the sum of s^n / n from n = 2, with s = x / (1 + x). Near the centre, only that keeps its digits.
    let share = r / reach;
    let series = {% for n in range(2, 14) %} 1.0 / {{ n }}.0 + share * ({% endfor %} 0.0 {{ ")" * 12 }};
    let per_square = select((log(1.0 + r / profile.z) - share) / (share * share), series, share < 0.3);
    return vec3f(-depth * (1.0 + share * per_square), depth * per_square / reach, (1.0 / per_square - 2.0) / r);
}

fn shape_of(profile: vec4f, offset: vec3f) -> Shape {
    let r = magnitude(offset);
    let scale = profile.z;
    if profile.x == MIYAMOTO_NAGAI {
        let height = max(length(vec2f(offset.z, profile.w)), AT_POINT);
        let square = dot(offset.xy, offset.xy) + (scale + height) * (scale + height);
        let depth = select(params.g * profile.y * inverseSqrt(square), 0.0, is_point(profile) && r < AT_POINT);
        let stretch = 1.0 + scale / height * vec2f(1.0, (profile.w / height) * (profile.w / height));
        return Shape(-depth, depth / square, -3.0 / square, square, stretch);
    }
    if profile.x == HERNQUIST || profile.x == NFW {
        let core = {{ cusp_core }} * scale;
        let reach = max(r, core);
        let cusp = cusp_at(profile, select(r, 0.5 * (core + r * (r / reach)), r < core));
        let spreading = select(1.0 / reach, 0.0, r < core);
        return Shape(cusp.x, cusp.y / reach, (cusp.z - spreading) / reach, reach * reach, vec2f(1.0));
    }
    // The logarithmic potential.
    let stretch = 1.0 / (profile.w * profile.w);
    let square = scale * scale + dot(offset.xy, offset.xy) + offset.z * offset.z * stretch;
    return Shape(0.5 * profile.y * profile.y * log(square), profile.y * profile.y / square, -2.0 / square, square, vec2f(stretch));
}

fn offset_from_potential(index: u32, at: DoubleSingle) -> vec3f {
    return ds_difference(at, DoubleSingle(potentials[3u * index].xyz, potentials[3u * index + 1u].xyz));
}

fn profile_of(index: u32) -> vec4f {
    return potentials[3u * index + 2u];
}

fn external_field(at: DoubleSingle, velocity: vec3f) -> ExternalField {
    var sum = ExternalField();
    var passing = 0.0;
    for (var index = 0u; index < {{ potential_count }}u; index++) {
        let offset = offset_from_potential(index, at);
        let own = shape_of(profile_of(index), offset);
        sum.potential += own.potential;
        // What lies still at a centre stays there, however fast it would swing about it.
        if own.strength == 0.0 || (magnitude(offset) < AT_POINT && all(velocity == vec3f(0.0))) {
            continue;
        }
        let stretched = vec3f(offset.xy, offset.z * own.stretch.x);
        let moving = vec3f(velocity.xy, velocity.z * own.stretch.y);
        sum.acceleration -= own.strength * stretched;
        sum.jerk -= own.strength * (moving + own.slope * dot(stretched, velocity) * stretched);
        sum.virial += own.strength * dot(stretched, offset);
        sum.rate += own.strength * max(own.stretch.x, 1.0);
        passing = max(passing, dot(velocity, velocity) / own.square);
    }
    sum.rate = max(sum.rate, passing);
    return sum;
}
