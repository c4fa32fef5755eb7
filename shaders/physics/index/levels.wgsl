// Cells are stored level by level, leaves first.
{{ read(level_starts, row_totals) }}

fn level_start(level: u32) -> u32 {
    return level_starts[level].x;
}

// The scan of the marks counts a level's cells, and one more mark for its end.
fn level_size(level: u32) -> u32 {
    return row_totals[level / 4u][level % 4u] - 1u;
}

fn is_leaf(cell: u32) -> bool {
    return cell < level_start(1u);
}
