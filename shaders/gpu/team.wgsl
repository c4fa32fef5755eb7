// A team is the `team` lanes that share one task. With a team of one, each lane of a workgroup has a task of its own.
// A larger team is a whole workgroup, and may use its barriers, or it is one of the workgroup's `teams` subgroups.
{% set team_count = teams if teams is defined and team > 1 else 1 %}
const TEAM = {{ team }}u;
const TEAMS = {{ team_count }}u;

{% if team == 1 %}
{{ entry(solo_width) }}

fn task_of(thread: u32, group: u32) -> u32 {
    return thread;
}

fn team_broadcast(value: u32, lane: u32) -> u32 {
    return value;
}
{% else %}
{{ entry(team * team_count) }}

// Browsers let only the workgroup's number steer its barriers.
fn task_of(thread: u32, group: u32) -> u32 {
    return {{ "group" if team_count == 1 else "thread / TEAM" }};
}

// Lavapipe takes a subgroup's barrier for the workgroup's. Its lanes are those of one instruction, and need none.
// Vulkan does not promise that it orders workgroup memory, so only `tune`, which checks the forces, chooses several teams.
fn team_barrier() {
{% if team_count == 1 %}
    workgroupBarrier();
{% elif not is_software %}
    subgroupBarrier();
{% endif %}
}

{% if team <= least_subgroup %}
// The team is one subgroup, in its order: `subgroups_are_in_order` has been asked.

fn team_broadcast(value: u32, lane: u32) -> u32 {
    team_barrier();
    return subgroupBroadcastFirst(value);
}

fn team_scan(value: u32, lane: u32) -> u32 {
    return subgroupExclusiveAdd(value);
}

fn team_total(value: u32, before: u32, lane: u32) -> u32 {
    return subgroupAdd(value);
}
{% else %}
{% include "gpu/group_scan.wgsl" %}

var<workgroup> team_word: u32;
{% if subgroups %}
// Where the driver chooses the subgroup's width, a team may still turn out to be one.
var<private> subgroup_count: u32;

// The entry point numbers the lanes by this, so that a team that is one subgroup takes the subgroup's order.
fn team_lane(invocation: u32, subgroups: u32) -> u32 {
    subgroup_count = subgroups;
    return select(invocation, subgroupExclusiveAdd(1u), subgroups == 1u);
}
{% endif %}

// The first lane's value, in a form that may steer a loop with barriers in it. It is a barrier too.
fn team_broadcast(value: u32, lane: u32) -> u32 {
    if lane == 0u {
        team_word = value;
    }
    return workgroupUniformLoad(&team_word);
}

// The sum of `value` over the lanes before this one.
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
{% endif %}
{% endif %}

// Which of the workgroup's teams this is.
var<private> team_rank: u32;

// Call first. Gives the lane's number within its team.
fn join_team(lane: u32) -> u32 {
    team_rank = select(0u, lane / TEAM, TEAMS > 1u);
    return lane % TEAM;
}
