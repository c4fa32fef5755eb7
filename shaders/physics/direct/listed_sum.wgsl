// Sums a share of the sources for HELD active bodies. LANES lanes hold the same targets, and take the sources in turn.
{% include "physics/common.wgsl" %}
{% include "physics/body_softening.wgsl" %}
{% include "physics/pair.wgsl" %}
{% include "physics/step/drift.wgsl" %}
{% if hermite %} {% include "physics/step/drifted_velocity.wgsl" %} {% endif %}
{% include "physics/direct/listed.wgsl" %}
{{ write(partial) }} {{ entry(width) }}

struct Particle { position: DoubleSingle, velocity: vec3f, mass: f32, half_square: f32 }

struct Sum { field: vec4f, {% if hermite %} jerk: vec3f {% endif %} }

fn drifted_particle(slot: u32) -> Particle {
    let body = drifted(slot);
    return Particle(body.position, {{ "drifted_velocity(slot, body.pinned)" if hermite else "vec3f(0.0)" }}, body.mass, half_square(slot));
}

fn source_at(slot: u32) -> Particle {
{% if sources is defined %}
    {{ read(sources, sources_low) }} {{ read(sources_velocity) if hermite else "" }}
    let high = get_sources(slot);
    let low = get_sources_low(slot);
    return Particle(DoubleSingle(high.xyz, low.xyz), {{ "get_sources_velocity(slot).xyz" if hermite else "vec3f(0.0)" }}, high.w, low.w);
{% else %}
    return drifted_particle(slot);
{% endif %}
}

fn add_source(sum: Sum, own: Particle, source: Particle, is_self: bool) -> Sum {
    let offset = ds_difference(source.position, own.position);
    let mass = select(source.mass, 0.0, is_self);
    let field = add_pair(sum.field, Receiver(own.mass, own.half_square), offset, mass, source.half_square, false);
{% if hermite %}
    let softening_squared = pair_square(own.half_square, source.half_square);
    let squared = fma(offset.z, offset.z, fma(offset.y, offset.y, fma(offset.x, offset.x, softening_squared)));
    let inverse = select(0.0, inverseSqrt(squared), is_softened(squared));
    let closing = source.velocity - own.velocity;
    let turn = -3.0 * dot(offset, closing) * (inverse * inverse);
    return Sum(field, fma(fma(offset, vec3f(turn), closing), vec3f(mass * inverse * (inverse * inverse)), sum.jerk));
{% else %}
    return Sum(field);
{% endif %}
}

fn store(share: u32, rank: u32, sum: Sum) {
    if rank < clock.targets {
        set_partial(share * clock.targets + rank, as_field(sum.field));
{% if hermite %}
        {{ write(partial_jerk) }}
        set_partial_jerk(share * clock.targets + rank, vec4f(params.g * sum.jerk, 0.0));
{% endif %}
    }
}

{% if lanes > 1 %}
var<workgroup> lane_sums: array<Sum, TARGETS * LANES>;
{% endif %}

fn run(index: u32, group: u32, lane: u32) {
    let shares = share_count();
    let share = group % shares;
    if halted() || group / shares * HELD >= clock.targets {
        return;
    }
    let first = group / shares * HELD + lane / LANES * TARGETS;
    {% if lanes == 1 %}
    if first >= clock.targets {
        return;
    }
    {% endif %}
    {% for t in range(targets) %}
    let slot{{ t }} = active_slot(min(first + {{ t }}u, clock.targets - 1u));
    let target{{ t }} = drifted_particle(slot{{ t }});
    var sum{{ t }} = Sum();
    {% endfor %}
    let span = (source_count() + shares - 1u) / shares;
    for (var slot = share * span + lane % LANES; slot < min((share + 1u) * span, source_count()); slot += LANES) {
        let source = source_at(slot);
        {% for t in range(targets) %}
        sum{{ t }} = add_source(sum{{ t }}, target{{ t }}, source, slot == slot{{ t }});
        {% endfor %}
    }
{% if lanes == 1 %}
    {% for t in range(targets) %}
    store(share, first + {{ t }}u, sum{{ t }});
    {% endfor %}
{% else %}
    {% for t in range(targets) %}
    lane_sums[lane * TARGETS + {{ t }}u] = sum{{ t }};
    {% endfor %}
    // Each round adds up four lanes' sums, in a fixed order.
    for (var left = LANES * TARGETS / 4u; left >= TARGETS; left /= 4u) {
        workgroupBarrier();
        if lane < left {
            var sum = lane_sums[lane];
            for (var other = lane + left; other < 4u * left; other += left) {
                sum = Sum(joined(sum.field, lane_sums[other].field) {% if hermite %}, sum.jerk + lane_sums[other].jerk {% endif %});
            }
            lane_sums[lane] = sum;
        }
    }
    if lane < TARGETS {
        store(share, first + lane, lane_sums[lane]);
    }
{% endif %}
}
