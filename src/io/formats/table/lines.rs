//! The lines of a text, whichever way they end.

use crate::io::text::NOT_TEXT;
use crate::model::{Error, Result};
use std::io::BufRead;
use std::path::Path;

/// In bytes, for a line or for a quoted cell that spans several.
pub const LONGEST_ROW: usize = 1 << 20;

pub struct Lines<'a, R> {
    input: R,
    pub path: &'a Path,
    /// Of the last line read, from 1.
    pub number: u64,
    /// A line that was given back.
    held: Option<String>,
    bytes: Vec<u8>,
}

impl<'a, R: BufRead> Lines<'a, R> {
    pub fn new(input: R, path: &'a Path) -> Self {
        Self { input, path, number: 0, held: None, bytes: Vec::new() }
    }

    pub fn refuse(&self, line: u64, cause: impl std::fmt::Display) -> Error {
        Error::input(format!("{}, line {line}", self.path.display()), cause)
    }

    /// Makes `line`, the last one read, the next too.
    pub fn give_back(&mut self, line: String) {
        (self.held, self.number) = (Some(line), self.number - 1);
    }

    /// Adds the next line, with its ending, to `text`. Says whether there was one.
    pub fn append_to(&mut self, text: &mut String) -> Result<bool> {
        self.number += 1;
        if let Some(line) = self.held.take() {
            text.push_str(&line);
            return Ok(true);
        }
        self.bytes.clear();
        while self.bytes.last() != Some(&b'\n') && self.bytes.len() <= LONGEST_ROW {
            let buffer = self.input.fill_buf().map_err(Error::file(self.path))?;
            let length = match self.bytes.last() {
                Some(b'\r') => usize::from(buffer.first() == Some(&b'\n')),
                _ => buffer.iter().position(|byte| b"\r\n".contains(byte)).map_or(buffer.len(), |end| end + 1),
            };
            if length == 0 {
                break;
            }
            self.bytes.extend_from_slice(&buffer[..length]);
            self.input.consume(length);
        }
        match std::str::from_utf8(&self.bytes).ok().filter(|line| !line.contains('\0')) {
            _ if self.bytes.len() > LONGEST_ROW => Err(self.refuse(self.number, "it is over 1 MiB long")),
            None => Err(self.refuse(self.number, NOT_TEXT)),
            Some(line) => {
                text.push_str(line);
                Ok(!line.is_empty())
            }
        }
    }
}
