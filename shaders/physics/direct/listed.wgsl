// How a sum on the active bodies is shared out. It follows from their count alone.
{{ read(active_slots) }}

const LANES = {{ lanes }}u;
const TARGETS = {{ targets }}u;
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
    return clamp(args.groups / ((clock.targets + HELD - 1u) / HELD), 1u, (source_count() + {{ least_share - 1 }}u) / {{ least_share }}u);
}
