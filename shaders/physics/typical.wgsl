// Samples the typical acceleration for the step rule. A sum of integers is the same in any order.
fn sample_pull(slot: u32, pull: vec3f) {
    {% if not fixed %}
    if slot % ((params.bodies / 2048u) | 1u) == 0u && any(pull != vec3f(0.0)) {
        atomicAdd(&signals.log_pull_sum, i32(256.0 * log2(max(magnitude(pull), 1e-37))));
        atomicAdd(&signals.log_pull_count, 1u);
    }
    {% endif %}
}
