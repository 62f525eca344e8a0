//! Pictures as SVG.

use std::io;

use base64::prelude::{BASE64_STANDARD, Engine};
use plotters::prelude::{DrawingBackend, SVGBackend};
use plotters::style::text_anchor::{HPos, Pos, VPos};
use plotters::style::{Color as _, FontTransform, IntoFont, RGBAColor};

use super::canvas::{Align, Canvas, Image};
use super::geometry::{Pixel, Rect};
use super::{Color, Plot};

/// plotters takes whole coordinates, so the drawing has this many units to a pixel.
const UNITS: f64 = 10.0;

pub(super) fn render(plot: &Plot) -> io::Result<String> {
    let (width, height) = plot.dimensions();
    let (across, down) = (width * UNITS as u32, height * UNITS as u32);
    let (mut drawing, mut backdrops) = (String::new(), String::new());
    let backend = SVGBackend::with_string(&mut drawing, (across, down));
    plot.draw(&mut Vector { backend, backdrops: &mut backdrops })?;
    // plotters' opening tag has no room for a scale, a background or images.
    let shapes = drawing.split_once('>').map_or("</svg>", |(_, shapes)| shapes);
    Ok(format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
         viewBox=\"0 0 {across} {down}\" stroke-linejoin=\"round\" stroke-linecap=\"round\">\n\
         <rect width=\"100%\" height=\"100%\" fill=\"#FFFFFF\"/>\n{backdrops}{}",
        shapes.trim_start()
    ))
}

struct Vector<'a> {
    backend: SVGBackend<'a>,
    backdrops: &'a mut String,
}

fn place(&[x, y]: &Pixel) -> (i32, i32) {
    ((x * UNITS).round() as i32, (y * UNITS).round() as i32)
}

impl Canvas for Vector<'_> {
    fn stroke(&mut self, path: &[Pixel], width: f64, color: Color) -> io::Result<()> {
        let style = RGBAColor::from(color).stroke_width((width * UNITS) as u32);
        self.backend.draw_path(path.iter().map(place), &style).map_err(io::Error::other)
    }

    fn fill(&mut self, polygon: &[Pixel], color: Color) -> io::Result<()> {
        let style = RGBAColor::from(color);
        self.backend.fill_polygon(polygon.iter().map(place), &style).map_err(io::Error::other)
    }

    fn disc(&mut self, centre: Pixel, radius: f64, color: Color) -> io::Result<()> {
        let (radius, style) = ((radius * UNITS) as u32, RGBAColor::from(color));
        self.backend.draw_circle(place(&centre), radius, &style, true).map_err(io::Error::other)
    }

    fn text(
        &mut self,
        text: &str,
        at: Pixel,
        size: f64,
        align: Align,
        color: Color,
    ) -> io::Result<()> {
        if text.is_empty() {
            return Ok(());
        }
        let (anchor, turn) = match align {
            Align::Left => (HPos::Left, FontTransform::None),
            Align::Centre => (HPos::Center, FontTransform::None),
            Align::Right => (HPos::Right, FontTransform::None),
            Align::Upright => (HPos::Center, FontTransform::Rotate270),
        };
        // plotters sizes a font by its line, which it takes to be 1.24 em.
        let font = ("DejaVu Sans, Verdana, sans-serif", size * UNITS * 1.24).into_font();
        let style = font.transform(turn).color(&RGBAColor::from(color));
        let style = style.pos(Pos::new(anchor, VPos::Center));
        self.backend.draw_text(text, &style, place(&at)).map_err(io::Error::other)
    }

    fn backdrop(&mut self, image: &Image, area: Rect) -> io::Result<()> {
        let mut png = Vec::new();
        image.write_png(&mut png)?;
        let ((x, y), (width, height)) =
            (place(&[area.left, area.top]), place(&[area.width(), area.height()]));
        self.backdrops.push_str(&format!(
            "<image x=\"{x}\" y=\"{y}\" width=\"{width}\" height=\"{height}\" \
             preserveAspectRatio=\"none\" href=\"data:image/png;base64,{}\"/>\n",
            BASE64_STANDARD.encode(png)
        ));
        Ok(())
    }
}
