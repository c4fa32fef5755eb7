//! Shaders and scenes are embedded, so a change to them must rebuild the library.
//! `cfg(command_line)` marks what only the commands use. A page has none.

fn main() {
    println!("cargo::rustc-check-cfg=cfg(command_line)");
    if std::env::var("CARGO_CFG_TARGET_FAMILY").is_ok_and(|family| family != "wasm") {
        println!("cargo::rustc-cfg=command_line");
    }
    println!("cargo::rerun-if-changed=shaders");
    println!("cargo::rerun-if-changed=scenes");
}
