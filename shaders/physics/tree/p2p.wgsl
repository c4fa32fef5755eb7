// P2P: sums the pairs between a leaf and the leaves of its open list, and starts the field with them.
{% set team = p2p_lanes %}
{% set solo_width = near_width %}
{% include "physics/common.wgsl" %}
{% include "physics/pair.wgsl" %}
{% include "gpu/team.wgsl" %}
{% include "physics/index/levels.wgsl" %}
{% include "physics/index/cell.wgsl" %}
{% include "physics/index/list.wgsl" %}
{% include "physics/index/target_group.wgsl" %}
{% include "physics/tree/cell_softening.wgsl" %}
{{ read(lists, order) }} {{ write(field) }}

// Sources that a lane takes at once.
const SOURCES = {{ near_sources }}u;

// It expects `leaf`, and its `first` and `last` targets.
{% macro load_targets() %}
    {% for t in range(near_targets) %}
    let target{{ t }} = sorted_body(min(first + {{ t }}u, last)).xyz;
    let traits{{ t }} = Receiver(sorted_body(min(first + {{ t }}u, last)).w, sorted_half_square(min(first + {{ t }}u, last)));
    var sum{{ t }} = vec4f(0.0);
    {% endfor %}
    let header = get_lists(leaf);
    var near = list_from(header.open_first, header.open_count);
{% endmacro %}

// It expects `source`, with its mass in w, `source_half_square` and `source_index`.
{% macro add_source() %}
    {% for t in range(near_targets) %}
    sum{{ t }} = add_pair(sum{{ t }}, traits{{ t }}, source.xyz - target{{ t }}, source.w, source_half_square, source_index == first + {{ t }}u);
    {% endfor %}
{% endmacro %}

{% if team == 1 %}
{{ read(target_groups) }}

// A lane takes a target group, and reads its own sources.
fn run(index: u32, group: u32, lane: u32) {
    if halted() || index >= signals_target_groups() {
        return;
    }
    let number = get_target_groups(index);
    let leaf = leaf_of_group(number);
    let receiver = cell_at(leaf);
    let first = first_of_group(number, receiver);
    let last = receiver.first + active_parts(leaf, receiver) - 1u;
    {{ load_targets() }}
    var shift = vec3f(0.0);
    var at = 0u;
    var end = 0u;
    // One loop over all sources, so that lanes with leaves of different sizes stay busy.
    while at < end || near.count > 0u {
        if at >= end {
            let source = cell_at(take(&near));
            shift = ds_difference(source.centre, receiver.centre);
            at = source.first;
            end = at + source.count;
        }
    {% for u in range(near_sources) %} {
        let source_index = at + {{ u }}u;
        let body = sorted_body(min(source_index, end - 1u));
        let source = vec4f(body.xyz + shift, select(0.0, body.w, source_index < end));
        let source_half_square = sorted_half_square(min(source_index, end - 1u));
        {{ add_source() }}
    } {% endfor %}
        at += SOURCES;
    }
    {% for t in range(near_targets) %}
    if first + {{ t }}u <= last {
        set_field(get_order(first + {{ t }}u), as_field(sum{{ t }}));
    }
    {% endfor %}
    check_loops_ran();
}
{% else %}
const TILE = {{ p2p_tile }}u;

// A batch is the near leaves that the lanes read at once. Its bodies are numbered end to end.
// For each leaf: its centre from the receiver's, what takes a body's number to its index, and the number past its last.
var<workgroup> batch_shifts: array<vec4f, TEAM>;
var<workgroup> batch_starts: array<u32, TEAM>;
var<workgroup> batch_ends: array<u32, TEAM>;
// Sources about the receiver's centre, packed without gaps, and then massless ones to fill the last SOURCES.
var<workgroup> tile: array<vec4f, TILE + SOURCES>;
{% if own_softening %}
var<workgroup> tile_softening: array<f32, TILE + SOURCES>;
{% endif %}
{% if potential %}
var<workgroup> tile_indices: array<u32, TILE + SOURCES>;
{% endif %}

fn half_square_in_tile(at: u32) -> f32 {
    return {% if own_softening %} tile_softening[at] {% else %} 0.0 {% endif %};
}

// Only the potential needs to know a body from itself.
fn index_in_tile(at: u32) -> u32 {
    return {% if potential %} tile_indices[at] {% else %} NONE {% endif %};
}

// Gives the number of bodies in the batch.
fn read_batch(near: ptr<function, List>, centre: DoubleSingle, lane: u32) -> u32 {
    let leaves = min(TEAM, left_in_segment(*near));
    var source = Cell();
    if lane < leaves {
        source = cell_at(entry_of(*near, lane));
    }
    skip(near, leaves);
    let before = team_scan(source.count, lane);
    let total = team_total(source.count, before, lane);
    batch_shifts[lane] = vec4f(ds_difference(source.centre, centre), 0.0);
    batch_starts[lane] = source.first - before;
    batch_ends[lane] = before + source.count;
    return total;
}

// `holder` is the batch's leaf that held this lane's last body.
fn fill_tile(base: u32, count: u32, holder: ptr<function, u32>, lane: u32) {
    for (var at = lane; at < count; at += TEAM) {
        while batch_ends[*holder] <= base + at {
            (*holder)++;
        }
        let index = batch_starts[*holder] + base + at;
        tile[at] = sorted_body(index) + batch_shifts[*holder];
        {% if own_softening %}
        tile_softening[at] = sorted_half_square(index);
    {% endif %}
    {% if potential %}
        tile_indices[at] = index;
    {% endif %}
    }
    if lane < SOURCES {
        tile[count + lane] = vec4f(0.0);
        {% if own_softening %}
        tile_softening[count + lane] = 1.0;
    {% endif %}
    }
}

// A team takes a leaf. Its lanes are split over the target groups and over slices of the sources, so a small leaf fills them too.
fn run(index: u32, leaf: u32, lane: u32) {
    if leaf >= level_size(0u) || {{ "team_broadcast(signals_halt(), lane) != 0u" if is_software else "halted()" }} {
        return;
    }
    let receiver = cell_at(leaf);
    let targets = active_parts(leaf, receiver);
    if targets == 0u {
        return;
    }
    let last = receiver.first + targets - 1u;
    let groups = groups_for(targets);
    let slices = TEAM / groups;
    let slice = lane / groups;
    let first = receiver.first + (lane - slice * groups) * TARGETS;
    {{ load_targets() }}
    var rounds = 0u;
    while near.count > 0u {
        let bodies = read_batch(&near, receiver.centre, lane);
        var holder = 0u;
        for (var base = 0u; base < bodies; base += TILE) {
            let count = min(TILE, bodies - base);
            workgroupBarrier();
            fill_tile(base, count, &holder, lane);
            rounds += (count + slices * SOURCES - 1u) / (slices * SOURCES);
            workgroupBarrier();
            for (var at = select(count, slice * SOURCES, slice < slices); at < count; at += slices * SOURCES) {
            {% for u in range(near_sources) %} {
                let source = tile[at + {{ u }}u];
                let source_half_square = half_square_in_tile(at + {{ u }}u);
                let source_index = index_in_tile(at + {{ u }}u);
                {{ add_source() }}
            } {% endfor %}
            }
        }
    }
    workgroupBarrier();
    {% for t in range(near_targets) %}
    tile[lane * TARGETS + {{ t }}u] = sum{{ t }};
    {% endfor %}
    workgroupBarrier();
    {% if near_traversals is defined %}
    {{ write(near_traversals) }}
    if lane == 0u {
        set_near_traversals(leaf, vec2u(rounds, 0u));
    }
{% endif %}
    for (var body = lane; body < targets; body += TEAM) {
        var sum = vec4f(0.0);
        for (var part = 0u; part < slices; part++) {
            sum = joined(sum, tile[part * groups * TARGETS + body]);
        }
        set_field(get_order(receiver.first + body), as_field(sum));
    }
    check_loops_ran();
}
{% endif %}
