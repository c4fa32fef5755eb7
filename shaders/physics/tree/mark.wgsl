// Marks where cells begin. The cells of level k are the largest key prefixes that hold at most
// LEAF * 8^k bodies, so a gap between two bodies is marked by the size of the prefix that it splits.
// docs/gravity.md has a diagram.
{% include "physics/common.wgsl" %}
{% include "physics/faults.wgsl" %}
{% include "physics/tree/marks.wgsl" %}
{{ read(sorted_keys) }} {{ write(marks, counts) }} {{ entry(mark_tile) }}

const IN_SHELL = 512u;
// Bodies in different eighths of a shell never share a leaf, which keeps escapers apart.
const ALWAYS_SPLIT = IN_SHELL + {{ class_bits }}u + 14u;
const SAME_KEY = IN_SHELL + 128u;

var<workgroup> group_marks: array<atomic<u32>, TILE_WORDS * MOST_LEVELS>;

// The words past the bits that were sorted are zero, and need not be read.
fn key_at(index: u32) -> vec4u {
    let key = get_sorted_keys(index);
    return vec4u({% for word in range(4) %} {% if 32 * word < key_bits %} key[{{ word }}] {% else %} 0u {% endif %}, {% endfor %});
}

// How deep the prefix of two bodies runs. The class and the signs come first. Then each exponent is one level, from the largest
// down, which splits the outermost shell of an octant from all that is inside it. Then come the bits within a shell.
fn shared_depth(key: vec4u, index: u32, other_index: u32) -> u32 {
    let other = key_at(other_index);
    let differs = key ^ other;
    let word = select(select(select(3u, 2u, differs.z != 0u), 1u, differs.y != 0u), 0u, differs.x != 0u);
    let bits = select(select(select(differs.w, differs.z, word == 2u), differs.y, word == 1u), differs.x, word == 0u);
    let depth = 32u * word + countLeadingZeros(bits);
    let shell_depth = select({{ class_bits }}u + 258u - ((max(key.x, other.x) >> (21u - {{ class_bits }}u)) & 255u), depth, depth < {{ class_bits }}u + 3u);
    let by_index = select(0u, countLeadingZeros(index ^ other_index), bits == 0u);
    return select(IN_SHELL + depth + by_index, shell_depth, depth < {{ class_bits }}u + 11u);
}

// How many of the `room` bodies past `index`, in direction `step`, share `depth`: a galloping search.
fn reach(key: vec4u, index: u32, step: u32, room: u32, depth: u32) -> u32 {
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
    let key = key_at(index);
    let depth = shared_depth(key, index, index - 1u);
    let size = 2u + reach(key_at(index - 1u), index - 1u, 0xffffffffu, index - 1u, depth)
        + reach(key, index, 1u, clock.bodies - 1u - index, depth);
    if size <= LEAF {
        return u32(depth < ALWAYS_SPLIT);
    }
    if depth >= SAME_KEY && args.can_lengthen != 0u {
        raise(KEYS_SHORT);
    }
    return min(1u + firstLeadingBit((size - 1u) / LEAF) / 3u, args.levels);
}

fn run(index: u32, tile: u32, lane: u32) {
    if lane < TILE_WORDS * MOST_LEVELS {
        atomicStore(&group_marks[lane], 0u);
    }
    if group_halted(lane) {
        return;
    }
    let levels = height(index);
    for (var level = 0u; level < levels; level++) {
        atomicOr(&group_marks[TILE_WORDS * level + lane / 32u], 1u << (lane % 32u));
    }
    workgroupBarrier();
    if lane < args.levels {
        var count = 0u;
        for (var word = 0u; word < TILE_WORDS; word++) {
            let bits = atomicLoad(&group_marks[TILE_WORDS * lane + word]);
            set_marks(TILE_WORDS * (lane * mark_tiles() + tile) + word, bits);
            count += countOneBits(bits);
        }
        set_counts(lane * mark_tiles() + tile, count);
    }
}
