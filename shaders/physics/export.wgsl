// Unpacks a range of the trial's slots for the host.
{% include "physics/common.wgsl" %}
{% include "physics/id.wgsl" %}
{% include "physics/step/end_velocity.wgsl" %}
{{ write(exported) }} {{ entry(256) }}

fn run(index: u32, group: u32, lane: u32) {
    if index >= args.count {
        return;
    }
    let slot = args.first + index;
    let body = drifted(slot);
    let motion = end_velocity(slot, body.pinned);
    var row = ExportedBody();
    row.id = body_id(slot);
    row.position = body.position.high;
    row.position_low = body.position.low;
    row.velocity = motion.high;
    row.velocity_low = motion.low;
    row.mass = body.mass;
    row.field = select(vec4f(end_acceleration(slot), 0.0), field_at(slot), args.with_forces != 0u);
{% if contacts %}
    {{ read(trial_bulk) }}
    let bulk = get_trial_bulk(slot);
    row.mass_low = bulk.mass_low;
    row.radius = bulk.radius;
    row.radius_low = bulk.radius_low;
{% endif %}
    set_exported(index, row);
}
