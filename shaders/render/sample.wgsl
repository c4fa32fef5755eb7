// Unpacks the located bodies for the host.
{% include "render/body.wgsl" %}
{% include "render/look.wgsl" %}
{{ read(located) }} {{ write(records) }} {{ entry(64) }}

fn run(index: u32, group: u32, lane: u32) {
    if index >= args.count {
        return;
    }
    let slot = get_located(index);
    var record = SampleRecord();
    if slot != NONE {
        let at = body_position(slot, frame.time);
        record = SampleRecord(at.high, body_mass(slot), at.low, body_radius(slot), body_velocity(slot, frame.time), look_of(slot).is_dark, body_acceleration(slot), 1u);
    }
    set_records(index, record);
}
