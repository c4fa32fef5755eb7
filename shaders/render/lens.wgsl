// A black hole as a thin point lens. Its radius is taken for its horizon's.
{{ read(aim) }}

struct Image { pixel: vec2f, magnification: f32 }

// Where something at `pixel` and `depth` is seen. `side` is 1 for the outer image, and -1 for the inner one.
fn lensed(pixel: vec2f, depth: f32, side: f32) -> Image {
    let einstein_square = 2.0 * aim.lens.w / aim.lens.z * saturate(1.0 - aim.lens.z / depth) * frame.focal * frame.focal;
    let offset = pixel - to_pixel(aim.lens.xyz);
    let square = max(dot(offset, offset), 1e-4);
    let root = sqrt(1.0 + 4.0 * einstein_square / square);
    let magnification = 0.5 * (1.0 + 2.0 * einstein_square / square) / root + 0.5 * side;
    return Image(pixel + offset * 0.5 * (side * root - 1.0), magnification);
}
