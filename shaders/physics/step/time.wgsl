{{ read(goal) }}

fn time_after_step() -> DoubleSingle {
    return ds_add(ds_scalar(clock.time), vec3f(clock.dt));
}

// The host counts fixed steps itself.
fn step_fits() -> bool {
    return {{ fixed | lower }} || ds_difference(ds_scalar(goal.time), time_after_step()).x >= 0.0;
}
