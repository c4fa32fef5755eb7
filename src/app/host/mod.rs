//! What the editor is shown in: a desktop's window, or a browser's canvas.

#[cfg(not(target_family = "wasm"))]
pub mod frame_pacer;
#[cfg(target_family = "wasm")]
pub mod page;
#[cfg(not(target_family = "wasm"))]
pub mod window;
