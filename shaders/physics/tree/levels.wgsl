// Cells are stored level by level, leaves first. `starts[k].x` is where level k begins.
struct Levels { starts: array<vec4u, 16> }
struct RowTotals { rows: array<vec4u, 64> }
{{ block("levels", "Levels", "uniform") }}
{{ block("row_totals", "RowTotals", "uniform") }}

fn level_start(level: u32) -> u32 {
    return levels.starts[level].x;
}

// The last mark of a row is the end, and no cell.
fn level_size(level: u32) -> u32 {
    return row_totals.rows[level / 4u][level % 4u] - 1u;
}

fn is_leaf(cell: u32) -> bool {
    return cell < level_start(1u);
}
