// Starts a trial, if the goal leaves room for one, and clears its counters.
{% include "physics/common.wgsl" %}
{% include "physics/faults.wgsl" %}
{% include "physics/step/time.wgsl" %}
{{ write(clock, sort_stop) }} {{ entry(1) }}

fn is_step_wanted() -> bool {
    // The count of steps wraps.
    let has_steps_left = bitcast<i32>(goal.steps - clock.steps) > 0;
{% if own_steps %}
    let suited = select(FOR_MANY, FOR_FEW, clock.due <= params.few_targets);
    return has_steps_left && step_fits() && (args.solver == FOR_ANY || args.solver == suited);
{% else %}
    // The step that the goal falls in is tried too, so that a part of it is known to be safe.
    return has_steps_left && (step_fits() || clock.validated == 0u);
{% endif %}
}

// Whether the trial keeps the index's order and cells, and only fits them to where the bodies are now. They then grow
// looser, which costs each active body about as the square of their age. Up to this bound, that is less than a sort.
const MOST_LOOSENESS = 0.5;

fn keeps_index() -> bool {
    let age = f32(clock.index_age);
    let is_tight = f32(clock.due) * age * age <= MOST_LOOSENESS * f32(clock.bodies);
    // A look at the bodies must leave the index as the next step expects it.
    let is_wanted = args.purpose == PREVIEW || (args.purpose == STEP && is_tight);
    return args.solver == FOR_FEW || (clock.index_age != 0u && is_wanted);
}

fn run(index: u32, group: u32, lane: u32) {
    clock.running = 0u;
    clock.accepted = 0u;
    clock.reordering = 0u;
    clock.rebuilds = 0u;
    sort_stop = 1u;
    let faults = atomicAnd(&signals.halt, ~IDLE) & ~IDLE;
    if faults != 0u {
        return;
    }
{% if own_steps %}
    if args.purpose == STEP && !step_fits() {
        clock.refused_time = goal.time;
    }
{% endif %}
    if args.purpose == STEP && !is_step_wanted() {
        raise(IDLE);
        return;
    }
    let only_due = {{ own_steps | lower }} && (args.purpose == STEP || args.purpose == FIELD);
    clock.running = 1u;
    if !keeps_index() {
        clock.rebuilds = 1u;
        clock.index_age = 0u;
        sort_stop = 0u;
    }
    clock.targets = select(clock.bodies, clock.due, only_due);
    clock.span = select(goal.partial_span, clock.dt, args.purpose == STEP);
    let longest = max(params.longest_step, {{ rule.aging }} * clock.time.x);
    atomicStore(&signals.allowed, bitcast<u32>(min({{ rule.growth }} * clock.dt, longest)));
    atomicStore(&signals.not_finite_slot, NONE);
    atomicStore(&signals.log_acceleration_sum, 0);
{% for counter in counters %}
    atomicStore(&signals.{{ counter }}, 0u);
{% endfor %}
}
