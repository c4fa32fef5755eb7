// Decides whether there is a step to try. `args.a` asks for a partial step instead.
{% include "physics/common.wgsl" %}
{% include "physics/time.wgsl" %}
{{ block("goal", "Goal", "uniform") }}
{{ block("clock", "Clock", "write") }}
{{ entry(1) }}

fn run(index: u32, group: u32, lane: u32) {
    clock.accepted = 0u;
    if (atomicAnd(&signals.halt, ~IDLE) & ~IDLE) != 0u {
        return;
    }
    let previewing = args.a != 0u;
    let steps_left = bitcast<i32>(goal.steps - clock.steps) > 0;
    let wanted = steps_left && (step_fits() || clock.vetted == 0u);
    if !(wanted || previewing) {
        raise(IDLE);
        return;
    }
    clock.span = select(clock.dt, goal.preview, previewing);
    atomicStore(&signals.not_finite_slot, 0xffffffffu);
    atomicStore(&signals.allowed, bitcast<u32>(min({{ rule.growth }} * clock.dt, max(params.longest_step, {{ rule.aging }} * clock.time.x))));
    atomicStore(&signals.log_pull_sum, 0);
    {% for count in ["log_pull_count", "near_items", "probed", "over_median", "over_tail", "levels", "round_wanted", "mergers", "ghosts", "events"] %}
    atomicStore(&signals.{{ count }}, 0u);
    {% endfor %}
}
