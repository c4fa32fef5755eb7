// Replaces each row of `args.a` counts by its running sums, and writes the row's total.
{% include "physics/common.wgsl" %}
{% include "physics/group.wgsl" %}
{% include "gpu/group_scan.wgsl" %}
{{ array("table", "u32", "write") }}
{{ array("row_totals", "u32", "write") }}
{{ entry(scan_width) }}

fn run(index: u32, row: u32, lane: u32) {
    if group_halted(lane) {
        return;
    }
    let each = (args.a + WIDTH - 1u) / WIDTH;
    let start = row * args.a + lane * each;
    let end = min(start + each, (row + 1u) * args.a);
    var own = 0u;
    for (var at = start; at < end; at++) {
        own += get_table(at);
    }
    var sum = sum_before(own, lane);
    if lane == WIDTH - 1u {
        set_row_totals(row, sum + own);
    }
    for (var at = start; at < end; at++) {
        let count = get_table(at);
        set_table(at, sum);
        sum += count;
    }
}
