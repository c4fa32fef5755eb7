#[path = "../common/mod.rs"]
mod common;
mod conformance;
mod contacts;
mod galaxies;
mod orbits;
mod restart;

use holmberg::Backend;

const BOTH: [Backend; 2] = [Backend::Cpu, Backend::Gpu];
