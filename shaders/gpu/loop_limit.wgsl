// Mesa 22 ends every loop early, and silently, once a thread has made 65,535 passes.
// This loop is then cut too, and tells.
fn loops_were_cut() -> bool {
    var passes = args.zero;
    while passes < 3u {
        passes++;
    }
    return passes != 3u;
}
