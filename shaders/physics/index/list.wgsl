// An interaction list is a chain of segments in `list_entries`. Each holds SEGMENT cells, then the start of the next.
// The last may be shorter.
{{ read(list_entries) }}

const SEGMENT = {{ segment }}u;

// What is left of a list.
struct List { segment: u32, offset: u32, count: u32 }

fn list_from(first: u32, count: u32) -> List {
    return List(first, 0u, count);
}

fn left_in_segment(list: List) -> u32 {
    return min(list.count, SEGMENT - list.offset);
}

// `index` must be below `left_in_segment`.
fn entry_of(list: List, index: u32) -> u32 {
    return get_list_entries(list.segment + list.offset + index);
}

// Passes over `entries`, which must not exceed SEGMENT or what is left.
fn skip(list: ptr<function, List>, entries: u32) {
    list.count -= entries;
    list.offset += entries;
    if list.offset >= SEGMENT && list.count > 0u {
        list.segment = get_list_entries(list.segment + SEGMENT);
        list.offset -= SEGMENT;
    }
}

fn take(list: ptr<function, List>) -> u32 {
    let cell = entry_of(*list, 0u);
    skip(list, 1u);
    return cell;
}

{% if is_software %}
{% include "gpu/loop_limit.wgsl" %}
{% include "physics/faults.wgsl" %}
{% endif %}

fn check_loops_ran() {
{% if is_software %}
    if loops_were_cut() {
        raise(LOOP_CUT);
    }
{% endif %}
}
