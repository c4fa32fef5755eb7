//! Shaders and scenes are embedded, so a change to them must rebuild the library.

fn main() {
    println!("cargo::rerun-if-changed=shaders");
    println!("cargo::rerun-if-changed=scenes");
}
