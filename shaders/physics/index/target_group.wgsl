// A target group is up to TARGETS active bodies of one leaf, which one thread keeps in registers.
const TARGETS = {{ near_targets }}u;
const GROUPS_IN_LEAF = {{ leaf // near_targets }}u;

fn groups_for(bodies: u32) -> u32 {
    return (bodies + TARGETS - 1u) / TARGETS;
}

fn group_number(leaf: u32, rank: u32) -> u32 {
    return leaf * GROUPS_IN_LEAF + rank;
}

fn leaf_of_group(number: u32) -> u32 {
    return number / GROUPS_IN_LEAF;
}

fn first_of_group(number: u32, leaf: Cell) -> u32 {
    return leaf.first + number % GROUPS_IN_LEAF * TARGETS;
}
