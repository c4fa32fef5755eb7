// A contact's key is a coarse time above the partner's slot, so the least of a body's keys is its earliest contact.
// A body that is its own partner bounces off an obstacle.
fn contact_key(partner: u32, time: f32) -> u32 {
    let ticks = f32((NONE >> surroundings.slot_bits) - 1u);
    return (u32(saturate(time / substep_span()) * ticks) << surroundings.slot_bits) | partner;
}

fn partner_in(key: u32) -> u32 {
    return key & ((1u << surroundings.slot_bits) - 1u);
}

// How much of a change in their relative motion each body takes.
fn shares(masses: vec2f, pinned: vec2<bool>) -> vec2f {
    if any(pinned) {
        return vec2f(pinned.yx);
    }
    return select(masses.yx / (masses.x + masses.y), vec2f(0.5), masses.x + masses.y == 0.0);
}
