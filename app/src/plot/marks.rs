//! What is drawn on a panel: lines, dots, bands, filled shapes and rules.

use std::collections::HashSet;

use super::Color;
use super::canvas::Canvas;
use super::frame::Frame;
use super::geometry::{Pixel, Rect, thin};

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Line,
    Dots,
    Polygon,
    /// A line across the panel, at a value on the axis with this index.
    Rule(usize),
}

/// One thing drawn on a panel. Without a colour it takes the next of the series' colours.
#[derive(Clone)]
pub(crate) struct Mark {
    form: Form,
    points: Vec<[f64; 2]>,
    size: f64,
    opacity: f64,
    pub(super) label: String,
    pub(super) color: Option<Color>,
}

impl Mark {
    fn new(form: Form, points: impl IntoIterator<Item = (f64, f64)>, size: f64) -> Self {
        let points = points.into_iter().map(|(x, y)| [x, y]).collect();
        Self { form, points, size, opacity: 1.0, label: String::new(), color: None }
    }

    pub(crate) fn line(points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self::new(Form::Line, points, 1.6)
    }

    /// A scatter plot, whose dots are smaller the more of them there are.
    pub(crate) fn dots(points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        let dots = Self::new(Form::Dots, points, 0.0);
        let radius = (8.0 / (dots.points.len() as f64).powf(0.25)).clamp(0.6, 3.5);
        dots.size(radius)
    }

    /// A translucent band through `(x, low, high)`.
    pub(crate) fn band(columns: impl IntoIterator<Item = (f64, f64, f64)>) -> Self {
        let finite =
            |&(x, low, high): &(f64, f64, f64)| [x, low, high].iter().all(|v| v.is_finite());
        let columns: Vec<_> = columns.into_iter().filter(finite).collect();
        let upper = columns.iter().map(|&(x, _, high)| (x, high));
        Self::polygon(upper.chain(columns.iter().rev().map(|&(x, low, _)| (x, low)))).opacity(0.22)
    }

    pub(crate) fn polygon(corners: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self::new(Form::Polygon, corners, 0.0)
    }

    /// A thin line up the panel.
    pub(crate) fn vertical(x: f64) -> Self {
        Self::new(Form::Rule(0), [(x, f64::NAN)], 1.0).color(Color::GREY)
    }

    /// A thin line across the panel.
    pub(crate) fn horizontal(y: f64) -> Self {
        Self::new(Form::Rule(1), [(f64::NAN, y)], 1.0).color(Color::GREY)
    }

    /// Names it in the legend.
    pub(crate) fn label(mut self, label: impl Into<String>) -> Self {
        self.label = label.into();
        self
    }

    pub(crate) fn color(mut self, color: Color) -> Self {
        self.color = Some(color);
        self
    }

    pub(crate) fn opacity(mut self, opacity: f64) -> Self {
        self.opacity = opacity;
        self
    }

    /// The width of a line or the radius of a dot, in pixels.
    pub(crate) fn size(mut self, size: f64) -> Self {
        self.size = size;
        self
    }

    pub(super) fn is_dots(&self) -> bool {
        self.form == Form::Dots
    }

    pub(super) fn values(&self, axis: usize) -> impl Iterator<Item = f64> {
        self.points.iter().map(move |point| point[axis])
    }

    pub(super) fn draw(&self, frame: &Frame, color: Color, canvas: &mut dyn Canvas) {
        let (area, color) = (frame.area, color.opacity(color.opacity * self.opacity));
        let mut pixels: Vec<_> = self.points.iter().map(|&point| frame.pixel(point)).collect();
        match (self.form, &pixels[..]) {
            (Form::Dots, _) => return scatter(&pixels, area, self.size, color, canvas),
            (Form::Line, [_]) => return scatter(&pixels, area, 2.0 * self.size, color, canvas),
            (Form::Polygon, _) => {
                pixels.retain(|pixel| pixel.iter().all(|value| value.is_finite()));
                return canvas.fill(&thin(&area.clip_polygon(pixels)), color);
            }
            (Form::Rule(0), &[[x, _]]) => pixels = vec![[x, area.top], [x, area.bottom]],
            (Form::Rule(_), &[[_, y]]) => pixels = vec![[area.left, y], [area.right, y]],
            _ => {}
        }
        let pieces = area.clip_path(&pixels);
        pieces.iter().for_each(|piece| canvas.stroke(&thin(piece), self.size, color));
    }

    /// Draws its sample in a legend, 16 pixels wide from `[x, y]`.
    pub(super) fn draw_sample(&self, [x, y]: Pixel, color: Color, canvas: &mut dyn Canvas) {
        let swatch = Rect { left: x, top: y - 5.0, right: x + 16.0, bottom: y + 5.0 };
        match self.form {
            Form::Dots => canvas.disc([x + 8.0, y], 3.5, color),
            Form::Polygon => {
                canvas.fill(&swatch.corners(), color.opacity(color.opacity * self.opacity))
            }
            Form::Line | Form::Rule(_) => canvas.stroke(&[[x, y], [x + 16.0, y]], 2.0, color),
        }
    }
}

/// A dot that falls on an earlier one is left out, which bounds the size of the picture.
fn scatter(centres: &[Pixel], area: Rect, radius: f64, color: Color, canvas: &mut dyn Canvas) {
    let mut taken = HashSet::new();
    centres
        .iter()
        .filter(|&&centre| area.contains(centre) && taken.insert(centre.map(|v| (v * 1.5) as i32)))
        .for_each(|&centre| canvas.disc(centre, radius, color));
}
