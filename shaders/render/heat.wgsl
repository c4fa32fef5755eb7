// The light of rock that an impact has heated.

// From 0 where it is too cool to be seen, to 1 where it is white hot.
fn glow_of(kelvin: f32) -> f32 {
    return sqrt(saturate((kelvin - 700.0) / 6000.0));
}

fn glow_colour(glow: f32) -> vec3f {
    return vec3f(1.0, 0.02 + 0.62 * pow(glow, 2.4), 0.004 + 0.3 * pow(glow, 6.0));
}
