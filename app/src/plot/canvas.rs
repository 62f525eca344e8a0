//! What a picture is drawn on, in pixels of the plot's nominal size.

use std::io;
use std::sync::LazyLock;

use ab_glyph::{Font, FontRef};

use super::Color;
use super::geometry::{Pixel, Rect};

/// The font is part of the program, so that pictures need nothing from the system.
pub(super) static FONT: LazyLock<FontRef> = LazyLock::new(|| {
    FontRef::try_from_slice(dejavu::sans::regular()).expect("the embedded font is well formed")
});

/// The baseline lies this many ems below the middle of a digit.
pub(super) const BASELINE: f64 = 0.36;

/// Which part of a text lies at its position. All are centred on the height of a digit.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Align {
    Left,
    Centre,
    Right,
    /// Centred, and reading upwards.
    Vertical,
}

pub(super) trait Canvas {
    fn stroke(&mut self, path: &[Pixel], width: f64, color: Color);
    fn fill(&mut self, polygon: &[Pixel], color: Color);
    fn disc(&mut self, centre: Pixel, radius: f64, color: Color);
    fn text(&mut self, text: &str, at: Pixel, size: f64, align: Align, color: Color);
    /// Stretches an image over the area.
    fn image(&mut self, image: &Image, area: Rect);
}

/// The width of a text whose em is `size` pixels.
pub(super) fn text_width(text: &str, size: f64) -> f64 {
    let advance: f32 = text.chars().map(|c| FONT.h_advance_unscaled(FONT.glyph_id(c))).sum();
    f64::from(advance / FONT.units_per_em().unwrap_or(2048.0)) * size
}

/// Red, green and blue, by rows from the top.
pub(super) struct Image {
    pub width: usize,
    pub height: usize,
    pub pixels: Vec<[u8; 3]>,
}

impl Image {
    pub(super) fn write_png(&self, out: impl io::Write) -> io::Result<()> {
        let mut encoder = png::Encoder::new(out, self.width as u32, self.height as u32);
        encoder.set_color(png::ColorType::Rgb);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(self.pixels.as_flattened())?;
        Ok(writer.finish()?)
    }
}
