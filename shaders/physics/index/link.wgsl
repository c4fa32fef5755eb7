// Gives each cell its first child or body, and the cell that a walk visits after it and all below it.
// A thread takes one word of marks.
{% include "physics/common.wgsl" %}
{% include "physics/faults.wgsl" %}
{% include "physics/index/marks.wgsl" %}
{% include "physics/index/levels.wgsl" %}
{% include "physics/index/links.wgsl" %}
{% include "gpu/subgroup_order.wgsl" %}
{{ read(marks, counts) }} {{ write(links) }} {{ entry(64) }}

fn marks_of(level: u32, word: u32) -> u32 {
    return get_marks(TILE_WORDS * level * mark_tiles() + word);
}

// The first cell of `level` that begins in `word` or later.
fn first_cell(level: u32, word: u32) -> u32 {
    var cell = level_start(level) + get_counts(level * mark_tiles() + word / TILE_WORDS);
    for (var earlier = word - word % TILE_WORDS; earlier < word; earlier++) {
        cell += countOneBits(marks_of(level, earlier));
    }
    return cell;
}

fn cell_at(level: u32, word: u32, bit: u32) -> u32 {
    return first_cell(level, word) + countOneBits(marks_of(level, word) & ((1u << bit) - 1u));
}

fn run(word: u32, group: u32, lane: u32) {
    // This kernel runs before all that rely on it.
    if group == 0u && !subgroups_are_in_order(lane) {
        raise(ODD_SUBGROUPS);
    }
    if word >= TILE_WORDS * mark_tiles() || halted() {
        return;
    }
    for (var level = 0u; level < args.levels; level++) {
        if level_start(level) + level_size(level) >= level_start(level + 1u) {
            raise(CELLS_FULL);
            return;
        }
    }
    var leaf = first_cell(0u, word);
    for (var bits = marks_of(0u, word); bits != 0u; bits &= bits - 1u) {
        let bit = firstTrailingBit(bits);
        let body = 32u * word + bit;
        // The cells that begin at this body, from its leaf up, are each the first child of the next.
        var top = 0u;
        var highest = leaf;
        set_links(first_link(leaf), body);
        while top + 1u < args.levels && ((marks_of(top + 1u, word) >> bit) & 1u) != 0u {
            top++;
            let cell = cell_at(top, word, bit);
            set_links(first_link(cell), highest);
            highest = cell;
        }
        // The highest of them follows all those that end here.
        if body > 0u {
            set_links(next_link(leaf - 1u), highest);
            for (var level = 1u; level <= top; level++) {
                set_links(next_link(cell_at(level, word, bit) - 1u), highest);
            }
        }
        leaf++;
    }
}
