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

// Mesa 22 ends every loop early, and silently, once a thread has made 65,535 passes.
// This loop is then cut too, and tells.
fn check_loops_ran() {
    {% if software %}
    var passes = params.zero;
    while passes < 3u {
        passes++;
    }
    if passes != 3u {
        raise(LOOP_CUT);
    }
    {% endif %}
}
