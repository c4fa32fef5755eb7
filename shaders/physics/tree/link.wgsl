// Gives each cell its first child or body, and the cell that a walk visits after it and all
// below it. A thread takes one word of marks; `args.a` is the number of levels.
{% include "physics/common.wgsl" %}
{% include "physics/tree/marks.wgsl" %}
{% include "physics/tree/levels.wgsl" %}
{{ array("marks", "u32", "read") }}
{{ array("table", "u32", "read") }}
{{ array("links", "u32", "write") }}
{{ array("chunks_taken", "u32", "write") }}
{{ entry(64) }}

fn marks_of(level: u32, word: u32) -> u32 {
    return get_marks(8u * level * mark_tiles() + word);
}

// The first cell of `level` that begins in `word` or later.
fn first_cell(level: u32, word: u32) -> u32 {
    var cell = level_start(level) + get_table(level * mark_tiles() + word / 8u);
    for (var earlier = word & ~7u; earlier < word; earlier++) {
        cell += countOneBits(marks_of(level, earlier));
    }
    return cell;
}

fn cell_at(level: u32, word: u32, bit: u32) -> u32 {
    return first_cell(level, word) + countOneBits(marks_of(level, word) & ((1u << bit) - 1u));
}

fn run(word: u32, group: u32, lane: u32) {
    if group == 0u {
        // The first chunk of each shard takes the writes of lists that did not fit.
        set_chunks_taken(32u * lane, 1u);
    }
    if word >= 8u * mark_tiles() || halted() {
        return;
    }
    for (var level = 0u; level < args.a; level++) {
        if level_start(level) + level_size(level) >= level_start(level + 1u) {
            raise(CELLS_FULL);
            return;
        }
    }
    var leaf = first_cell(0u, word);
    for (var bits = marks_of(0u, word); bits != 0u; bits &= bits - 1u) {
        let bit = firstTrailingBit(bits);
        let body = 32u * word + bit;
        var top = 0u;
        var highest = leaf;
        set_links(2u * leaf, body);
        while top + 1u < args.a && ((marks_of(top + 1u, word) >> bit) & 1u) != 0u {
            top++;
            let cell = cell_at(top, word, bit);
            set_links(2u * cell, highest);
            highest = cell;
        }
        if body > 0u {
            set_links(2u * leaf - 1u, highest);
            for (var level = 1u; level <= top; level++) {
                set_links(2u * cell_at(level, word, bit) - 1u, highest);
            }
        }
        leaf++;
    }
}
