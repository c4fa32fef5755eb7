// Clears one body's share of all that the search will fill.

fn clear_search(slot: u32) {
{% if merge or bounce %}
    {{ write(buckets) }}
    set_buckets(2u * slot, NONE);
    set_buckets(2u * slot + 1u, NONE);
{% endif %}
{% if merge %}
    {{ write(occupancy, merger_rows) }}
    set_occupancy(slot, 0u);
    set_merger_rows(slot, NONE);
{% elif bounce %}
    {{ write(supports) }}
    for (var word = spring_at(slot); word < spring_at(slot + 1u); word++) {
        set_supports(word, 0u);
    }
{% endif %}
}
