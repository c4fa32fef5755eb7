{% include "physics/blocks.wgsl" %}
{% include "physics/wide.wgsl" %}
{% include "physics/magnitude.wgsl" %}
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
