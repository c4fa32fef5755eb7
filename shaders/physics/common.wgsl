// What every kernel of a step needs. `Params`, `Clock` and `Signals` are declared in src/physics/gpu/blocks.rs.
{% include "gpu/double_single.wgsl" %}
{% include "gpu/magnitude.wgsl" %}
{{ read(params, clock, signals) }}

const NONE = 0xffffffffu;

fn halted() -> bool {
    return signals_halt() != 0u;
}

// Compilers assume that NaN never occurs, so only its bits show it.
fn is_finite(value: vec3f) -> bool {
    return all((bitcast<vec3u>(value) & vec3u(EXPONENT_MASK)) != vec3u(EXPONENT_MASK));
}
