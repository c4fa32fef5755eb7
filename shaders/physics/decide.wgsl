// Accepts the trial or asks for a shorter one. With `args.a`, the trial is the first state.
{% include "physics/common.wgsl" %}
{% include "physics/time.wgsl" %}
{% include "physics/steer.wgsl" %}
{{ block("goal", "Goal", "uniform") }}
{{ block("clock", "Clock", "write") }}
{{ entry(1) }}

fn run(index: u32, group: u32, lane: u32) {
    if halted() {
        return;
    }
    if atomicLoad(&signals.not_finite_slot) != 0xffffffffu {
        raise(NOT_FINITE);
        return;
    }
    if args.a != 0u {
        clock.accepted = 1u;
        steer_tolerance();
        return;
    }
    {% if not fixed %}
    let allowed = bitcast<f32>(atomicLoad(&signals.allowed));
    if allowed < {{ rule.rejection }} * clock.dt {
        clock.dt = allowed;
        if allowed < max(1e-12 * clock.time.x, 1e-30) {
            raise(STEP_VANISHED);
        }
        return;
    }
    if !step_fits() {
        clock.vetted = 1u;
        return;
    }
    {% endif %}
    let time = time_after_step();
    clock.time = vec2f(time.high.x, time.low.x);
    clock.steps += 1u;
    clock.accepted = 1u;
    clock.vetted = 0u;
    {% if contacts %}
    clock.events += min(atomicLoad(&signals.events), {{ kept }}u);
    clock.ghosts += atomicLoad(&signals.ghosts);
    if clock.ghosts > max(params.bodies / 2u, 64u) {
        raise(HAUNTED);
    }
    {% endif %}
    steer_tolerance();
    {% if not fixed %}
    clock.dt = allowed;
    if allowed < 1e-12 * clock.time.x {
        raise(STEP_VANISHED);
    }
    {% endif %}
}
