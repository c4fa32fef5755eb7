// Puts back the tracers that the host has taken through an encounter.
{{ read(waiting) }} {{ write(tracers) }} {{ entry(64) }}

fn run(index: u32, group: u32, lane: u32) {
    if index < args.returned {
        let tracer = get_waiting(index);
        set_tracers(tracer.slot, tracer);
    }
}
