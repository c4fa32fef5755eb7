// Softening, as half the square of a length, so that a pair's square is a sum. It has a floor, so that coincident
// bodies give zero and not NaN.

// With one length for all, the arguments are not used, and the compiler drops their loads.
fn pair_square(a: f32, b: f32) -> f32 {
    return {{ "a + b" if own_softening else "params.softening_squared" }};
}

// Whether a square is above the floor, with room for the rounding of a sum.
fn is_softened(square: f32) -> bool {
    return square > 1.01 * {{ least_square }};
}

// The least length that a body has with any massive one.
fn least_softening(own_half_square: f32) -> f32 {
    let square = pair_square(own_half_square, 0.5 * params.softening_squared);
    return select(0.0, sqrt(square), is_softened(square));
}
