// Whether each run of `least_subgroup` lanes of a workgroup lies in one subgroup, in order. Every card that is known
// packs them so, but WGSL does not promise it. All lanes must call this together.
fn subgroups_are_in_order(lane: u32) -> bool {
{% if least_subgroup > 1 %}
    const RUN = min({{ least_subgroup }}u, WIDTH);
    var holds = subgroupExclusiveAdd(1u) % RUN == lane % RUN;
    for (var bit = 1u; bit < RUN; bit *= 2u) {
        holds &= subgroupShuffleXor(lane, bit) == (lane ^ bit);
    }
    return holds;
{% else %}
    return true;
{% endif %}
}
