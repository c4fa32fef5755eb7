// The bodies, as the renderer sees them.
{% include "physics/view.wgsl" %}
{% include "render/view.wgsl" %}

// An edit may have added bodies that this frame's buffers do not hold.
fn is_in_view(slot: u32) -> bool {
    return slot < min(frame.slots, slots_in_use());
}

fn from_aim(at: DoubleSingle) -> vec3f {
    {{ read(aim) }}
    return to_view(ds_difference(at, DoubleSingle(aim.high, aim.low)));
}
