// Adds up the probes of accepted steps. After every 512 it moves the tree's tolerance, so that half of them
// miss by MEDIAN_AIM and one in fifty by TAIL_AIM, whichever is the stricter (probe_judge.wgsl has both).
fn control_error() {
    clock.probed += signals_probed();
    clock.over_median += signals_over_median();
    clock.over_tail += signals_over_tail();
    if clock.probed < 512u {
        return;
    }
    // Errors spread about as a log-normal of width 0.9, and grow as the tolerance to the power 0.6.
    let probed = f32(clock.probed);
    let by_median = 2.3 * (f32(clock.over_median) / probed - 0.5);
    let by_tail = 0.45 * log((f32(clock.over_tail) + 2.0) / (0.02 * probed + 2.0));
    let factor = exp(min(-max(by_median, by_tail) / 0.6, 0.5));
    clock.tolerance = clamp(clock.tolerance * factor, params.tolerance / 256.0, params.tolerance * 4.0);
    clock.probed = 0u;
    clock.over_median = 0u;
    clock.over_tail = 0u;
}
