// Takes each body to its next impact, if that is its partner's next too. The lower slot does the
// work for both, and no other thread touches either.
{% include "physics/contacts/common.wgsl" %}
{% include "physics/contacts/earliest_contact.wgsl" %}
{% include "physics/contacts/travel.wgsl" %}
{% include "physics/contacts/time_of_impact.wgsl" %}
{{ read(earliest) }} {{ write(buckets) }}
{{ entry(64) }}

fn velocity_of(slot: u32) -> vec3f {
    return vector_in(get_trial_velocity(slot));
}

// A body that will go far from `time` on needs another search.
fn search_again(slot: u32, time: f32) {
    let radii_left = magnitude(velocity_of(slot)) * (substep_span() - time) / max(traits_of(slot).radius, surroundings.typical_radius);
    // An adaptive step is taken again, shorter.
    if {{ fixed | lower }} && radii_left > {{ contact.unchecked }} && args.can_add_rounds == 0u && args.round + 1u == args.rounds {
        raise(TOO_MANY_IMPACTS);
    }
    if radii_left > {{ slack }} {
        atomicMax(&signals.round_wanted, round_number(args.round + 1u));
        atomicMax(&signals.rounds_needed, args.round + 2u);
        if args.round >= 1u {
            allow_step(clock.span * {{ contact.easy_rounds }} / f32(args.round + 2u));
        }
    }
}

// Says whether the two were closing, and so bounced.
fn collide(first: u32, second: u32, time: f32) -> bool {
    let normal = direction(trial_offset(first, second));
    let speed = dot(velocity_of(first) - velocity_of(second), normal);
    if speed <= 0.0 {
        return false;
    }
    let own = vec2f(traits_of(first).restitution, traits_of(second).restitution);
    let both = select(vec2f(surroundings.restitution), own, own >= vec2f(0.0));
    let restitution = min(both.x, both.y);
    let share = speed * shares(vec2f(mass_of(first), mass_of(second)), vec2(is_pinned(first), is_pinned(second)));
    add_velocity(first, normal * (-share.x * (1.0 + restitution)));
    add_velocity(second, normal * (share.y * (1.0 + restitution)));
    dissipate(first, 0.5 * share.x * share.x * (1.0 - restitution * restitution));
    dissipate(second, 0.5 * share.y * share.y * (1.0 - restitution * restitution));
    report(OFF_BODY, first, second, time, get_trial_position(first).xyz + normal * traits_of(first).radius, speed);
    return true;
}

fn run(slot: u32, group: u32, lane: u32) {
    if idle(slot) {
        return;
    }
    set_buckets(2u * slot, NONE);
    set_buckets(2u * slot + 1u, NONE);
    let key = get_earliest(slot);
    if key == NONE {
        return;
    }
    let partner = partner_in(key);
    if get_earliest(partner) != key - partner + slot {
        search_again(slot, substep_span() * (f32(key) / f32(NONE)));
        return;
    }
    if partner < slot {
        return;
    }
    var time = traits_of(slot).end_time;
    if partner != slot {
        time = min(impact_of(slot, partner).time, time);
    }
    for (var turn = 0u; turn <= u32(partner != slot); turn++) {
        travel(select(slot, partner, turn == 1u), time, vec3f(0.0), vec3f(0.0));
    }
    if partner == slot || collide(slot, partner, time) {
        search_again(slot, time);
        search_again(partner, time);
    }
}
