// The value that is sorted with a key: the body's slot, and above it whether the body is inactive.
const INACTIVE = 1u << 31u;

fn slot_in(entry: u32) -> u32 {
    return entry & ~INACTIVE;
}

// Where a word of a body's key is in `slot_keys`.
fn key_index(slot: u32, word: u32) -> u32 {
    return word * clock.bodies + slot;
}
