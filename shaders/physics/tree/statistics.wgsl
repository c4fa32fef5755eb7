// Counts each cell's work, and the mass that its lists and its ancestors' hold. Levels come from the top down.
{% include "physics/common.wgsl" %}
{% include "physics/index/levels.wgsl" %}
{% include "physics/index/cell.wgsl" %}
{% include "physics/index/list.wgsl" %}
{{ read(lists) }} {{ write(cell_work) }} {{ entry(64) }}

struct Contents { mass: f32, parts: u32 }

fn contents(first: u32, count: u32) -> Contents {
    var sum = Contents();
    for (var list = list_from(first, count); list.count > 0u;) {
        let source = cell_at(take(&list));
        sum = Contents(sum.mass + source.mass, sum.parts + source.count);
    }
    return sum;
}

fn run(index: u32, group: u32, lane: u32) {
    if index >= level_size(args.level) {
        return;
    }
    let own = level_start(args.level) + index;
    let header = get_lists(own);
    var work = CellWork(contents(header.far_first, header.far_count).mass, cell_at(own).count, header.far_count, header.open_count, 0u, header.per_body_count);
    if header.parent != own {
        work.mass_met += get_cell_work(header.parent).mass_met;
    }
    if args.level == 0u {
        let near = contents(header.open_first, header.open_count);
        work.mass_met += near.mass + contents(header.per_body_first, header.per_body_count).mass;
        work.near_bodies = near.parts;
    }
    set_cell_work(own, work);
}
