// The layout of an f32, and numbers near the ends of its range.
const MANTISSA_BITS = 23u;
const EXPONENT_BIAS = 127u;
const EXPONENT_MASK = 0x7f800000u;
// It stands in for a zero that would be divided by.
const TINY = 1e-37;

// The biased exponent of a number that is not negative.
fn exponent_of(value: f32) -> u32 {
    return bitcast<u32>(value) >> MANTISSA_BITS;
}
