// The first half of a reordering: copies some columns, four words in all at most, to a scratch in their new order.
{{ read(clock, order) }} {{ write(moved) }} {{ entry(256) }}

fn run(index: u32, group: u32, lane: u32) {
    if clock.reordering == 0u {
        return;
    }
    for (var slot = index; slot < clock.bodies; slot += args.threads) {
        let source = get_order(slot);
        var words = vec4u(0u);
{% for column in columns %}
        {{ read(column.name) }}
        let {{ column.name }}_words = bitcast<{{ column.word_type }}>(get_{{ column.name }}(source));
    {% for word in range(column.words) %}
        words[{{ column.first_word + word }}] = {{ column.name }}_words{{ "[" ~ word ~ "]" if column.words > 1 else "" }};
    {% endfor %}
{% endfor %}
        set_moved(slot, words);
    }
}
