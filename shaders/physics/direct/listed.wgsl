// How a sum on the active bodies is shared out. It follows from their count alone.
{{ read(active_slots) }}

const LANES = {{ lanes }}u;
const TARGETS = {{ targets }}u;
const LEAST_SHARE = {{ least_share }}u;
// The targets of one workgroup.
const HELD = TARGETS * {{ width }}u / LANES;

fn active_slot(rank: u32) -> u32 {
    if clock.targets == clock.bodies {
        return rank;
    }
    return get_active_slots(rank);
}

fn source_count() -> u32 {
    return min(clock.bodies, params.sources);
}

// The workgroups that share the sources of one target.
fn share_count() -> u32 {
    let target_groups = max((clock.targets + HELD - 1u) / HELD, 1u);
    let most = (source_count() + LEAST_SHARE - 1u) / LEAST_SHARE;
    return min(max(args.groups / target_groups, args.least_shares), most);
}
