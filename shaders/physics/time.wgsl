fn time_after_step() -> Wide {
    return wide_add(Wide(vec3f(clock.time.x), vec3f(clock.time.y)), vec3f(clock.dt));
}

fn step_fits() -> bool {
    return {{ fixed | lower }} || wide_difference(Wide(vec3f(goal.time.x), vec3f(goal.time.y)), time_after_step()).x >= 0.0;
}
