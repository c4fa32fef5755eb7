// Moves a tile of pairs to where one byte of their keys puts them, and keeps the order of equal bytes.
// Lanes that hold the same byte find each other through a bit mask.
{% include "gpu/group_scan.wgsl" %}
{{ read(stop, counts, row_totals) }} {{ write(key_values) }} {{ entry(scatter_width) }}

const TILE = {{ tile }}u;
const DIGITS_EACH = 256u / WIDTH;
{% set words = (scatter_width + 31) // 32 %}

var<workgroup> next_index: array<u32, 256>;
var<workgroup> holders: array<atomic<u32>, {{ 256 * words }}>;

fn find_destinations(tile: u32, lane: u32) {
    let tiles = (args.count + TILE - 1u) / TILE;
    var own = 0u;
    for (var digit = lane * DIGITS_EACH; digit < (lane + 1u) * DIGITS_EACH; digit++) {
        own += row_totals[digit / 4u][digit % 4u];
    }
    var start = args.destination + exclusive_scan(own, lane);
    for (var digit = lane * DIGITS_EACH; digit < (lane + 1u) * DIGITS_EACH; digit++) {
        next_index[digit] = start + get_counts(digit * tiles + tile);
        start += row_totals[digit / 4u][digit % 4u];
        {% for word in range(words) %}
        atomicStore(&holders[{{ 256 * word }}u + digit], 0u);
        {% endfor %}
    }
}

fn run(index: u32, tile: u32, lane: u32) {
    if stop != 0u {
        return;
    }
    find_destinations(tile, lane);
    let end = min((tile + 1u) * TILE, args.count);
    var ahead = get_key_values(args.source + min(tile * TILE + lane, end - 1u));
    for (var base = tile * TILE; base < end; base += WIDTH) {
        let pair = ahead;
        ahead = get_key_values(args.source + min(base + WIDTH + lane, end - 1u));
        let held = base + lane < end;
        let digit = (pair.x >> args.shift) & 255u;
        let own_word = lane / 32u * 256u + digit;
        // After this, the last round's masks are clear and its indices are counted.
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
        let destination = next_index[digit] + before;
        // Every lane has read before any clears.
        workgroupBarrier();
        if held {
            set_key_values(destination, pair);
            atomicStore(&holders[own_word], 0u);
            if before + 1u == all {
                next_index[digit] = destination + 1u;
            }
        }
    }
}
