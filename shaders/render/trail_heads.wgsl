// Where each trail ends now.
{% include "render/body.wgsl" %}
{% include "render/look.wgsl" %}
{{ read(located) }} {{ write(heads) }} {{ entry(64) }}

fn run(row: u32, group: u32, lane: u32) {
    if row >= args.rows {
        return;
    }
    let slot = get_located(FIRST_TRAIL + row);
    var head = TrailHead();
    if slot != NONE {
        let at = body_position(slot, frame.time);
        head = TrailHead(at.high + at.low, 1u, body_velocity(slot, frame.time), 0u, displayed(colour_of(slot, look_of(slot))), 0u);
    }
    set_heads(row, head);
}
