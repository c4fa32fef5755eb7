// Replaces each row of counts by its exclusive prefix sums, and writes the row's total. A workgroup takes a row.
{% include "gpu/group_scan.wgsl" %}
{{ read(stop) }} {{ write(counts, totals) }} {{ entry(width) }}

fn run(index: u32, row: u32, lane: u32) {
    if stop != 0u {
        return;
    }
    let each = (args.row_length + WIDTH - 1u) / WIDTH;
    let start = row * args.row_length + lane * each;
    let end = min(start + each, (row + 1u) * args.row_length);
    var own = 0u;
    for (var at = start; at < end; at++) {
        own += get_counts(at);
    }
    var sum = exclusive_scan(own, lane);
    if lane == WIDTH - 1u {
        set_totals(row, sum + own);
    }
    for (var at = start; at < end; at++) {
        let count = get_counts(at);
        set_counts(at, sum);
        sum += count;
    }
}
