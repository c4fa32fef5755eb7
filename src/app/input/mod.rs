//! What keys, the pointer and fingers do.

pub mod actions;
pub mod gestures;
pub mod pointer;
pub mod throwing;
