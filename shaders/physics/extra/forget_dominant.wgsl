// Clears the dominant masses, since one that has merged away will not be found.
{{ write(dominant) }} {{ entry(16) }}

fn run(index: u32, group: u32, lane: u32) {
    set_dominant(index, DominantMass());
}
