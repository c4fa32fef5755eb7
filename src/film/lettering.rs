//! Draws annotations on a finished picture.

use crate::model::{Colour, Error, Result};
use crate::render::Picture;
use crate::render::annotations::Annotation;
use ab_glyph::{Font, FontRef, ScaleFont};
use glam::{IVec2, Vec2};

pub fn annotate(picture: &mut Picture, annotations: &[Annotation]) -> Result<()> {
    let font = FontRef::try_from_slice(epaint_default_fonts::UBUNTU_LIGHT);
    let font = font.map_err(|cause| Error::input("the built-in font", cause))?;
    for annotation in annotations {
        match annotation {
            Annotation::Text { text, at, align, size, colour } => {
                write(picture, &font, text, (*at, *align), *size, *colour)
            }
            Annotation::Bar { min, max, colour } => {
                let min = min.as_ivec2();
                let max = max.as_ivec2();
                let pixels = (min.y..max.y).flat_map(|y| (min.x..max.x).map(move |x| IVec2::new(x, y)));
                pixels.for_each(|pixel| paint(picture, pixel, *colour, 1.0));
            }
        }
    }
    Ok(())
}

fn paint(picture: &mut Picture, at: IVec2, colour: Colour, coverage: f32) {
    if at.as_uvec2().cmplt(picture.size).all() {
        let pixel = &mut picture.pixels[at.y as usize * picture.size.x as usize + at.x as usize];
        let Colour(mixed) = Colour([pixel[0], pixel[1], pixel[2]]).mixed(colour, coverage);
        pixel[..3].copy_from_slice(&mixed);
    }
}

fn write(picture: &mut Picture, font: &FontRef, text: &str, (at, align): (Vec2, f32), size: f32, colour: Colour) {
    let font = font.as_scaled(1.15 * size);
    let glyphs = text.chars().map(|letter| font.scaled_glyph(letter));
    let width: f32 = glyphs.clone().map(|glyph| font.h_advance(glyph.id)).sum();
    let mut pen = ab_glyph::point(at.x - align * width, at.y + 0.5 * (font.ascent() + font.descent()));
    for mut glyph in glyphs {
        glyph.position = pen;
        pen.x += font.h_advance(glyph.id);
        let Some(outline) = font.outline_glyph(glyph) else { continue };
        let corner = Vec2::new(outline.px_bounds().min.x, outline.px_bounds().min.y).as_ivec2();
        outline.draw(|x, y, coverage| {
            paint(picture, corner + IVec2::new(x as i32, y as i32), colour, coverage.clamp(0.0, 1.0).powf(0.8));
        });
    }
}
