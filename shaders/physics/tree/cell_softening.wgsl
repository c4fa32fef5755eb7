// The softening of the index's bodies and cells. All of it is zero with one length for all.

// The mean of the bodies' half squares, by mass, and the farthest that any is from it.
struct CellSoftening { half_square: f32, spread: f32 }

fn softening_of_cell(index: u32) -> CellSoftening {
{% if own_softening %}
    {{ read(cell_softening) }}
    let both = bitcast<vec2f>(get_cell_softening(index).xy);
    return CellSoftening(both.x, both.y);
{% else %}
    return CellSoftening();
{% endif %}
}

// Of a body in the index's order.
fn sorted_half_square(index: u32) -> f32 {
{% if own_softening %}
    {{ read(sorted_softening) }}
    return bitcast<f32>(get_sorted_softening(index));
{% else %}
    return 0.0;
{% endif %}
}
