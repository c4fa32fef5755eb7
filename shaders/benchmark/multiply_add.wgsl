// Independent chains of multiply-adds, `args.passes` times over. The inputs are unknown to the compiler.
{{ read(source) }}
{{ write(copy) }}
{{ entry(256) }}

fn run(index: u32, group: u32, lane: u32) {
    let seed = get_source(index) + vec4f(0.5, 1.0, 0.0, 0.0);
    {% for chain in range(chains) %}
    var x{{ chain }} = seed.z + {{ chain }}.0;
    {% endfor %}
    for (var round = 0u; round < args.passes; round++) {
        {% for _ in range(unroll) %}{% for chain in range(chains) %}
        x{{ chain }} = fma(x{{ chain }}, seed.x, seed.y);
        {%- endfor %}{% endfor %}
    }
    set_copy(index, vec4f(0.0{% for chain in range(chains) %} + x{{ chain }}{% endfor %}));
}
