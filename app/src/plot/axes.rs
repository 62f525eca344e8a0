//! Lays out one panel: its axes, grid, legend and colour bar around the marks.

use super::axis::Axis;
use super::canvas::{Align, Canvas, text_width};
use super::geometry::{Pixel, Rect};
use super::heat::{ColorBar, HeatMap};
use super::{Color, Mark, Panel};

/// Font sizes in pixels.
pub(super) const TICK: f64 = 11.0;
pub(super) const LABEL: f64 = 12.5;

/// The rectangle that holds a panel's data, and its two axes.
pub(super) struct Axes {
    pub area: Rect,
    pub x: Axis,
    pub y: Axis,
}

impl Axes {
    fn fit(panel: &Panel, area: Rect) -> Self {
        let values = |axis| panel.marks.iter().flat_map(move |mark| mark.values(axis));
        let margin = if panel.heat.is_some() { 0.0 } else { 0.05 };
        // A curve against time runs from edge to edge.
        let inset = panel.equal || panel.marks.iter().any(Mark::is_dots);
        let xs = values(0).chain(panel.heat.iter().flat_map(HeatMap::xs));
        let mut x = Axis::fit(&panel.x, xs, if inset { margin } else { 0.0 });
        let mut y =
            Axis::fit(&panel.y, values(1).chain(panel.heat.iter().flat_map(HeatMap::ys)), margin);
        if panel.equal {
            let unit = (x.span() / area.width()).max(y.span() / area.height());
            x.widen_to(unit * area.width());
            y.widen_to(unit * area.height());
        }
        Self { area, x, y }
    }

    pub(super) fn pixel(&self, [x, y]: [f64; 2]) -> Pixel {
        let area = self.area;
        [
            area.left + self.x.fraction(x) * area.width(),
            area.bottom - self.y.fraction(y) * area.height(),
        ]
    }

    fn draw_axes(&self, panel: &Panel, canvas: &mut dyn Canvas) {
        let area @ Rect { left, top, right, bottom } = self.area;
        let has_grid = panel.heat.is_none();
        let across = self.x.ticks((area.width() / 65.0) as usize);
        for (fraction, text) in &across.marks {
            let x = left + fraction * area.width();
            if has_grid {
                canvas.stroke(&[[x, top], [x, bottom]], 1.0, Color::GRID);
            }
            canvas.stroke(&[[x, bottom], [x, bottom + 4.0]], 1.0, Color::GREY);
            canvas.text(text, [x, bottom + 14.0], TICK, Align::Centre, Color::GREY);
        }
        let up = self.y.ticks((area.height() / 22.0).min(10.0) as usize);
        for (fraction, text) in &up.marks {
            let y = bottom - fraction * area.height();
            if has_grid {
                canvas.stroke(&[[left, y], [right, y]], 1.0, Color::GRID);
            }
            canvas.stroke(&[[left - 4.0, y], [left, y]], 1.0, Color::GREY);
            canvas.text(text, [left - 7.0, y], TICK, Align::Right, Color::GREY);
        }
        canvas.text(&across.offset, [right, bottom + 32.0], TICK, Align::Right, Color::GREY);
        canvas.text(&up.offset, [left, top - 10.0], TICK, Align::Left, Color::GREY);
        let [x, y] = area.centre();
        canvas.text(&panel.x.label, [x, bottom + 32.0], LABEL, Align::Centre, Color::INK);
        canvas.text(&panel.y.label, [left - 68.0, y], LABEL, Align::Vertical, Color::INK);
    }
}

pub(super) fn draw(panel: &Panel, cell: Rect, room_for_bar: bool, canvas: &mut dyn Canvas) {
    let bar = panel.color_bar();
    let (left, bottom) = if panel.bare { (12.0, 12.0) } else { (84.0, 46.0) };
    let right =
        if bar.is_some() || room_for_bar { ColorBar::WIDTH + 16.0 } else { 24.0_f64.min(left) };
    let top = if panel.title.is_empty() { 22.0 } else { 40.0 };
    let area = Rect {
        left: cell.left + left,
        top: cell.top + top,
        right: (cell.right - right).max(cell.left + left + 1.0),
        bottom: (cell.bottom - bottom).max(cell.top + top + 1.0),
    };
    let axes = Axes::fit(panel, area);
    if let Some(heat) = &panel.heat {
        heat.draw(&axes, canvas);
    }
    if !panel.bare {
        axes.draw_axes(panel, canvas);
    }
    let mut automatic = (0..).map(Color::series);
    let color = |mark: &Mark| mark.color.or_else(|| automatic.next()).unwrap_or(Color::INK);
    let colored: Vec<_> = panel.marks.iter().zip(panel.marks.iter().map(color)).collect();
    colored.iter().for_each(|(mark, color)| mark.draw(&axes, *color, canvas));
    if !panel.bare {
        outline(area, canvas);
    }
    let has_legend = draw_legend(&colored, area, canvas);
    let height = area.top - if has_legend { 28.0 } else { 13.0 };
    canvas.text(&panel.title, [area.centre()[0], height], 13.5, Align::Centre, Color::INK);
    if let Some(bar) = bar {
        bar.draw(area, canvas);
    }
}

pub(super) fn outline(area: Rect, canvas: &mut dyn Canvas) {
    let [a, b, c, d] = area.corners();
    canvas.stroke(&[a, b, c, d, a], 0.8, Color::GREY);
}

/// The legend is a row above the panel, where it hides no data. Returns whether there is one.
fn draw_legend(marks: &[(&Mark, Color)], area: Rect, canvas: &mut dyn Canvas) -> bool {
    let width = |mark: &Mark| 36.0 + text_width(&mark.label, TICK);
    let mut entries: Vec<_> = marks.iter().filter(|(mark, _)| !mark.label.is_empty()).collect();
    let mut total: f64 = entries.iter().map(|(mark, _)| width(mark)).sum();
    // What does not fit is taken from the middle, since a family's colours run from first to last.
    while total > area.width() + 14.0 && entries.len() > 2 {
        total -= width(entries.remove(entries.len() / 2).0);
    }
    let (mut x, y) = (area.right + 14.0 - total, area.top - 11.0);
    for (mark, color) in &entries {
        mark.draw_sample([x, y], *color, canvas);
        canvas.text(&mark.label, [x + 22.0, y], TICK, Align::Left, Color::INK);
        x += width(mark);
    }
    !entries.is_empty()
}
