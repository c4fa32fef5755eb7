// Books the probes of an accepted step, and after every 512 steers the tree's tolerance so that
// half of them miss by MEDIAN_AIM and one in fifty by TAIL_AIM, whichever is the stricter.
fn steer_tolerance() {
    clock.probed += atomicLoad(&signals.probed);
    clock.over_median += atomicLoad(&signals.over_median);
    clock.over_tail += atomicLoad(&signals.over_tail);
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
