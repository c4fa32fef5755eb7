// Double-single numbers (Dekker 1971): an f32, and what its rounding dropped.
struct DoubleSingle { high: vec3f, low: vec3f }

// Compilers simplify (a + b) - a to b. They cannot see through a zero that is known only at run time.
fn opaque(value: vec3f) -> vec3f {
    return bitcast<vec3f>(bitcast<vec3u>(value) ^ vec3u(args.zero));
}

// Knuth's two-sum.
fn ds_add(value: DoubleSingle, term: vec3f) -> DoubleSingle {
    let small = opaque(value.low + term);
    let sum = opaque(value.high + small);
    let taken = opaque(sum - value.high);
    return DoubleSingle(sum, opaque(value.high - opaque(sum - taken)) + opaque(small - taken));
}

fn ds_difference(a: DoubleSingle, b: DoubleSingle) -> vec3f {
    return opaque(a.high - b.high) + opaque(a.low - b.low);
}

// A scalar that is stored as its high and low parts.
fn ds_scalar(parts: vec2f) -> DoubleSingle {
    return DoubleSingle(vec3f(parts.x), vec3f(parts.y));
}
