// A body claims the first of those it touches that outrank it: pinned, heavier, or equal and older.
{% include "physics/contacts/common.wgsl" %}
{% include "physics/contacts/search.wgsl" %}

fn meet(first: u32, second: u32, meeting: Meeting) {
    let second_wins = is_pinned(second) || (!is_pinned(first) && get_trial(second).w > get_trial(first).w);
    lower_scratch(claim_at(select(second, first, second_wins)), select(first, second, second_wins));
}
