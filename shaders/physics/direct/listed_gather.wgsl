// Adds up each active body's partial sums, always in the same order.
{% include "physics/common.wgsl" %}
{% include "physics/pair.wgsl" %}
{% include "physics/direct/listed.wgsl" %}
{{ read(partial) }} {{ write(field) }} {{ entry(64) }}

fn run(rank: u32, group: u32, lane: u32) {
    if rank >= clock.targets || halted() {
        return;
    }
    var sum = vec4f(0.0);
    var jerk_sum = vec4f(0.0);
    for (var at = rank; at < share_count() * clock.targets; at += clock.targets) {
        sum = joined(sum, get_partial(at));
{% if hermite %}
        {{ read(partial_jerk) }} {{ write(field_jerk) }}
        jerk_sum += get_partial_jerk(at);
{% endif %}
    }
    set_field(active_slot(rank), sum);
{% if hermite %}
    set_field_jerk(active_slot(rank), jerk_sum);
{% endif %}
}
