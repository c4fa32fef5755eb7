mod conformance;
mod contacts;
mod edits;
mod features;
mod galaxies;
mod impacts;
mod invariance;
mod mergers;
mod orbits;
mod relativity;
mod restart;
mod scales;
mod science;

use crate::Backend;

const BOTH: [Backend; 2] = [Backend::Cpu, Backend::Gpu];
