//! The kernel shapes that `holmberg tune` found, in a file for each adapter.

use crate::gpu::Gpu;
use crate::io::replace_file;
use crate::model::{Error, Result};
use crate::physics::gpu::{DeviceContext, Tuning};
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

/// Raise it when a kernel changes so much that old timings no longer hold.
const KERNELS: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Stored {
    /// With its driver.
    adapter: String,
    kernels: u32,
    tuning: Tuning,
}

pub struct TuningFile<'a> {
    gpu: &'a Gpu,
    pub path: PathBuf,
}

impl<'a> TuningFile<'a> {
    /// The user's own.
    pub fn of(gpu: &'a Gpu) -> Self {
        Self::within(&crate::platform::data_folder(), gpu)
    }

    pub fn within(folder: &Path, gpu: &'a Gpu) -> Self {
        let name = format!("{} {}", gpu.info.name, gpu.info.backend).to_lowercase();
        let words: Vec<&str> =
            name.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
        Self { gpu, path: folder.join("tuning").join(words.join("-") + ".toml") }
    }

    pub fn write(&self, tuning: Tuning) -> Result<()> {
        let stored = Stored { adapter: self.gpu.name(), kernels: KERNELS, tuning };
        let text = toml::to_string(&stored).map_err(|cause| Error::input(self.path.display(), cause))?;
        self.path.parent().map(crate::platform::make_folder).transpose().map_err(Error::file(&self.path))?;
        replace_file(&self.path, |file| file.write_all(text.as_bytes()))
    }

    fn read(&self) -> std::result::Result<Tuning, &'static str> {
        let stored: Option<Stored> = crate::io::read_text(&self.path).ok().and_then(|text| toml::from_str(&text).ok());
        match stored.ok_or("is damaged, or from another version")? {
            Stored { kernels, .. } if kernels != KERNELS => Err("is from another version"),
            Stored { adapter, .. } if adapter != self.gpu.name() => Err("is for another driver"),
            Stored { tuning, .. } => tuning.checked().map_err(|_| "is damaged"),
        }
    }

    /// With the stored tuning if there is a usable one.
    pub fn device(&self) -> DeviceContext {
        let built_in = DeviceContext::new(self.gpu);
        match crate::platform::is_file(&self.path).then(|| self.read()) {
            None => built_in,
            Some(Ok(tuning)) => DeviceContext { tuning, ..built_in },
            Some(Err(flaw)) => {
                let notice = format!("{} {flaw}, and is passed over; holmberg tune replaces it.", self.path.display());
                DeviceContext { notice: Some(notice), ..built_in }
            }
        }
    }
}
