//! A file or a folder for each format, and what they share.

pub mod binary;
pub mod foreign;
pub mod gadget;
pub mod hdf5;
pub mod hdf5_writer;
pub mod horizons;
pub mod horizons_mass;
pub mod packed;
pub mod snapshot;
pub mod table;
pub mod tipsy;
