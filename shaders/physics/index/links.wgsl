// Two words of `links` for each cell, which hold its `first` and `next` until the cell itself is built.
{{ read(links) }}

fn first_link(cell: u32) -> u32 { return 2u * cell; }
fn next_link(cell: u32) -> u32 { return 2u * cell + 1u; }

// A cell ends where the one beside it begins.
fn linked_count(cell: u32) -> u32 {
    return get_links(first_link(cell + 1u)) - get_links(first_link(cell));
}
