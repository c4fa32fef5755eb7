//! Typed device buffers.

use super::memory::{Memory, page_bytes};
use super::{Download, Element, Gpu, Layout};
use crate::model::{Error, Result};
use rayon::prelude::*;
use std::marker::PhantomData;
use std::ops::Range;

/// A range of device memory with the type that shaders see it as. Clones share the memory.
#[derive(Clone)]
pub struct Binding {
    pub(super) memory: Memory,
    pub(super) layout: Layout,
    /// Its first element's index in the memory.
    pub(super) base: usize,
    pub(super) kind: Kind,
    length: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Block,
    Array,
    /// An array that shares its memory, and so its binding, with others of the same element size.
    Packed,
}

/// Allocates arrays of scalars or vectors, given by type and length, in as few buffers as the binding limit allows.
/// A kernel then needs one binding for each size of element, however many of the arrays it uses.
pub fn pack(gpu: &Gpu, arrays: &[(Layout, usize)]) -> Result<Vec<Binding>> {
    // The element size and length of each buffer, and each array's buffer and base.
    let mut buffers = Vec::<(usize, usize)>::new();
    let mut homes = Vec::new();
    for (Layout { bytes, .. }, length) in arrays {
        // Each array starts on a cache line.
        let length = (*length).max(1).next_multiple_of(32);
        let has_room = |&(size, used): &(usize, usize)| size == *bytes && (used + length) * size <= page_bytes(gpu);
        let index = buffers.iter().position(has_room).unwrap_or_else(|| {
            buffers.push((*bytes, 0));
            buffers.len() - 1
        });
        homes.push((index, buffers[index].1));
        buffers[index].1 += length;
    }
    let buffers = buffers.into_iter().map(|(size, length)| allocate(gpu, size, length)).collect::<Result<Vec<_>>>()?;
    let binding = |((layout, length), (index, base)): (&(Layout, usize), (usize, usize))| Binding {
        memory: buffers[index].clone(),
        layout: layout.clone(),
        base,
        kind: Kind::Packed,
        length: *length,
    };
    Ok(arrays.iter().zip(homes).map(binding).collect())
}

fn allocate(gpu: &Gpu, element_bytes: usize, length: usize) -> Result<Memory> {
    // Shaders index in 32 bits.
    u32::try_from(length).map_err(|_| Error::DeviceFull)?;
    Memory::new(gpu, element_bytes * length, element_bytes)
}

impl Binding {
    fn new<T: Element>(gpu: &Gpu, length: usize, kind: Kind) -> Result<Self> {
        Ok(Self { memory: allocate(gpu, size_of::<T>(), length)?, layout: T::layout(), base: 0, kind, length })
    }

    pub fn len(&self) -> usize {
        self.length
    }

    pub fn bytes(&self) -> u64 {
        (self.length * self.layout.bytes) as u64
    }

    pub(super) fn spans(&self, elements: Range<usize>) -> impl Iterator<Item = (&wgpu::Buffer, u64, Range<usize>)> {
        let offset = |index: usize| (self.base + index) * self.layout.bytes;
        self.memory.spans(offset(elements.start)..offset(elements.end))
    }

    /// Takes effect before the next submission.
    pub fn write_bytes(&self, gpu: &Gpu, first: usize, bytes: &[u8]) {
        for (page, offset, part) in self.spans(first..first + bytes.len() / self.layout.bytes) {
            gpu.queue.write_buffer(page, offset, &bytes[part]);
        }
    }

    /// As [`Self::write_bytes`], but all cores make the `words` of a few elements each, straight into the driver's memory.
    pub fn write_with(&self, gpu: &Gpu, elements: Range<usize>, words: impl Fn(Range<usize>) -> Vec<u32> + Sync) {
        /// A multiple of any element, that stays in a core's cache.
        const PIECE: usize = 1 << 14;
        for (page, offset, part) in self.spans(elements.clone()) {
            let size = wgpu::BufferSize::new(part.len() as u64);
            // A failure has been reported to the device's handler.
            let Some(mut view) = size.and_then(|size| gpu.queue.write_buffer_with(page, offset, size)) else {
                continue;
            };
            let element_at = |byte: usize| elements.start + (part.start + byte) / self.layout.bytes;
            let fill = |number: usize, mut piece: wgpu::WriteOnly<[u8]>| {
                let rows = element_at(number * PIECE)..element_at(number * PIECE + piece.len());
                piece.copy_from_slice(bytemuck::cast_slice(&words(rows)));
            };
            let (pieces, rest) = view.slice(..).into_chunks::<PIECE>();
            fill(pieces.len(), rest);
            Vec::from_iter(pieces).into_par_iter().enumerate().for_each(|(number, piece)| fill(number, piece.into()));
        }
    }

    /// Copies the first `count` elements of an array of the same type.
    pub fn copy_from(&self, encoder: &mut wgpu::CommandEncoder, source: &Self, count: usize) {
        for (from, offset, part) in source.spans(0..count) {
            let elements = part.start / self.layout.bytes..part.end / self.layout.bytes;
            for (to, at, piece) in self.spans(elements) {
                encoder.copy_buffer_to_buffer(from, offset + piece.start as u64, to, at, piece.len() as u64);
            }
        }
    }

    /// Frees the memory now, with that of any array packed beside it. Kernels that bind it must not run again.
    pub fn release(&self) {
        self.memory.pages.iter().for_each(wgpu::Buffer::destroy);
    }
}

/// Zeroed elements of any number. Shaders reach them through `get_name(index)` and `set_name(index, value)`.
#[derive(Clone)]
pub struct Array<T>(Binding, PhantomData<T>);

impl<T> std::ops::Deref for Array<T> {
    type Target = Binding;

    fn deref(&self) -> &Binding {
        &self.0
    }
}

impl<T: Element> Array<T> {
    pub fn new(gpu: &Gpu, length: usize) -> Result<Self> {
        Ok(Self(Binding::new::<T>(gpu, length, Kind::Array)?, PhantomData))
    }

    pub fn holding(gpu: &Gpu, values: &[T]) -> Result<Self> {
        Self::new(gpu, values.len()).inspect(|array| array.write(gpu, 0, values))
    }

    /// Arrays of these lengths that share a binding, as in [`pack`].
    pub fn packed<const N: usize>(gpu: &Gpu, lengths: [usize; N]) -> Result<[Self; N]> {
        let bindings = pack(gpu, &lengths.map(|length| (T::layout(), length)))?;
        Ok(std::array::from_fn(|index| Self(bindings[index].clone(), PhantomData)))
    }

    /// The same memory as another type, for data that is never needed at the same time as this array's.
    /// A kernel that uses both names is refused.
    pub fn alias<U: Element>(&self) -> Array<U> {
        let scaled = |count: usize| count * size_of::<T>() / size_of::<U>();
        let binding =
            Binding { layout: U::layout(), base: scaled(self.base), length: scaled(self.length), ..self.0.clone() };
        Array(binding, PhantomData)
    }

    /// Takes effect before the next submission.
    pub fn write(&self, gpu: &Gpu, first: usize, values: &[T]) {
        self.write_bytes(gpu, first, bytemuck::cast_slice(values));
    }

    pub fn clear(&self, encoder: &mut wgpu::CommandEncoder) {
        for (page, offset, part) in self.spans(0..self.length) {
            encoder.clear_buffer(page, offset, Some(part.len() as u64));
        }
    }

    /// Waits for the device.
    pub fn read(&self, gpu: &Gpu, elements: Range<usize>) -> Result<Vec<T>> {
        Download::of(gpu, gpu.encoder(), &[(self, elements)])?.wait()
    }
}

/// One value, which shaders name directly. They bind it as a uniform unless they write it.
#[derive(Clone)]
pub struct Block<T>(Binding, PhantomData<T>);

impl<T> std::ops::Deref for Block<T> {
    type Target = Binding;

    fn deref(&self) -> &Binding {
        &self.0
    }
}

impl<T: Element> Block<T> {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self(Binding::new::<T>(gpu, 1, Kind::Block)?, PhantomData))
    }

    pub fn holding(gpu: &Gpu, value: T) -> Result<Self> {
        Self::new(gpu).inspect(|block| block.write(gpu, value))
    }

    /// Takes effect before the next submission.
    pub fn write(&self, gpu: &Gpu, value: T) {
        self.write_bytes(gpu, 0, bytemuck::bytes_of(&value));
    }

    /// The same memory as an array of words.
    pub fn words(&self) -> Array<u32> {
        Array::<T>(Binding { kind: Kind::Array, ..self.0.clone() }, PhantomData).alias()
    }

    /// The same memory as a shorter type that this one begins with.
    pub fn prefix<U: Element>(&self) -> Block<U> {
        const { assert!(size_of::<U>() <= size_of::<T>()) };
        Block(Binding { layout: U::layout(), ..self.0.clone() }, PhantomData)
    }

    pub fn buffer(&self) -> &wgpu::Buffer {
        &self.memory.pages[0]
    }
}
