//! Pictures as pixels. plotters' bitmaps have hard edges, so they are drawn large and shrunk.

use std::io;

use ab_glyph::{Font, PxScale, ScaleFont, point};
use plotters::prelude::{BitMapBackend, DrawingBackend};
use plotters::style::{Color as _, RGBAColor};

use super::canvas::{Align, Canvas, FONT, Image, text_width};
use super::geometry::{Pixel, Rect};
use super::{Color, Plot};

/// Each pixel is the mean of this many samples across, and as many down.
const SAMPLES: usize = 3;

/// The plot with `zoom` pixels to each of its nominal ones.
pub(super) fn render(plot: &Plot, zoom: f64) -> io::Result<Image> {
    let (width, height) = plot.dimensions();
    let [width, height] = [width, height].map(|side| (f64::from(side) * zoom) as usize);
    let mut samples = vec![[255; 3]; width * height * SAMPLES * SAMPLES];
    let size = ((width * SAMPLES) as u32, (height * SAMPLES) as u32);
    let backend = BitMapBackend::with_buffer(samples.as_flattened_mut(), size);
    plot.draw(&mut Raster { backend, scale: zoom * SAMPLES as f64 })?;
    let pixels = samples.chunks(width * SAMPLES * SAMPLES).flat_map(shrink).collect();
    Ok(Image { width, height, pixels })
}

/// One row of pixels from its rows of samples.
fn shrink(rows: &[[u8; 3]]) -> impl Iterator<Item = [u8; 3]> {
    let width = rows.len() / SAMPLES;
    let mut sums = vec![0_u16; 3 * width];
    for row in rows.chunks(width) {
        sums.iter_mut().zip(row.as_flattened()).for_each(|(sum, &level)| *sum += u16::from(level));
    }
    (0..width / SAMPLES).map(move |pixel| {
        let block = &sums[3 * SAMPLES * pixel..][..3 * SAMPLES];
        let mean = |i: usize| (block[i] + block[i + 3] + block[i + 6]) / (SAMPLES * SAMPLES) as u16;
        [mean(0) as u8, mean(1) as u8, mean(2) as u8]
    })
}

struct Raster<'a> {
    backend: BitMapBackend<'a>,
    scale: f64,
}

impl Raster<'_> {
    /// Fills the samples whose centres lie between two places on a row.
    fn span(&mut self, row: i32, [from, to]: [f64; 2], color: Color) -> io::Result<()> {
        let (width, height) = self.backend.get_size();
        let columns = (from.round() as i32).max(0)..(to.round() as i32).min(width as i32);
        if !(0..height as i32).contains(&row) {
            return Ok(());
        }
        let paint = RGBAColor::from(color).to_backend_color();
        columns
            .into_iter()
            .try_for_each(|column| self.backend.draw_pixel((column, row), paint))
            .map_err(io::Error::other)
    }

    /// The rows whose centres lie between two heights, with the height of each centre.
    fn rows(&self, top: f64, bottom: f64) -> impl Iterator<Item = (i32, f64)> + use<> {
        let height = self.backend.get_size().1 as i32;
        let rows = (top.round() as i32).max(0)..(bottom.round() as i32).min(height);
        rows.map(|row| (row, f64::from(row) + 0.5))
    }
}

impl Canvas for Raster<'_> {
    // plotters' own thick lines grow spikes at sharp turns.
    fn stroke(&mut self, path: &[Pixel], width: f64, color: Color) -> io::Result<()> {
        for pair in path.windows(2) {
            let ([x0, y0], [x1, y1]) = (pair[0], pair[1]);
            let reach = width / 2.0 / (x1 - x0).hypot(y1 - y0).max(1e-9);
            let (dx, dy) = ((y1 - y0) * reach, (x0 - x1) * reach);
            let sides =
                [[x0 + dx, y0 + dy], [x1 + dx, y1 + dy], [x1 - dx, y1 - dy], [x0 - dx, y0 - dy]];
            self.fill(&sides, color)?;
        }
        // A translucent joint would show as a darker spot.
        let joints = if color.opacity == 1.0 { path } else { &[] };
        joints.iter().try_for_each(|&joint| self.disc(joint, width / 2.0, color))
    }

    // plotters rounds corners to whole samples and paints edges twice, which shows at every seam.
    fn fill(&mut self, polygon: &[Pixel], color: Color) -> io::Result<()> {
        let mut crossings = Vec::new();
        for (from, to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
            let ([x0, y0], [x1, y1]) = (from.map(|v| v * self.scale), to.map(|v| v * self.scale));
            let cross = |(row, y): (i32, f64)| (row, x0 + (x1 - x0) * (y - y0) / (y1 - y0));
            crossings.extend(self.rows(y0.min(y1), y0.max(y1)).map(cross));
        }
        crossings.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        let pairs = crossings.as_chunks().0;
        pairs.iter().try_for_each(|&[(row, from), (_, to)]| self.span(row, [from, to], color))
    }

    fn disc(&mut self, centre: Pixel, radius: f64, color: Color) -> io::Result<()> {
        let ([x, y], radius) = (centre.map(|v| v * self.scale), radius * self.scale);
        self.rows(y - radius, y + radius).try_for_each(|(row, height)| {
            let half = (radius * radius - (height - y).powi(2)).max(0.0).sqrt();
            self.span(row, [x - half, x + half], color)
        })
    }

    // plotters sets glyphs without their side bearings, so its letters are unevenly spaced.
    fn text(
        &mut self,
        text: &str,
        at: Pixel,
        size: f64,
        align: Align,
        color: Color,
    ) -> io::Result<()> {
        let ([x, y], em) = (at.map(|v| (v * self.scale) as i32), size * self.scale);
        let line = em as f32 * FONT.height_unscaled() / FONT.units_per_em().unwrap_or(2048.0);
        let font = FONT.as_scaled(PxScale::from(line));
        let mut pen = match align {
            Align::Left => 0.0,
            Align::Centre | Align::Upright => -text_width(text, em) as f32 / 2.0,
            Align::Right => -text_width(text, em) as f32,
        };
        let mut inked = Vec::new();
        for character in text.chars() {
            let id = font.glyph_id(character);
            let glyph = id.with_scale_and_position(line, point(pen, 0.36 * em as f32));
            pen += font.h_advance(id);
            let Some(outline) = font.outline_glyph(glyph) else { continue };
            let corner = outline.px_bounds().min;
            outline.draw(|along, down, cover| {
                let (along, down) = (corner.x as i32 + along as i32, corner.y as i32 + down as i32);
                let sample = if align == Align::Upright {
                    (x + down, y - along)
                } else {
                    (x + along, y + down)
                };
                inked.extend((cover > 0.4).then_some(sample));
            });
        }
        inked.into_iter().try_for_each(|(x, y)| self.span(y, [x, x + 1].map(f64::from), color))
    }

    fn backdrop(&mut self, image: &Image, area: Rect) -> io::Result<()> {
        let [left, top, width, height] = [area.left, area.top, area.width(), area.height()]
            .map(|v| (v * self.scale).round() as usize);
        let stretched: Vec<_> = (0..height)
            .map(|row| &image.pixels[row * image.height / height * image.width..])
            .flat_map(|row| (0..width).map(move |column| row[column * image.width / width]))
            .collect();
        self.backend
            .blit_bitmap(
                (left as i32, top as i32),
                (width as u32, height as u32),
                stretched.as_flattened(),
            )
            .map_err(io::Error::other)
    }
}
