//! Device memory of any size.

use super::Gpu;
use crate::model::Result;
use std::ops::Range;
use wgpu::BufferUsages as Usage;

/// Zeroed bytes, in as many pages as the adapter's binding limit demands. Clones share them.
#[derive(Clone, PartialEq)]
pub(super) struct Memory {
    pub pages: Vec<wgpu::Buffer>,
    pub page_bytes: usize,
}

/// The most bytes that one binding may hold, as a power of two.
pub(super) fn page_bytes(gpu: &Gpu) -> usize {
    let limits = gpu.device.limits();
    1 << limits.max_storage_buffer_binding_size.min(limits.max_buffer_size).min(1 << 31).ilog2()
}

impl Memory {
    /// No element of `element_bytes` lies across two pages.
    pub fn new(gpu: &Gpu, bytes: usize, element_bytes: usize) -> Result<Self> {
        let bytes = bytes.max(element_bytes).next_multiple_of(16);
        let limit = page_bytes(gpu);
        let page_bytes = limit - limit % (4 * element_bytes.min(limit / 4));
        let page = |start: usize| {
            gpu.device.create_buffer(&wgpu::BufferDescriptor {
                label: None,
                size: page_bytes.min(bytes - start).max(element_bytes) as u64,
                usage: Usage::STORAGE | Usage::UNIFORM | Usage::INDIRECT | Usage::COPY_SRC | Usage::COPY_DST,
                mapped_at_creation: false,
            })
        };
        let pages = gpu.allocating(|| (0..bytes).step_by(page_bytes).map(page).collect())?;
        Ok(Self { pages, page_bytes })
    }

    /// Each page that `bytes` touch, the offset in it, and the part of `bytes` that lies there, counted from their start.
    pub fn spans(&self, bytes: Range<usize>) -> impl Iterator<Item = (&wgpu::Buffer, u64, Range<usize>)> {
        self.pages.iter().enumerate().filter_map(move |(index, page)| {
            let page_start = index * self.page_bytes;
            let from = bytes.start.max(page_start);
            let to = bytes.end.min(page_start + self.page_bytes);
            (from < to).then(|| (page, (from - page_start) as u64, from - bytes.start..to - bytes.start))
        })
    }
}
