// With own steps, a cell that has no active body gets no lists and no expansion.

fn is_active_cell(cell: u32) -> bool {
{% if own_steps %}
    {{ read(cell_is_active) }}
    return get_cell_is_active(cell) != 0u;
{% else %}
    return true;
{% endif %}
}

{% if marks_active_cells is defined %}
fn mark_active_cell(cell: u32, has_active: bool) {
{% if own_steps %}
    {{ write(cell_is_active, cell_rates) }}
    set_cell_is_active(cell, u32(has_active));
    set_cell_rates(cell, 0u);
{% endif %}
}
{% endif %}
