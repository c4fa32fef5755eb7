// With own steps: moves the tick on after an accepted trial, and finds the next substep from the count on each level.
{% include "physics/common.wgsl" %}
{% include "physics/step/elapsed.wgsl" %}
{{ read(level_counts) }} {{ write(clock) }} {{ entry(1) }}

// Adds 2^step_level to a count of 64 bits.
fn tick_after(tick: vec2u, step_level: u32) -> vec2u {
    let bit = 1u << (step_level % 32u);
    if step_level >= 32u {
        return vec2u(tick.x, tick.y + bit);
    }
    let low = tick.x + bit;
    return vec2u(low, tick.y + u32(low < tick.x));
}

// The highest level whose steps end at `tick`.
fn level_due_at(tick: vec2u) -> u32 {
    let zeros = countTrailingZeros(tick);
    return min(select(zeros.x, 32u + zeros.y, zeros.x == 32u), HIGHEST_LEVEL);
}

fn run(index: u32, group: u32, lane: u32) {
    if clock.accepted == 0u {
        return;
    }
    clock.tick = select(vec2u(0u), tick_after(clock.tick, clock.lowest_level), args.purpose == STEP);
    clock.refused_time = vec2f(-1.0);
    // A merger may empty the lowest levels. Substeps with no body then lead to a tick at which some step ends.
    let highest = level_due_at(clock.tick);
    var lowest = 0u;
    while lowest < highest && get_level_counts(lowest) == 0u {
        lowest++;
    }
    clock.lowest_level = lowest;
    clock.due_level = level_due_at(tick_after(clock.tick, lowest));
    clock.dt = step_on(lowest);
    clock.few_levels = lowest;
    var up_to_here = 0u;
    for (var own = lowest; own <= HIGHEST_LEVEL; own++) {
        up_to_here += get_level_counts(own);
        clock.due = select(clock.due, up_to_here, own == clock.due_level);
        clock.few_levels += u32(up_to_here <= params.few_targets);
    }
}
