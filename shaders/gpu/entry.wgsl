// A pass may be cut into slices of workgroups; `run` sees the same numbers however it is cut.
struct Args { first_group: u32, a: u32, b: u32, c: u32 }
@group(1) @binding(0) var<uniform> args: Args;

@compute @workgroup_size(WIDTH)
fn main(@builtin(workgroup_id) slice_group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let group = args.first_group + slice_group.x;
    run(group * WIDTH + lane, group, lane);
}
