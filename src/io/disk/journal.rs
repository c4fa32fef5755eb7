//! A file that grows row by row as a run goes, and can be cut back to where a checkpoint was taken.

use crate::model::{Error, Result, digest};
use serde::{Deserialize, Serialize};
use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

/// What a journal held at one moment.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Mark {
    bytes: u64,
    digest: u64,
}

impl Mark {
    fn add(&mut self, bytes: &[u8]) {
        (self.bytes, self.digest) = (self.bytes + bytes.len() as u64, digest(self.digest, bytes));
    }

    /// Whether the file at `path` still starts with what it held then.
    pub fn holds(self, path: &Path) -> bool {
        let Ok(file) = File::open(path) else { return self.bytes == 0 };
        let mut start = BufReader::new(file.take(self.bytes));
        let mut found = Self::default();
        while let Ok(bytes @ [_, ..]) = start.fill_buf() {
            let length = bytes.len();
            found.add(bytes);
            start.consume(length);
        }
        found == self
    }
}

pub struct Journal {
    file: File,
    path: PathBuf,
    pub mark: Mark,
}

impl Journal {
    /// Drops whatever follows `mark`. An empty journal starts with `header`.
    pub fn open(path: &Path, mark: Mark, header: &str) -> Result<Self> {
        let open = || {
            let mut file = File::options().write(true).create(true).truncate(false).open(path)?;
            // A terminal or a pipe has no length.
            if file.metadata()?.is_file() {
                file.set_len(mark.bytes).and_then(|()| file.seek(SeekFrom::End(0)))?;
            }
            Ok(file)
        };
        let mut journal = Self { file: open().map_err(Error::file(path))?, path: path.to_owned(), mark };
        if mark.bytes == 0 {
            journal.add(&format!("{header}\n"))?;
        }
        Ok(journal)
    }

    /// `rows` end with their newlines.
    pub fn add(&mut self, rows: &str) -> Result<()> {
        self.file.write_all(rows.as_bytes()).map_err(Error::file(&self.path))?;
        self.mark.add(rows.as_bytes());
        Ok(())
    }

    /// Call before a checkpoint that names its mark is written.
    pub fn sync(&self) {
        self.file.sync_data().ok();
    }
}
