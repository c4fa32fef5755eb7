// Each level has a row of marks, a bit for each body and one for the end, counted in tiles of MARK_TILE.
const LEAF = {{ leaf }}u;
const TILE_WORDS = MARK_TILE / 32u;

fn mark_tiles() -> u32 {
    return clock.bodies / MARK_TILE + 1u;
}
