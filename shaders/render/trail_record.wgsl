// Writes the newest sample of each trail.
{% include "render/body.wgsl" %}
{{ read(located, salts) }} {{ write(samples) }} {{ entry(64) }}

fn run(row: u32, group: u32, lane: u32) {
    if row >= args.rows || get_located(row) == NONE {
        return;
    }
    let slot = get_located(row);
    let now = body_position(slot, frame.time);
    let at = (now.high + now.low - frame.trail_origin) / frame.trail_length;
    let sample = TrailSample(at, get_salts(row) + frame.trail_newest, body_velocity(slot, frame.time) / frame.trail_speed, 0u);
    set_samples(frame.trail_newest_index * frame.trail_rows + row, sample);
}
