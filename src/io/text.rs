//! Text files, in UTF-8 or in UTF-16 with its mark.

use crate::model::{Error, Result};
use std::io::Read;
use std::path::Path;

pub const NOT_TEXT: &str = "this is neither UTF-8 text nor a known binary format; save it as UTF-8";

/// UTF-8 without a byte-order mark. Bytes that are not text pass through, for the caller to refuse by line.
pub fn decoded(input: impl Read) -> impl Read {
    encoding_rs_io::DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input)
}

pub fn read_text(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    crate::platform::open(path)
        .and_then(|(file, _)| decoded(file).read_to_end(&mut bytes))
        .map_err(Error::file(path))?;
    String::from_utf8(bytes).map_err(|flaw| {
        let before = &flaw.as_bytes()[..flaw.utf8_error().valid_up_to()];
        let line = before.split(|&byte| byte == b'\n').count();
        Error::input(format!("{}, line {line}", path.display()), NOT_TEXT)
    })
}
