// Each body notes the first that it touches of those that outrank it: pinned, heavier, or equal and of lower id.
{% include "physics/contacts/common.wgsl" %}
{% include "physics/contacts/earliest_contact.wgsl" %}
{% include "physics/contacts/search.wgsl" %}
{% include "physics/id.wgsl" %}

fn meet(first: u32, second: u32, impact: Impact) {
    let is_older = id_below(body_id(second), body_id(first));
    let by_mass = select(mass_of(second) > mass_of(first), is_older, mass_of(second) == mass_of(first));
    let second_wins = is_pinned(second) || (!is_pinned(first) && by_mass);
    let loser = select(second, first, second_wins);
    let winner = select(first, second, second_wins);
    atomic_min_earliest(loser, contact_key(winner, impact.time));
}
