//! Bringing results back from the device, without waiting unless asked to.

use super::{Binding, Gpu};
use crate::model::{Error, Result};
use bytemuck::Pod;
use rayon::prelude::*;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

/// Bytes that are worth another thread.
const COPIED_AT_ONCE: usize = 1 << 18;

/// A submission that a caller may block on.
#[derive(Clone)]
pub struct Fence {
    gpu: Gpu,
    submission: wgpu::SubmissionIndex,
}

impl Fence {
    pub fn wait(&self) -> Result<()> {
        self.gpu.wait(self.submission.clone())
    }
}

/// Bytes on their way from the device.
pub struct Download {
    /// Each with whether it could be mapped, once that is known.
    staging: Vec<(wgpu::Buffer, Arc<OnceLock<bool>>)>,
    pub fence: Fence,
}

impl Gpu {
    pub fn staging(&self, size: u64) -> Result<wgpu::Buffer> {
        let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
        let descriptor = wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false };
        self.allocating(|| self.device.create_buffer(&descriptor))
    }
}

impl Download {
    /// Submits `encoder`, followed by copies of these ranges of elements, which arrive end to end.
    pub fn of(gpu: &Gpu, mut encoder: wgpu::CommandEncoder, parts: &[(&Binding, Range<usize>)]) -> Result<Self> {
        let spans: Vec<_> = parts.iter().flat_map(|(binding, elements)| binding.spans(elements.clone())).collect();
        let mut staging = Vec::new();
        // Small parts share a buffer.
        for together in spans.chunk_by(|(.., a), (.., b)| a.len().max(b.len()) < 1 << 16) {
            let buffer = gpu.staging(together.iter().map(|(.., bytes)| bytes.len() as u64).sum())?;
            let mut filled = 0;
            for (page, offset, bytes) in together {
                encoder.copy_buffer_to_buffer(page, *offset, &buffer, filled, bytes.len() as u64);
                filled += bytes.len() as u64;
            }
            staging.push(buffer);
        }
        Ok(Self::from_staging(gpu, encoder, staging))
    }

    /// Submits commands that fill `staging`.
    pub fn from_staging(gpu: &Gpu, encoder: wgpu::CommandEncoder, staging: Vec<wgpu::Buffer>) -> Self {
        let map = |buffer: wgpu::Buffer| {
            let mapped = Arc::new(OnceLock::new());
            let theirs = mapped.clone();
            encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., move |result| {
                theirs.get_or_init(|| result.is_ok());
            });
            (buffer, mapped)
        };
        let staging = staging.into_iter().map(map).collect();
        Self { staging, fence: Fence { gpu: gpu.clone(), submission: gpu.submit(encoder) } }
    }

    /// The values, if they have arrived. It never blocks.
    pub fn poll<T: Pod>(&self) -> Result<Option<Vec<T>>> {
        self.fence.gpu.poll()?;
        if self.staging.iter().any(|(_, mapped)| mapped.get().is_none()) {
            return Ok(None);
        }
        let bytes: u64 = self.staging.iter().map(|(buffer, _)| buffer.size()).sum();
        let mut values: Vec<T> = bytemuck::zeroed_vec(bytes as usize / size_of::<T>());
        let mut rest: &mut [u8] = bytemuck::cast_slice_mut(&mut values);
        for (buffer, mapped) in &self.staging {
            let view = (mapped.get() == Some(&true)).then(|| buffer.get_mapped_range(..).ok()).flatten();
            let view = view.ok_or_else(|| Error::Device("a result could not be read".to_owned()))?;
            let part;
            (part, rest) = rest.split_at_mut(view.len());
            part.par_chunks_mut(COPIED_AT_ONCE)
                .zip(view.par_chunks(COPIED_AT_ONCE))
                .for_each(|(to, from)| to.copy_from_slice(from));
        }
        Ok(Some(values))
    }

    pub fn wait<T: Pod>(&self) -> Result<Vec<T>> {
        loop {
            self.fence.wait()?;
            // Another thread's poll may still be running the callback.
            if let Some(values) = self.poll()? {
                return Ok(values);
            }
        }
    }
}
