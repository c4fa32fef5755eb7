// A merger is a row of `mergers`: four scales, then nine 64-bit sums of shares of those scales, and the survivor.
// Integers add up the same in any order, and any number of bodies can join one row.
{% include "physics/contacts/earliest_contact.wgsl" %}
{{ read(trial_velocity) }} {{ atomic(mergers, survivors, merger_rows, joiners, earliest) }}

// The words of the scales: the greatest of each among the joining bodies.
const MASS_SCALE = 0u;
const OFFSET_SCALE = 1u;
const SPEED_SCALE = 2u;
const RADIUS_SCALE = 3u;
const FIRST_SUM = 4u;

// The numbers of the sums. The last two are vectors.
const WEIGHT = 0u;
const MASS_LOW = 1u;
const VOLUME = 2u;
const OFFSET = 3u;
const MOMENTUM = 6u;

const SURVIVOR = FIRST_SUM + 2u * (MOMENTUM + 3u);

// A sum's high word counts sixteenths, which leaves it room for 2^27 bodies.
const HIGH_COUNTS = 16.0;
const LOW_COUNTS = 4294967296.0;

// A thread for every LIST_SHARE slots goes through the joining bodies and the mergers.
fn list_stride() -> u32 {
    return clock.bodies / LIST_SHARE + 1u;
}

// How many of a list's `count` there are for thread `index` to look among.
fn listed_for(index: u32, count: u32) -> u32 {
    return select(count, 0u, halted() || index >= list_stride());
}

// The second body's velocity from the first's.
fn trial_motion(first: u32, second: u32) -> vec3f {
    return ds_difference(unpack_velocity(get_trial_velocity(second)), unpack_velocity(get_trial_velocity(first)));
}

fn row_start(row: u32) -> u32 {
    return MERGER_WORDS * row;
}

fn scale_of(start: u32, which: u32) -> f32 {
    return bitcast<f32>(get_mergers(start + which));
}

// In two's complement, low word first.
fn negated(words: vec2u) -> vec2u {
    return vec2u(0u - words.x, ~words.y + u32(words.x == 0u));
}

// `share` is from −1 to 1, and is kept to 36 binary places.
fn add_share(start: u32, which: u32, share: f32) {
    let scaled = HIGH_COUNTS * min(abs(share), 1.0);
    let size = vec2u(u32(fract(scaled) * LOW_COUNTS), u32(scaled));
    let words = select(size, negated(size), share < 0.0);
    let low_word = start + FIRST_SUM + 2u * which;
    let before = atomic_add_mergers(low_word, words.x);
    let carry = u32(before + words.x < before);
    atomic_add_mergers(low_word + 1u, words.y + carry);
}

fn sum_of(start: u32, which: u32) -> f32 {
    let low_word = start + FIRST_SUM + 2u * which;
    let words = vec2u(get_mergers(low_word), get_mergers(low_word + 1u));
    let negative = bitcast<i32>(words.y) < 0;
    let size = select(words, negated(words), negative);
    return select(1.0, -1.0, negative) * (f32(size.y) + f32(size.x) / LOW_COUNTS) / HIGH_COUNTS;
}

fn vector_sum(start: u32, which: u32) -> vec3f {
    return vec3f(sum_of(start, which), sum_of(start, which + 1u), sum_of(start, which + 2u));
}
