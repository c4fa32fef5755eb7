// Moves a tile of the pairs at `args.b` to their sorted places at `args.c`, keeping the order of
// equal bytes. Lanes that hold the same byte find each other through a bit mask.
{% include "physics/common.wgsl" %}
{% include "physics/group.wgsl" %}
{% include "gpu/group_scan.wgsl" %}
{{ array("pairs", "vec2u", "write") }}
{{ array("table", "u32", "read") }}
{{ array("row_totals", "u32", "read") }}
{{ entry(scatter_width) }}

const TILE = {{ sort_tile }}u;
const DIGITS_EACH = 256u / WIDTH;
{% set words = (scatter_width + 31) // 32 %}

var<workgroup> next_place: array<u32, 256>;
var<workgroup> holders: array<atomic<u32>, {{ 256 * words }}>;

fn find_places(tile: u32, lane: u32) {
    let tiles = (params.bodies + TILE - 1u) / TILE;
    var own = 0u;
    for (var digit = lane * DIGITS_EACH; digit < (lane + 1u) * DIGITS_EACH; digit++) {
        own += get_row_totals(digit);
    }
    var start = args.c + sum_before(own, lane);
    for (var digit = lane * DIGITS_EACH; digit < (lane + 1u) * DIGITS_EACH; digit++) {
        next_place[digit] = start + get_table(digit * tiles + tile);
        start += get_row_totals(digit);
        {% for word in range(words) %}
        atomicStore(&holders[{{ 256 * word }}u + digit], 0u);
        {% endfor %}
    }
}

fn run(index: u32, tile: u32, lane: u32) {
    if group_halted(lane) {
        return;
    }
    find_places(tile, lane);
    let end = min((tile + 1u) * TILE, params.bodies);
    var ahead = get_pairs(args.b + min(tile * TILE + lane, end - 1u));
    for (var base = tile * TILE; base < end; base += WIDTH) {
        let pair = ahead;
        ahead = get_pairs(args.b + min(base + WIDTH + lane, end - 1u));
        let held = base + lane < end;
        let digit = (pair.x >> args.a) & 255u;
        let own_word = lane / 32u * 256u + digit;
        // After this, the last round's masks are clear and its places are booked.
        workgroupBarrier();
        if held {
            atomicOr(&holders[own_word], 1u << (lane % 32u));
        }
        workgroupBarrier();
        var before = 0u;
        var all = 0u;
        {% for word in range(words) %} {
            let mask = atomicLoad(&holders[{{ 256 * word }}u + digit]);
            let earlier = select((1u << (lane % 32u)) - 1u, 0xffffffffu, lane / 32u > {{ word }}u);
            before += select(0u, countOneBits(mask & earlier), lane >= {{ 32 * word }}u);
            all += countOneBits(mask);
        } {% endfor %}
        let place = next_place[digit] + before;
        // Every lane has read before any clears.
        workgroupBarrier();
        if held {
            set_pairs(place, pair);
            atomicStore(&holders[own_word], 0u);
            if before + 1u == all {
                next_place[digit] = place + 1u;
            }
        }
    }
}
