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

struct Growing { head: u32, at: u32, count: u32 }

fn append(list: ptr<function, Growing>, entry: u32, shard: u32) {
    if list.at % 16u == 15u {
        var chunk = add_chunks_taken(32u * shard, 1u);
        if chunk >= args.c {
            raise(LISTS_FULL);
            chunk = 0u;
        }
        let start = 16u * (chunk * SHARDS + shard);
        if list.count == 0u {
            list.head = start;
        } else {
            set_pool(list.at, start);
        }
        list.at = start;
    }
    set_pool(list.at, entry);
    list.at++;
    list.count++;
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

    var far = Growing(0u, 15u, 0u);
    var open = far;
    var stray = far;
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
        let offset = wide_difference(source.centre, receiver.centre);
        let related = at == own || at == parent;
        let small = source.radius <= select(1.0, 0.5, args.a == 0u) * receiver.radius;
        var next = source.next;
        if source.mass == 0.0 {
        } else if !related && is_far(source, offset, receiver.radius, allowance) {
            append(&far, at, own % SHARDS);
        } else if at == own || is_leaf(at) || (small && !related && args.a != 0u) {
            append(&open, at, own % SHARDS);
        } else if small && !related {
            append(&stray, at, own % SHARDS);
        } else {
            next = source.first;
        }
        at = next;
    }
    set_notes(2u * own + LISTS, vec4u(far.head, far.count, open.head, open.count));
    set_notes(2u * own + FAMILY, vec4u(stray.head, stray.count, parent, family.w));
    check_loops_ran();
}
