var<workgroup> scan_sums: array<u32, 2u * WIDTH>;

// The sum of `value` over the lanes before this one. Two halves take turns, so that no round
// reads what it writes.
fn exclusive_scan(value: u32, lane: u32) -> u32 {
    var sum = value;
    var half = 0u;
    for (var reach = 1u; reach < WIDTH; reach *= 2u) {
        scan_sums[half + lane] = sum;
        workgroupBarrier();
        if lane >= reach {
            sum += scan_sums[half + lane - reach];
        }
        half = WIDTH - half;
    }
    return sum - value;
}
