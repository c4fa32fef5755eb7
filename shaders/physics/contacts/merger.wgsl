// A merger is a row of `mergers`: four scales, then nine 64-bit sums of shares of those scales, and the survivor.
// Integers add up the same in any order, and any number of bodies can join one row.
{% include "physics/contacts/earliest_contact.wgsl" %}
{{ atomic(mergers, survivors, merger_rows, joiners, earliest) }}

const MASS_SCALE = 0u;
const OFFSET_SCALE = 1u;
const SPEED_SCALE = 2u;
const RADIUS_SCALE = 3u;

const WEIGHT = 0u;
const MASS_LOW = 1u;
const VOLUME = 2u;
const OFFSET = 3u;
const MOMENTUM = 6u;

const SURVIVOR = 22u;

// A thread for every LIST_SHARE slots goes through the joining bodies and the mergers.
fn list_stride() -> u32 {
    return clock.bodies / LIST_SHARE + 1u;
}

// How many of a list's `count` there are for thread `index` to look among.
fn listed_for(index: u32, count: u32) -> u32 {
    return select(count, 0u, halted() || index >= list_stride());
}

fn row_start(row: u32) -> u32 {
    return MERGER_WORDS * row;
}

fn scale_of(start: u32, which: u32) -> f32 {
    return bitcast<f32>(get_mergers(start + which));
}

fn negated(words: vec2u) -> vec2u {
    return vec2u(0u - words.x, ~words.y + u32(words.x == 0u));
}

// `share` is from −1 to 1, and is kept to 36 binary places.
fn add_share(start: u32, which: u32, share: f32) {
    let scaled = 16.0 * min(abs(share), 1.0);
    let size = vec2u(u32(fract(scaled) * 4294967296.0), u32(scaled));
    let words = select(size, negated(size), share < 0.0);
    let before = atomic_add_mergers(start + 4u + 2u * which, words.x);
    atomic_add_mergers(start + 5u + 2u * which, words.y + u32(before + words.x < before));
}

fn sum_of(start: u32, which: u32) -> f32 {
    let words = vec2u(get_mergers(start + 4u + 2u * which), get_mergers(start + 5u + 2u * which));
    let negative = words.y >= 0x80000000u;
    let size = select(words, negated(words), negative);
    return select(1.0, -1.0, negative) * (f32(size.y) + f32(size.x) / 4294967296.0) / 16.0;
}

fn vector_sum(start: u32, which: u32) -> vec3f {
    return vec3f(sum_of(start, which), sum_of(start, which + 1u), sum_of(start, which + 2u));
}
