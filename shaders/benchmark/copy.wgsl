{{ read(source) }}
{{ write(copy) }}
{{ entry(256) }}

fn run(index: u32, group: u32, lane: u32) {
    set_copy(index, get_source(index));
}
