// Builds a cell's three interaction lists. In a vector, they come in the order FAR, OPEN, PER_BODY.
{{ write(list_entries) }} {{ atomic(shard_words) }}

var<private> shard: u32;
var<private> list_firsts: vec3u;
var<private> list_counts: vec3u;
// The start of each list's latest segment.
var<private> list_tails: vec3u;

// One counter for all cells would be the slowest part of the walk, so each shard has its own part of the entries.
// A list that does not fit is written to the first segment, which belongs to no shard.
fn allocate(words: u32) -> u32 {
    let used = atomic_add_shard_words(SHARD_STRIDE * shard, words);
    if used + words > args.shard_room {
        raise(LISTS_FULL);
        return 0u;
    }
    return SEGMENT + 1u + shard * args.shard_room + used;
}

fn is_list(verdict: u32) -> vec3<bool> {
    return vec3u(verdict) == vec3u(FAR, OPEN, PER_BODY);
}

fn part(values: vec3u, verdict: u32) -> u32 {
    return select(select(values.z, values.y, verdict == OPEN), values.x, verdict == FAR);
}

// Makes `start` the latest segment of a list that holds `stored` entries so far.
fn chain(verdict: u32, stored: u32, start: u32, writes: bool) {
    if stored == 0u {
        list_firsts = select(list_firsts, vec3u(start), is_list(verdict));
    } else if writes {
        set_list_entries(part(list_tails, verdict) + SEGMENT, start);
    }
    list_tails = select(list_tails, vec3u(start), is_list(verdict));
}

{% if team == 1 %}
// One path serves all three lists, so that the lanes do not part.
fn append(verdict: u32, cell: u32) {
    if any(is_list(verdict)) {
        let count = part(list_counts, verdict);
        if count % SEGMENT == 0u {
            chain(verdict, count, allocate(SEGMENT + 1u), true);
        }
        set_list_entries(part(list_tails, verdict) + count % SEGMENT, cell);
        list_counts += vec3u(is_list(verdict));
    }
}

fn finish_lists(lane: u32) {}
{% else %}
// Entries wait in a ring until a segment is full or the walk ends, so most cells take one atomic and waste no word.
const RING = SEGMENT + TEAM;

var<workgroup> rings: array<u32, TEAMS * 3u * RING>;
var<private> stored_counts: vec3u;

fn ring_index(verdict: u32, rank: u32) -> u32 {
    return (3u * team_rank + verdict - FAR) * RING + rank % RING;
}

fn store(verdict: u32, count: u32, start: u32, lane: u32) {
    let stored = part(stored_counts, verdict);
    chain(verdict, stored, start, lane == 0u && count > 0u);
    for (var index = lane; index < count; index += TEAM) {
        set_list_entries(start + index, rings[ring_index(verdict, stored + index)]);
    }
    stored_counts += count * vec3u(is_list(verdict));
}

// The broadcast's barrier also covers the writes to the rings.
fn allocate_together(words: u32, lane: u32) -> u32 {
    var start = 0u;
    if lane == 0u {
        start = allocate(words);
    }
    return team_broadcast(start, lane);
}

// `before` and `total` have a byte for each verdict. `waiting` counts the entries in the rings: browsers do not let
// a private variable steer barriers.
fn append(verdict: u32, cell: u32, before: u32, total: u32, waiting: ptr<function, vec3u>, lane: u32) {
    if any(is_list(verdict)) {
        rings[ring_index(verdict, part(list_counts, verdict) + votes_for(verdict, before))] = cell;
    }
    let added = vec3u(votes_for(FAR, total), votes_for(OPEN, total), votes_for(PER_BODY, total));
    list_counts += added;
    *waiting += added;
    if any(*waiting >= vec3u(SEGMENT)) {
        for (var list = FAR; list <= PER_BODY; list++) {
            if part(*waiting, list) >= SEGMENT {
                store(list, SEGMENT, allocate_together(SEGMENT + 1u, lane), lane);
                *waiting -= SEGMENT * vec3u(is_list(list));
            }
        }
    }
}

fn finish_lists(lane: u32) {
    let left = list_counts - stored_counts;
    let start = allocate_together(left.x + left.y + left.z, lane);
    let fits = u32(start != 0u);
    store(FAR, fits * left.x, start, lane);
    store(OPEN, fits * left.y, start + left.x, lane);
    store(PER_BODY, fits * left.z, start + left.x + left.y, lane);
}
{% endif %}
