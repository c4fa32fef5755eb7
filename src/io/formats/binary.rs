//! Numbers in either byte order, from a file whose length is known before anything is believed.

use crate::model::{Error, Result};
use crate::platform::{self, File};
use std::io::{BufReader, Read};
use std::path::Path;

pub struct Binary<'a> {
    input: BufReader<File>,
    pub path: &'a Path,
    pub big_endian: bool,
    /// Bytes not yet read.
    pub left: u64,
}

impl<'a> Binary<'a> {
    pub fn open(path: &'a Path) -> Result<Self> {
        let (file, left) = platform::open(path).map_err(Error::file(path))?;
        Ok(Self { input: BufReader::with_capacity(1 << 20, file), path, big_endian: false, left })
    }

    pub fn refuse(&self, cause: impl std::fmt::Display) -> Error {
        Error::input(self.path.display(), cause)
    }

    pub fn expect(&self, bytes: u64) -> Result<()> {
        match bytes <= self.left {
            true => Ok(()),
            false => Err(self.refuse(format!("the file is cut off: it ends {} bytes too soon", bytes - self.left))),
        }
    }

    pub fn skip(&mut self, bytes: u64) -> Result<()> {
        self.expect(bytes)?;
        self.left -= bytes;
        self.input.seek_relative(bytes as i64).map_err(Error::file(self.path))
    }

    /// In little-endian order.
    fn bytes<const N: usize>(&mut self) -> Result<[u8; N]> {
        let mut bytes = [0; N];
        self.expect(N as u64)?;
        self.left -= N as u64;
        self.input.read_exact(&mut bytes).map_err(Error::file(self.path))?;
        if self.big_endian {
            bytes.reverse();
        }
        Ok(bytes)
    }

    /// Of 8 bytes if `wide`, else of 4.
    pub fn whole(&mut self, wide: bool) -> Result<u64> {
        if wide { self.bytes().map(u64::from_le_bytes) } else { self.bytes().map(u32::from_le_bytes).map(u64::from) }
    }

    pub fn number(&mut self, wide: bool) -> Result<f64> {
        if wide { self.bytes().map(f64::from_le_bytes) } else { self.bytes().map(f32::from_le_bytes).map(f64::from) }
    }

    pub fn numbers<const N: usize>(&mut self, wide: bool) -> Result<[f64; N]> {
        let mut numbers = [0.0; N];
        for number in &mut numbers {
            *number = self.number(wide)?;
        }
        Ok(numbers)
    }
}

/// Refuses a value that single precision would turn into infinity or nothing.
pub fn single(value: f64, is_mass: bool) -> std::io::Result<f32> {
    let narrow = value as f32;
    match narrow.is_finite() && (narrow.is_normal() || !is_mass || value == 0.0) {
        true => Ok(narrow),
        false => Err(std::io::Error::other(format!("{value:e} is outside this format's single precision; use .hdf5"))),
    }
}
