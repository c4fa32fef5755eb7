// Marks where cells begin. The cells of level k are the largest key prefixes that hold at most
// LEAF * 8^k bodies, so a gap between two bodies is marked by the size of the prefix that it splits.
// docs/gravity.md has a diagram.
{% include "physics/common.wgsl" %}
{% include "physics/faults.wgsl" %}
{% include "physics/index/key.wgsl" %}
{% include "physics/index/marks.wgsl" %}
{{ read(sorted_keys) }} {{ write(marks, counts) }} {{ entry(mark_tile) }}

// Depths from here on are within one shell. It lies above all that the exponents can give.
const IN_SHELL = 512u;
// Bodies in different eighths of a shell never share a leaf, which keeps escapers apart.
const ALWAYS_SPLIT = IN_SHELL + SHELL_BITS + 3u;
const SAME_KEY = IN_SHELL + 128u;
const OCTANT_BITS = CLASS_BITS + SIGN_BITS;
const EXPONENTS = 1u << EXPONENT_BITS;
const BACKWARDS = 0xffffffffu;

var<workgroup> group_marks: array<atomic<u32>, TILE_WORDS * MOST_LEVELS>;

// The words past those that were sorted are zero, and need not be read.
fn key_at(index: u32) -> vec4u {
    return select(vec4u(0u), get_sorted_keys(index), vec4u(0u, 1u, 2u, 3u) < vec4u(KEY_WORDS));
}

// The leading bits in which two keys agree: 128 if they are the same.
fn shared_bits(differs: vec4u) -> u32 {
    let word = select(select(select(3u, 2u, differs.z != 0u), 1u, differs.y != 0u), 0u, differs.x != 0u);
    let bits = select(select(select(differs.w, differs.z, word == 2u), differs.y, word == 1u), differs.x, word == 0u);
    return 32u * word + countLeadingZeros(bits);
}

// How deep the prefix of two bodies runs. The class and the signs come first. Then each exponent is one level, from the
// largest down, which splits the outermost shell of an octant from all that is inside it. Then come the bits within a
// shell. Bodies with the same key are told apart by their places in the order.
fn shared_depth(key: vec4u, index: u32, other_index: u32) -> u32 {
    let other = key_at(other_index);
    let bits = shared_bits(key ^ other);
    let outer_exponent = (max(key.x, other.x) >> (32u - SHELL_BITS)) % EXPONENTS;
    let among_shells = select(OCTANT_BITS + (EXPONENTS - 1u - outer_exponent), bits, bits < OCTANT_BITS);
    let by_index = select(0u, countLeadingZeros(index ^ other_index), bits == 128u);
    return select(IN_SHELL + bits + by_index, among_shells, bits < SHELL_BITS);
}

// How many of the `room` bodies past `index`, in direction `step`, share `depth`: a galloping search.
fn reach(index: u32, step: u32, room: u32, depth: u32) -> u32 {
    let key = key_at(index);
    var inside = 0u;
    var outside = room + 1u;
    while outside - inside > 1u {
        let probe = min(4u * inside + 1u, (inside + outside) / 2u);
        if shared_depth(key, index, index + step * probe) >= depth {
            inside = probe;
        } else {
            outside = probe;
        }
    }
    return inside;
}

// The number of levels at which a cell begins at `index`. Both ends begin one at every level.
fn height(index: u32) -> u32 {
    if index == 0u || index >= clock.bodies {
        return select(args.levels, 0u, index > clock.bodies);
    }
    let depth = shared_depth(key_at(index), index, index - 1u);
    let before = 1u + reach(index - 1u, BACKWARDS, index - 1u, depth);
    let after = 1u + reach(index, 1u, clock.bodies - 1u - index, depth);
    let size = before + after;
    if size <= LEAF {
        return u32(depth < ALWAYS_SPLIT);
    }
    if depth >= SAME_KEY && args.can_lengthen != 0u {
        raise(KEYS_SHORT);
    }
    // Each level holds 2^3 times as many.
    return min(1u + firstLeadingBit((size - 1u) / LEAF) / 3u, args.levels);
}

// An index that is only refitted keeps its marks, which are counted again.
fn run(index: u32, tile: u32, lane: u32) {
    if lane < TILE_WORDS * MOST_LEVELS {
        atomicStore(&group_marks[lane], 0u);
    }
    if group_halted(lane) {
        return;
    }
    if clock.rebuilds != 0u {
        let levels = height(index);
        for (var level = 0u; level < levels; level++) {
            atomicOr(&group_marks[TILE_WORDS * level + lane / 32u], 1u << (lane % 32u));
        }
    }
    workgroupBarrier();
    if lane >= args.levels {
        return;
    }
    let level_tile = lane * mark_tiles() + tile;
    var count = 0u;
    for (var word = 0u; word < TILE_WORDS; word++) {
        if clock.rebuilds != 0u {
            set_marks(TILE_WORDS * level_tile + word, atomicLoad(&group_marks[TILE_WORDS * lane + word]));
        }
        count += countOneBits(get_marks(TILE_WORDS * level_tile + word));
    }
    set_counts(level_tile, count);
}
