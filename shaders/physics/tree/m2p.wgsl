// M2P: a wide leaf beside a dense region would be near to all of it, so each of its bodies walks that region
// by itself, as in Barnes & Hut (1986). A team takes one body at a time.
{% set team = m2p_lanes %}
{% set solo_width = 64 %}
{% set writes_lists = false %}
{% set moment_access = "read" %}
{% include "physics/common.wgsl" %}
{% include "physics/faults.wgsl" %}
{% include "physics/pair.wgsl" %}
{% include "gpu/team.wgsl" %}
{% include "physics/index/levels.wgsl" %}
{% include "physics/index/cell.wgsl" %}
{% include "physics/tree/expansions.wgsl" %}
{% include "physics/index/list.wgsl" %}
{% include "physics/tree/acceptance.wgsl" %}
{% include "physics/index/traversal.wgsl" %}
{{ read(lists, wide_leaves, order) }} {{ write(field) }}

const LEAF = {{ leaf }}u;
// A lone walk meets many more cells than a leaf's lists hold, so each is allowed this share of the error.
const LONE_SHARE = 0.2;

var<private> leaf_centre: DoubleSingle;
var<private> from_centre: vec3f;
var<private> own: Receiver;
var<private> tolerance: f32;
var<private> sum: vec4f;

fn visit(at: u32, source: Cell) -> u32 {
    let offset = ds_difference(source.centre, leaf_centre) - from_centre;
    if is_accepted(at, source, offset, 0.0, CellSoftening(own.half_square, 0.0), tolerance) {
        let apart = separation(-offset, source.mass, pair_square(own.half_square, softening_of_cell(at).half_square));
        let far = m2p(moments_at(at), apart, scale_of(source) * apart.inverse);
        sum = joined(sum, {{ "vec4f(far.xyz, with_rate(0.0, source.mass + own.mass, apart.inverse, source.mass > 0.0))" if rates else "far" }});
    } else if is_leaf(at) {
        for (var body = source.first; body < source.first + source.count; body++) {
            let other = sorted_body(body);
            sum = add_pair(sum, own, offset + other.xyz, other.w, sorted_half_square(body), false);
        }
    } else {
        return DESCEND;
    }
    return DONE;
}

{% if team > 1 %}
var<workgroup> lane_sums: array<vec4f, TEAM>;
{% endif %}

fn walk_for(leaf: u32, body: u32, lane: u32) {
    let header = get_lists(leaf);
    from_centre = sorted_body(body).xyz;
    own = Receiver(sorted_body(body).w, sorted_half_square(body));
    tolerance = LONE_SHARE * clock.tolerance * exp2(header.log_acceleration);
    sum = vec4f(0.0);
    traverse(header.per_body_first, header.per_body_count, 0u, 0u, lane);
{% if team > 1 %}
    lane_sums[lane] = sum;
    workgroupBarrier();
    if lane > 0u {
        return;
    }
    for (var other = 1u; other < TEAM; other++) {
        sum = joined(sum, lane_sums[other]);
    }
{% endif %}
    let slot = get_order(body);
    set_field(slot, joined(get_field(slot), as_field(vec4f(sum.xyz, {{ "sum.w" if potential or rates else "0.0" }}))));
}

fn run(thread: u32, group: u32, lane: u32) {
    let tasks = team_broadcast(select(LEAF * signals_wide_leaves(), 0u, halted() || thread / TEAM >= args.teams), lane);
    for (var task = task_of(thread, group); task < tasks; task += args.teams) {
        let leaf = get_wide_leaves(task / LEAF);
        let receiver = cell_at(leaf);
        leaf_centre = receiver.centre;
        if task % LEAF < active_parts(leaf, receiver) {
            rounds = 0u;
            visits = 0u;
            walk_for(leaf, receiver.first + task % LEAF, lane);
{% if body_traversals is defined %}
            {{ write(body_traversals) }}
            if thread % TEAM == 0u {
                set_body_traversals(receiver.first + task % LEAF, vec2u(rounds, visits));
            }
{% endif %}
        }
    }
    check_loops_ran();
}
