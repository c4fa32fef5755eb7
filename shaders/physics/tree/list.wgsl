// A list of cells lives in chunks of 16 words, whose last word leads to the next chunk.
struct List { at: u32, count: u32 }

fn take(list: ptr<function, List>) -> u32 {
    if list.at % 16u == 15u {
        list.at = get_pool(list.at);
    }
    list.at++;
    list.count--;
    return get_pool(list.at - 1u);
}

{% include "physics/loops.wgsl" %}

fn check_loops_ran() {
    if {{ software | lower }} && loops_were_cut() {
        raise(LOOP_CUT);
    }
}
