// Each cell of level `args.a` sorts what its parent left open into three lists: far enough for
// an expansion, open for its children (for a leaf: near), and for a wide leaf's bodies to walk.
// `args.b` marks the top level, and `args.c` is the number of chunks in each shard of the pool.
{% include "physics/common.wgsl" %}
{% include "physics/tree/levels.wgsl" %}
{% include "physics/tree/cell.wgsl" %}
{% include "physics/tree/list.wgsl" %}
{% include "physics/tree/opening.wgsl" %}
{{ block("clock", "Clock", "uniform") }}
{{ array("notes", "vec4u", "write") }}
{{ array("pool", "u32", "write") }}
{{ array("chunks_taken", "u32", "atomic") }}
{{ entry(walk_width) }}

// One counter for all would be the slowest part of the walk.
const SHARDS = 64u;

// A list that grows is its head, its length, and the word that comes next.
const EMPTY_LIST = vec3u(0u, 0u, 15u);

fn appended(list: vec3u, entry: u32, shard: u32) -> vec3u {
    var at = list.z;
    if at % 16u == 15u {
        var chunk = add_chunks_taken(32u * shard, 1u);
        if chunk >= args.c {
            raise(LISTS_FULL);
            chunk = 0u;
        }
        at = 16u * (chunk * SHARDS + shard);
        if list.y != 0u {
            set_pool(list.z, at);
        }
    }
    set_pool(at, entry);
    return vec3u(select(list.x, at, list.y == 0u), list.y + 1u, at + 1u);
}

// The next cell that the parent left open. At the top, every cell of the level is.
fn take_open(open: ptr<function, List>) -> u32 {
    if args.b != 0u {
        open.count--;
        return level_start(args.a) + open.count;
    }
    return take(open);
}

fn run(index: u32, group: u32, lane: u32) {
    if halted() || index >= level_size(args.a) {
        return;
    }
    let own = level_start(args.a) + index;
    let receiver = cell_at(own);
    let family = get_notes(2u * own + FAMILY);
    let parent = family.z;
    var inherited = List(0u, level_size(args.a));
    if args.b == 0u {
        let lists = get_notes(2u * parent + LISTS);
        inherited = List(lists.z, lists.w);
    }
    // An error in a higher cell reaches more bodies, so it is allowed less.
    let allowance = clock.tolerance * exp2(bitcast<f32>(family.w) - f32(args.a));

    var far = EMPTY_LIST;
    var open = EMPTY_LIST;
    var stray = EMPTY_LIST;
    var at = 0u;
    var end = 0u;
    // One loop with no stack, so that the lanes of a subgroup stay together.
    while at != end || inherited.count > 0u {
        let fresh = at == end;
        if fresh {
            at = take_open(&inherited);
        }
        let source = cell_at(at);
        end = select(end, source.next, fresh);
        let offset = offset_to_cell(at, source.centre.high, receiver.centre, 1e-3);
        let related = at == own || at == parent;
        let small = source.radius <= select(1.0, 0.5, args.a == 0u) * receiver.radius;
        let to_far = !related && is_far(source, offset, receiver.radius, allowance);
        let to_open = !to_far && (at == own || is_leaf(at) || (small && !related && args.a != 0u));
        let to_stray = !to_far && !to_open && small && !related;
        let listed = to_far || to_open || to_stray;
        // One append serves all three lists, so that the lanes do not part.
        if listed && source.mass != 0.0 {
            let list = appended(select(select(stray, open, to_open), far, to_far), at, own % SHARDS);
            far = select(far, list, to_far);
            open = select(open, list, to_open);
            stray = select(stray, list, to_stray);
        }
        at = select(source.first, source.next, listed || source.mass == 0.0);
    }
    set_notes(2u * own + LISTS, vec4u(far.xy, open.xy));
    set_notes(2u * own + FAMILY, vec4u(stray.xy, parent, family.w));
    check_loops_ran();
}
