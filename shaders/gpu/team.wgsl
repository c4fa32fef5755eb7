// A team is the `team` lanes that share one task. A team of several lanes is a whole workgroup, so it may use barriers.
// With a team of one, each lane of a workgroup has a task of its own.
const TEAM = {{ team }}u;

{% if team > 1 %}
{% include "gpu/group_scan.wgsl" %}
{{ entry(team) }}

var<workgroup> team_word: u32;
{% if subgroups %}
var<private> subgroup_count: u32;

// The entry point numbers the lanes by this. WGSL does not promise that a subgroup's order is the workgroup's, so a
// team that is one subgroup takes the subgroup's.
fn team_lane(invocation: u32, subgroups: u32) -> u32 {
    subgroup_count = subgroups;
    return select(invocation, subgroupExclusiveAdd(1u), subgroups == 1u);
}
{% endif %}

// The first lane's value, in a form that may steer a loop with barriers in it.
fn team_broadcast(value: u32, lane: u32) -> u32 {
    if lane == 0u {
        team_word = value;
    }
    return workgroupUniformLoad(&team_word);
}

// The sum of `value` over the lanes before this one. No subgroup width is assumed: a team that spans several
// subgroups goes through workgroup memory.
fn team_scan(value: u32, lane: u32) -> u32 {
{% if subgroups %}
    if subgroup_count == 1u {
        return subgroupExclusiveAdd(value);
    }
{% endif %}
    return exclusive_scan(value, lane);
}

// The sum over all lanes, given what `team_scan` gave. Browsers let it steer a loop with barriers only while it shares
// no struct with a lane's own values.
fn team_total(value: u32, before: u32, lane: u32) -> u32 {
{% if subgroups %}
    if subgroup_count == 1u {
        return subgroupAdd(value);
    }
{% endif %}
    if lane == TEAM - 1u {
        team_word = before + value;
    }
    return workgroupUniformLoad(&team_word);
}
{% else %}
{{ entry(solo_width) }}

fn team_broadcast(value: u32, lane: u32) -> u32 {
    return value;
}
{% endif %}
