// Ends a trial: accepts it, or asks for a shorter one.
{% include "physics/common.wgsl" %}
{% include "physics/faults.wgsl" %}
{% include "physics/id.wgsl" %}
{% include "physics/step/time.wgsl" %}
{% include "physics/tree/error_control.wgsl" %}
{{ write(clock) }} {{ entry(1) }}
{% set adapts_shared_step = not fixed and not own_steps %}

// Fewer dead slots than this are not worth a compaction.
const FEW_DEAD_SLOTS = 64u;
// A shared step under this share of the clock's time would never bring the run to an end.
const LEAST_STEP_SHARE = 1e-12;

fn note_typical_acceleration() {
    let count = f32(LOG_STEPS * signals_log_acceleration_count());
    clock.typical_acceleration = select(exp2(f32(signals_log_acceleration_sum()) / count), 0.0, count == 0.0);
}

fn count_contacts() {
{% if contacts %}
    {{ read(surroundings) }}
    clock.events += min(signals_events(), surroundings.event_room);
    clock.dead_slots += signals_joiners();
{% endif %}
}

// On own steps, dead slots are on no level and so are no targets.
fn count_evaluations() {
    let low = clock.evaluations.x + clock.targets {% if not own_steps %} - clock.dead_slots {% endif %};
    let carry = u32(low < clock.evaluations.x);
    clock.evaluations = vec2u(low, clock.evaluations.y + carry);
}

// Only own steps keep an index from one trial to the next.
fn age_index() {
    clock.index_age += u32({{ own_steps | lower }});
}

fn set_next_step(dt: f32) {
    clock.dt = dt;
    if dt < max(LEAST_STEP_SHARE * clock.time.x, 1e-30) {
        raise(STEP_VANISHED);
    }
}

fn end_step() {
{% if adapts_shared_step %}
    let allowed = bitcast<f32>(signals_allowed());
    if allowed < {{ rule.rejection }} * clock.dt {
        set_next_step(allowed);
        return;
    }
    if !step_fits() {
        clock.validated = 1u;
        return;
    }
{% endif %}
    let time = time_after_step();
    clock.time = vec2f(time.high.x, time.low.x);
    if args.solver != FOR_FEW {
        age_index();
    }
    if clock.rebuilds != 0u {
        clock.reordering = u32(params.reorder_every != 0u && clock.tree_steps % max(params.reorder_every, 1u) == 0u);
        clock.tree_steps += 1u;
    }
    clock.steps += 1u;
    clock.accepted = 1u;
    clock.validated = 0u;
    clock.last_dt = clock.dt;
    count_evaluations();
    note_typical_acceleration();
    control_error();
    count_contacts();
    if clock.dead_slots > max(clock.bodies / 2u, FEW_DEAD_SLOTS) {
        raise(COMPACTION_DUE);
    }
{% if adapts_shared_step %}
    set_next_step(allowed);
{% endif %}
}

fn end_first_forces() {
    age_index();
    clock.accepted = 1u;
    note_typical_acceleration();
    control_error();
{% if own_steps %}
    {{ write(level_counts) }}
    for (var own = 0u; own <= LEVEL_MASK; own++) {
        set_level_counts(own, 0u);
    }
{% endif %}
}

fn end_synchronizing() {
    clock.accepted = 1u;
    clock.validated = 0u;
    clock.time = goal.time;
    count_contacts();
}

fn run(index: u32, group: u32, lane: u32) {
    if (signals_halt() & NOT_FINITE) != 0u {
        signals.not_finite_id = body_id(signals_not_finite_slot());
    }
    if halted() {
        return;
    }
{% if contacts and merge %}
    // A bounce may go unreported, but a merger may not.
    let unfetched = clock.events - surroundings.events_fetched + signals_events();
    if (args.purpose == STEP || args.purpose == SYNCHRONIZE) && unfetched > surroundings.event_room {
        raise(EVENTS_FULL);
        return;
    }
{% endif %}
    if args.purpose == STEP {
        end_step();
    } else if args.purpose == FIRST_FORCES {
        end_first_forces();
    } else if args.purpose == FIELD {
        control_error();
    } else if args.purpose == SYNCHRONIZE {
        end_synchronizing();
    }
}
