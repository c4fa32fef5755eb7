//! A picture off screen, and its way back to the host.

use crate::gpu::{Download, Gpu};
use crate::model::{Error, Result};
use glam::UVec2;

/// Rows of sRGB pixels with alpha, from the top.
#[derive(Clone, Debug, PartialEq)]
pub struct Picture {
    /// The width and the height.
    pub size: UVec2,
    /// Red, green, blue and alpha.
    pub pixels: Vec<[u8; 4]>,
}

pub struct Canvas {
    texture: wgpu::Texture,
    pub view: wgpu::TextureView,
}

pub(super) fn texture(gpu: &Gpu, size: UVec2, format: wgpu::TextureFormat, more: wgpu::TextureUsages) -> wgpu::Texture {
    gpu.device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT | more,
        view_formats: &[],
    })
}

impl Canvas {
    pub const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

    pub fn new(gpu: &Gpu, size: UVec2) -> Result<Self> {
        let largest = gpu.device.limits().max_texture_dimension_2d;
        if size.max_element() > largest {
            return Err(Error::input("`size`", format!("this adapter draws at most {largest} pixels a side")));
        }
        let usage = wgpu::TextureUsages::COPY_SRC | wgpu::TextureUsages::TEXTURE_BINDING;
        let texture = texture(gpu, size, Self::FORMAT, usage);
        gpu.check()?;
        Ok(Self { view: texture.create_view(&Default::default()), texture })
    }

    pub fn size(&self) -> UVec2 {
        UVec2::new(self.texture.width(), self.texture.height())
    }

    /// Waits for the device.
    pub fn read(&self, gpu: &Gpu) -> Result<Picture> {
        let size = self.size();
        let stride = (4 * size.x).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let staging = gpu.staging(u64::from(stride * size.y))?;
        let mut encoder = gpu.encoder();
        let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(stride), rows_per_image: None };
        let into = wgpu::TexelCopyBufferInfo { buffer: &staging, layout };
        encoder.copy_texture_to_buffer(self.texture.as_image_copy(), into, self.texture.size());
        let padded: Vec<[u8; 4]> = Download::from_staging(gpu, encoder, vec![staging]).wait()?;
        let rows = padded.chunks(stride as usize / 4).map(|row| &row[..size.x as usize]);
        Ok(Picture { size, pixels: rows.collect::<Vec<_>>().concat() })
    }
}
