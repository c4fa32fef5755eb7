// Every pair, in tiles (Nyland, Harris & Prins 2007). A workgroup sums `args.span` sources for WIDTH * TARGETS bodies.
// `args.shares` workgroups share the sources of each target, and keep partial sums of their own.
{% include "physics/common.wgsl" %}
{% include "physics/pair.wgsl" %}
{{ read(sources, sources_low) }} {{ write(partial) }} {{ entry(width) }}

const TARGETS = {{ targets }}u;

var<workgroup> any_far_out: atomic<u32>;
{% if tiled %}
var<workgroup> tile: array<vec4f, WIDTH>;
var<workgroup> tile_low: array<vec4f, WIDTH>;
{% endif %}

// Past the last body comes a massless copy of it.
fn source_at(slot: u32) -> vec4f {
    let body = get_sources(min(slot, clock.bodies - 1u));
    return vec4f(body.xyz, select(0.0, body.w, slot < clock.bodies));
}

// With the softening in `w`. Bodies that have their own always take the wide path.
fn low_at(slot: u32) -> vec4f {
    return get_sources_low(min(slot, clock.bodies - 1u));
}

{% macro sum_sources(wide) %}
    {% for t in range(targets if wide else 0) %}
    let low{{ t }} = low_at(first_target + {{ t }}u * WIDTH);
    {% endfor %}
    {% if tiled %}
    for (var base = start; base < end; base += WIDTH) {
        workgroupBarrier();
        tile[lane] = source_at(base + lane);
        {% if wide %} tile_low[lane] = low_at(base + lane); {% endif %}
        workgroupBarrier();
        for (var next = 0u; next < WIDTH; next += {{ unroll }}u) {
    {% else %}
    {
        let base = 0u;
        for (var next = start; next < end; next += {{ unroll }}u) {
    {% endif %}
            {% for u in range(unroll) %} {
                let at = next + {{ u }}u;
                let source = {% if tiled %} tile[at] {% else %} source_at(at) {% endif %};
                {% if wide %}
                let source_low = {% if tiled %} tile_low[at] {% else %} low_at(at) {% endif %};
                {% endif %}
                {% for t in range(targets) %}
                sum{{ t }} = add_pair(
                    sum{{ t }},
                    {% if wide %}
                    Receiver(0.0, low{{ t }}.w), opaque(source.xyz - target{{ t }}) + (source_low.xyz - low{{ t }}.xyz), source.w, source_low.w,
                    {% else %}
                    Receiver(), source.xyz - target{{ t }}, source.w, 0.0,
                    {% endif %}
                    base + at == first_target + {{ t }}u * WIDTH,
                );
                {% endfor %}
            } {% endfor %}
        }
    }
{% endmacro %}

fn run(index: u32, group: u32, lane: u32) {
    if halted() {
        return;
    }
    let share = group % args.shares;
    let first_target = group / args.shares * WIDTH * TARGETS + lane;
    let start = args.first_source + share * args.span;
    let end = min(start + args.span, clock.bodies);

    var reach = vec3f(0.0);
    {% for t in range(targets) %}
    let target{{ t }} = source_at(first_target + {{ t }}u * WIDTH).xyz;
    var sum{{ t }} = vec4f(0.0);
    reach = max(reach, abs(target{{ t }}));
    {% endfor %}

    if lane == 0u {
        atomicStore(&any_far_out, 0u);
    }
    workgroupBarrier();
    if any(reach >= vec3f(params.narrow_reach)) {
        atomicStore(&any_far_out, 1u);
    }
    if workgroupUniformLoad(&any_far_out) != 0u {
        {{ sum_sources(true) }}
    } else {
        {{ sum_sources(false) }}
    }

    {% for t in range(targets) %}
    store(share, first_target + {{ t }}u * WIDTH, sum{{ t }});
    {% endfor %}
}

fn store(share: u32, slot: u32, sum: vec4f) {
    if slot < clock.bodies {
        let at = share * clock.bodies + slot;
        var field = as_field(sum);
        if args.first_source != 0u {
            field += get_partial(at);
        }
        set_partial(at, field);
    }
}
