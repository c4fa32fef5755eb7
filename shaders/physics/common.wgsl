{% include "physics/blocks.wgsl" %}
{% include "physics/wide.wgsl" %}
{{ block("params", "Params", "uniform") }}
{{ block("signals", "Signals", "write") }}

fn halted() -> bool {
    return atomicLoad(&signals.halt) != 0u;
}

fn raise(fault: u32) {
    atomicOr(&signals.halt, fault);
}

// Compilers assume that NaN never occurs, so only its bits show it.
fn is_finite(value: vec3f) -> bool {
    return all((bitcast<vec3u>(value) & vec3u(0x7f800000u)) != vec3u(0x7f800000u));
}

// A length whose square may be out of range.
fn magnitude(value: vec3f) -> f32 {
    let largest = max(max(abs(value.x), abs(value.y)), abs(value.z));
    return select(largest * length(value / largest), 0.0, largest < 1e-37);
}
