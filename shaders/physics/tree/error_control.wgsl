// Adds up the probes of accepted steps, and after each batch moves the tree's tolerance. Half of the probes should miss
// by MEDIAN_AIM and a few by TAIL_AIM, whichever is the stricter (probe_judge.wgsl has both).
const PROBES_IN_A_BATCH = 512u;
const TAIL_SHARE = 0.02;
// Errors spread about as a log-normal of width 0.9. These are its slopes at the median and in the tail: the logarithm of
// the error against the share that misses, and against that share's logarithm.
const MEDIAN_SLOPE = 2.3;
const TAIL_SLOPE = 0.45;
// Misses that both counts start from, so that a batch with none does not throw the tolerance far.
const PRIOR_MISSES = 2.0;
// Errors grow as the tolerance to this power.
const ERROR_POWER = 0.6;
// The logarithm of the most that it grows at once, and its range about the first value.
const MOST_GROWTH = 0.7;
const TOLERANCE_RANGE = vec2f(1.0 / 256.0, 16.0);

fn control_error() {
    clock.probed += signals_probed();
    clock.over_median += signals_over_median();
    clock.over_tail += signals_over_tail();
    if clock.probed < PROBES_IN_A_BATCH {
        return;
    }
    let probed = f32(clock.probed);
    let by_median = MEDIAN_SLOPE * (f32(clock.over_median) / probed - 0.5);
    let by_tail = TAIL_SLOPE * log((f32(clock.over_tail) + PRIOR_MISSES) / (TAIL_SHARE * probed + PRIOR_MISSES));
    let factor = exp(min(-max(by_median, by_tail) / ERROR_POWER, MOST_GROWTH));
    let range = params.tolerance * TOLERANCE_RANGE;
    clock.tolerance = clamp(clock.tolerance * factor, range.x, range.y);
    clock.probed = 0u;
    clock.over_median = 0u;
    clock.over_tail = 0u;
}
