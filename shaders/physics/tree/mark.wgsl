// Marks where cells begin. The cells of level k are the largest key prefixes that hold at most
// LEAF * 8^k bodies, so a gap between two bodies is marked by the size of the prefix that it splits.
// `args.a` is the number of levels, and `args.b` says whether longer keys are to be had.
{% include "physics/common.wgsl" %}
{% include "physics/group.wgsl" %}
{% include "physics/tree/marks.wgsl" %}
{{ array("sorted", "vec4u", "read") }}
{{ array("marks", "u32", "write") }}
{{ array("table", "u32", "write") }}
{{ entry(256) }}

const IN_SHELL = 512u;
// Bodies in different eighths of a shell never share a leaf, which keeps escapers apart.
const ALWAYS_SPLIT = IN_SHELL + 14u;
const SAME_KEY = IN_SHELL + 128u;

var<workgroup> group_marks: array<atomic<u32>, 128>;

// The words past the bits that were sorted are zero, and need not be read.
fn key_at(index: u32) -> vec4u {
    let key = get_sorted(index);
    return vec4u({% for word in range(4) %} {% if 32 * word < key_bits %} key[{{ word }}] {% else %} 0u {% endif %}, {% endfor %});
}

// How deep the prefix of two bodies runs. An octant sheds its shells from the outside in.
fn shared_depth(key: vec4u, index: u32, other_index: u32) -> u32 {
    let other = key_at(other_index);
    let differs = key ^ other;
    let word = select(select(select(3u, 2u, differs.z != 0u), 1u, differs.y != 0u), 0u, differs.x != 0u);
    let bits = select(select(select(differs.w, differs.z, word == 2u), differs.y, word == 1u), differs.x, word == 0u);
    let depth = 32u * word + countLeadingZeros(bits);
    let shell_depth = select(258u - ((max(key.x, other.x) >> 21u) & 255u), depth, depth < 3u);
    let by_index = select(0u, countLeadingZeros(index ^ other_index), bits == 0u);
    return select(IN_SHELL + depth + by_index, shell_depth, depth < 11u);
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
    if index == 0u || index >= params.bodies {
        return select(args.a, 0u, index > params.bodies);
    }
    let key = key_at(index);
    let depth = shared_depth(key, index, index - 1u);
    let size = 2u + reach(key_at(index - 1u), index - 1u, 0xffffffffu, index - 1u, depth)
        + reach(key, index, 1u, params.bodies - 1u - index, depth);
    if size <= LEAF {
        return u32(depth < ALWAYS_SPLIT);
    }
    if depth >= SAME_KEY && args.b != 0u {
        raise(KEYS_SHORT);
    }
    return min(1u + firstLeadingBit((size - 1u) / LEAF) / 3u, args.a);
}

fn run(index: u32, tile: u32, lane: u32) {
    if lane < 128u {
        atomicStore(&group_marks[lane], 0u);
    }
    if group_halted(lane) {
        return;
    }
    let levels = height(index);
    for (var level = 0u; level < levels; level++) {
        atomicOr(&group_marks[8u * level + lane / 32u], 1u << (lane % 32u));
    }
    workgroupBarrier();
    if lane < args.a {
        var count = 0u;
        for (var word = 0u; word < 8u; word++) {
            let bits = atomicLoad(&group_marks[8u * lane + word]);
            set_marks(8u * (lane * mark_tiles() + tile) + word, bits);
            count += countOneBits(bits);
        }
        set_table(lane * mark_tiles() + tile, count);
    }
}
