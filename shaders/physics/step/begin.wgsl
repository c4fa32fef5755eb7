// Starts a trial, if the goal leaves room for one, and clears its counters.
{% include "physics/common.wgsl" %}
{% include "physics/faults.wgsl" %}
{% include "physics/step/time.wgsl" %}
{{ write(clock) }} {{ entry(1) }}

fn run(index: u32, group: u32, lane: u32) {
    clock.running = 0u;
    clock.accepted = 0u;
    clock.reordering = 0u;
    if (atomicAnd(&signals.halt, ~IDLE) & ~IDLE) != 0u {
        return;
    }
    let steps_left = bitcast<i32>(goal.steps - clock.steps) > 0;
    {% if own_steps %}
    if args.purpose == STEP && !step_fits() {
        clock.refused_time = goal.time;
    }
    let is_wanted = step_fits() && args.solver != select(FOR_FEW, FOR_MANY, clock.due <= params.few_targets);
{% else %}
    let is_wanted = step_fits() || clock.validated == 0u;
{% endif %}
    if args.purpose == STEP && !(steps_left && is_wanted) {
        raise(IDLE);
        return;
    }
    clock.running = 1u;
    clock.targets = select(clock.bodies, clock.due, {{ own_steps | lower }} && (args.purpose == STEP || args.purpose == FIELD));
    clock.span = select(goal.partial_span, clock.dt, args.purpose == STEP);
    let longest = max(params.longest_step, {{ rule.aging }} * clock.time.x);
    atomicStore(&signals.allowed, bitcast<u32>(min({{ rule.growth }} * clock.dt, longest)));
    atomicStore(&signals.not_finite_slot, NONE);
    atomicStore(&signals.log_acceleration_sum, 0);
{% for count in ["log_acceleration_count", "target_groups", "wide_leaves", "probed", "over_median", "over_tail", "grid_levels", "round_wanted", "mergers", "joiners", "events", "listed"] %}
    atomicStore(&signals.{{ count }}, 0u);
{% endfor %}
}
