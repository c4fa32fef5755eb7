// The second half of a reordering: copies the columns back from the scratch.
{{ read(clock, moved) }} {{ entry(256) }}

fn run(index: u32, group: u32, lane: u32) {
    if clock.reordering == 0u {
        return;
    }
    for (var slot = index; slot < clock.bodies; slot += args.threads) {
        let words = get_moved(slot);
{% for column in columns %}
        {{ write(column.name) }}
        set_{{ column.name }}(slot, bitcast<{{ column.type }}>(words.{{ "xyzw"[column.first_word:column.first_word + column.words] }}));
{% endfor %}
    }
}
