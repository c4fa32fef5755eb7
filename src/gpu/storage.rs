//! Device memory of any size, and the names that shaders know it by.

use super::Gpu;
use crate::model::{Error, Result};
use bytemuck::Pod;
use std::collections::BTreeMap;
use std::sync::mpsc;
use wgpu::BufferUsages as Usage;

/// Zeroed bytes, in as many pages as the adapter's binding limit demands. Clones share them.
#[derive(Clone)]
pub struct Storage {
    pub(super) pages: Vec<wgpu::Buffer>,
    /// A power of two.
    pub(super) page_bytes: u64,
}

pub type Bindings = BTreeMap<&'static str, Storage>;

impl Storage {
    /// Room for `count` values of `T`.
    pub fn new<T>(gpu: &Gpu, count: usize) -> Result<Self> {
        let limits = gpu.device.limits();
        let largest = limits.max_storage_buffer_binding_size.min(limits.max_buffer_size);
        let page_bytes: u64 = 1 << largest.min(1 << 31).ilog2();
        let bytes = ((count.max(1) * size_of::<T>()) as u64).next_multiple_of(16);
        let page = |start: u64| {
            gpu.device.create_buffer(&wgpu::BufferDescriptor {
                label: None,
                size: page_bytes.min(bytes - start),
                usage: Usage::STORAGE | Usage::UNIFORM | Usage::INDIRECT | Usage::COPY_SRC | Usage::COPY_DST,
                mapped_at_creation: false,
            })
        };
        let pages = (0..bytes).step_by(page_bytes as usize).map(page).collect();
        gpu.check()?;
        Ok(Self { pages, page_bytes })
    }

    pub fn holding<T: Pod>(gpu: &Gpu, values: &[T]) -> Result<Self> {
        let storage = Self::new::<T>(gpu, values.len())?;
        storage.write(gpu, 0, values);
        Ok(storage)
    }

    pub fn bytes(&self) -> u64 {
        self.pages.iter().map(wgpu::Buffer::size).sum()
    }

    /// Frees the memory now, though kernels may still name it.
    pub fn release(&self) {
        self.pages.iter().for_each(wgpu::Buffer::destroy);
    }

    /// The first page: all of a small block.
    pub fn block(&self) -> &wgpu::Buffer {
        &self.pages[0]
    }

    /// Takes effect before the next submission.
    pub fn write<T: Pod>(&self, gpu: &Gpu, first: usize, values: &[T]) {
        let bytes: &[u8] = bytemuck::cast_slice(values);
        for (page, offset, part) in self.spans(first * size_of::<T>(), bytes.len()) {
            gpu.queue.write_buffer(page, offset, &bytes[part]);
        }
    }

    /// Writes in parts and waits between them, since the driver keeps a copy of each until it is done.
    pub fn write_all<T: Pod>(&self, gpu: &Gpu, values: &[T]) -> Result<()> {
        let at_once = (1 << 25) / size_of::<T>();
        for (index, part) in values.chunks(at_once).enumerate() {
            if index > 0 {
                gpu.finish()?;
            }
            self.write(gpu, index * at_once, part);
        }
        Ok(())
    }

    pub fn clear(&self, encoder: &mut wgpu::CommandEncoder) {
        for page in &self.pages {
            encoder.clear_buffer(page, 0, None);
        }
    }

    /// Waits for the device.
    pub fn read<T: Pod>(&self, gpu: &Gpu, first: usize, count: usize) -> Result<Vec<T>> {
        let mut values = vec![T::zeroed(); count];
        let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut values);
        for (page, offset, part) in self.spans(first * size_of::<T>(), bytes.len()) {
            let staging = gpu.staging(part.len() as u64);
            let mut encoder = gpu.encoder();
            encoder.copy_buffer_to_buffer(page, offset, &staging, 0, part.len() as u64);
            gpu.read_back(encoder, staging).finish(gpu, &mut bytes[part])?;
        }
        Ok(values)
    }

    /// Each page that a run of bytes touches, the offset in it, and that part of the run.
    fn spans(&self, start: usize, length: usize) -> impl Iterator<Item = (&wgpu::Buffer, u64, std::ops::Range<usize>)> {
        let size = self.page_bytes as usize;
        self.pages.iter().enumerate().filter_map(move |(index, page)| {
            let (from, to) = (start.max(index * size), (start + length).min((index + 1) * size));
            (from < to).then(|| (page, (from - index * size) as u64, from - start..to - start))
        })
    }
}

/// Bytes on their way from the device.
pub struct ReadBack {
    staging: wgpu::Buffer,
    submission: wgpu::SubmissionIndex,
    mapped: mpsc::Receiver<bool>,
}

impl Gpu {
    pub fn staging(&self, size: u64) -> wgpu::Buffer {
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size,
            usage: Usage::MAP_READ | Usage::COPY_DST,
            mapped_at_creation: false,
        })
    }

    /// Submits commands that fill `staging`, without waiting for them.
    pub fn read_back(&self, encoder: wgpu::CommandEncoder, staging: wgpu::Buffer) -> ReadBack {
        let (sender, mapped) = mpsc::channel();
        encoder.map_buffer_on_submit(&staging, wgpu::MapMode::Read, .., move |result| {
            sender.send(result.is_ok()).ok();
        });
        ReadBack { submission: self.submit(encoder), staging, mapped }
    }
}

impl ReadBack {
    /// Waits for the bytes, and hands back the staging buffer for reuse.
    pub fn finish(self, gpu: &Gpu, into: &mut [u8]) -> Result<wgpu::Buffer> {
        gpu.wait(self.submission)?;
        // Another thread's poll may be the one that runs the callback.
        let mapped = self.mapped.recv_timeout(std::time::Duration::from_secs(10));
        let view = self.staging.get_mapped_range(..).ok().filter(|_| mapped == Ok(true));
        into.copy_from_slice(&view.ok_or_else(|| Error::Device("a result could not be read".to_owned()))?);
        self.staging.unmap();
        Ok(self.staging)
    }
}
