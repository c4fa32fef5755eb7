// Each level has a row of marks, a bit for each body and one for the end, counted in tiles of 256.
const LEAF = {{ leaf }}u;

fn mark_tiles() -> u32 {
    return params.bodies / 256u + 1u;
}
