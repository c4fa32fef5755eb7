// External potentials: the formulas of src/model/potential.rs. Each acceleration is -strength times the offset, whose z
// may be stretched.
{{ read(potentials) }}

struct ExternalField { acceleration: vec3f, potential: f32, jerk: vec3f, rate: f32 }

fn one_potential(profile: vec4f, offset: vec3f, velocity: vec3f) -> ExternalField {
    let r = max(magnitude(offset), 1e-12);
    let gm = params.g * profile.y;
    let scale = profile.z;
    var potential: f32;
    var strength: f32;
    var slope: f32;
    var stretch = vec2f(1.0);
    if profile.x == 0.0 {
        let height = max(length(vec2f(offset.z, profile.w)), 1e-12);
        let square = dot(offset.xy, offset.xy) + (scale + height) * (scale + height);
        potential = -gm * inverseSqrt(square);
        strength = -potential / square;
        slope = -3.0 / square;
        stretch = 1.0 + scale / height * vec2f(1.0, (profile.w / height) * (profile.w / height));
    } else if profile.x == 1.0 {
        potential = -gm / (r + scale);
        strength = -potential / r / (r + scale);
        slope = -(1.0 / r + 2.0 / (r + scale)) / r;
    } else if profile.x == 2.0 {
        // ln(1 + x) - s is the sum of s^n / n from n = 2, with s = x / (1 + x). Near the centre, only that keeps its digits.
        let share = r / (r + scale);
        let series = {% for n in range(2, 14) %} 1.0 / {{ n }}.0 + share * ({% endfor %} 0.0 {{ ")" * 12 }};
        let per_square = select((log(1.0 + r / scale) - share) / (share * share), series, share < 0.3);
        potential = -gm * (1.0 + share * per_square) / (r + scale);
        strength = gm * per_square / r / (r + scale) / (r + scale);
        slope = (1.0 / per_square - 3.0) / (r * r);
    } else {
        stretch = vec2f(1.0 / (profile.w * profile.w));
        let square = scale * scale + dot(offset.xy, offset.xy) + offset.z * offset.z * stretch.x;
        potential = 0.5 * profile.y * profile.y * log(square);
        strength = profile.y * profile.y / square;
        slope = -2.0 / square;
    }
    // A body at the very centre of a cusp or a point feels no pull.
    strength = select(strength, 0.0, r == 1e-12);
    let stretched = vec3f(offset.xy, offset.z * stretch.x);
    let jerk = -strength * (vec3f(velocity.xy, velocity.z * stretch.y) + slope * dot(stretched, velocity) * stretched);
    return ExternalField(-strength * stretched, potential, jerk, strength * max(stretch.x, 1.0));
}

fn external_field(at: DoubleSingle, velocity: vec3f) -> ExternalField {
    var sum = ExternalField();
    for (var index = 0u; index < {{ 3 * potential_count }}u; index += 3u) {
        let offset = ds_difference(at, DoubleSingle(potentials[index].xyz, potentials[index + 1u].xyz));
        let own = one_potential(potentials[index + 2u], offset, velocity);
        sum = ExternalField(sum.acceleration + own.acceleration, sum.potential + own.potential, sum.jerk + own.jerk, sum.rate + own.rate);
    }
    return sum;
}
