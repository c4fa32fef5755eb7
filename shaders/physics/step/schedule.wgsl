// With own steps: moves the tick on after an accepted trial, and finds the next substep from the count on each level.
{% include "physics/common.wgsl" %}
{% include "physics/step/elapsed.wgsl" %}
{{ read(level_counts) }} {{ write(clock) }} {{ entry(1) }}

fn tick_after(tick: vec2u, step_level: u32) -> vec2u {
    let bit = 1u << (step_level % 32u);
    let low = tick.x + select(bit, 0u, step_level >= 32u);
    return vec2u(low, tick.y + select(u32(low < tick.x), bit, step_level >= 32u));
}

fn run(index: u32, group: u32, lane: u32) {
    if clock.accepted == 0u {
        return;
    }
    clock.tick = select(vec2u(0u), tick_after(clock.tick, clock.lowest_level), args.purpose == STEP);
    clock.refused_time = vec2f(-1.0);
    var lowest = 0u;
    while lowest < HIGHEST_LEVEL && get_level_counts(lowest) == 0u {
        lowest++;
    }
    let zeros = countTrailingZeros(tick_after(clock.tick, lowest));
    let due_level = min(select(zeros.x, 32u + zeros.y, zeros.x == 32u), HIGHEST_LEVEL);
    var below = 0u;
    clock.few_levels = lowest;
    for (var own = lowest; own <= HIGHEST_LEVEL; own++) {
        below += get_level_counts(own);
        clock.due = select(clock.due, below, own == due_level);
        clock.few_levels += u32(below <= params.few_targets);
    }
    clock.lowest_level = lowest;
    clock.due_level = due_level;
    clock.dt = step_on(lowest);
}
