use super::axis::{Axis, AxisOptions};
use super::*;

fn small(panel: Panel) -> Plot {
    Plot::new("").panel(panel).size(300, 200)
}

fn count(plot: &Plot, color: Color) -> usize {
    raster::render(plot, 1.0).pixels.iter().filter(|&&pixel| pixel == color.rgb).count()
}

#[test]
fn any_range_gets_distinct_ticks_and_a_visible_line() {
    let ranges = [
        (0.0, 0.0),
        (5.0, 5.0),
        (-1.0, 3.0),
        (1.0, 1.0 + 1e-12),
        (-9.81 - 1e-9, -9.81),
        (1e-280, 3e-280),
        (0.0, 5e-324),
        (f64::MIN, f64::MAX),
    ];
    for (low, high) in ranges {
        let axis = Axis::fit(&AxisOptions::default(), [low, f64::NAN, high].into_iter(), 0.05);
        let ticks = axis.ticks(8).marks;
        assert!(ticks.len() >= 2, "{low} to {high}");
        assert!(ticks.windows(2).all(|pair| pair[0].1 != pair[1].1), "{ticks:?}");
        let line = Mark::line([(0.0, low), (1.0, high), (2.0, f64::INFINITY)]).size(3.0);
        assert!(
            count(&small(Panel::new("t", "x").mark(line)), Color::series(0)) > 50,
            "{low} to {high}"
        );
    }
}

#[test]
fn ticks_are_the_finest_round_numbers_that_fit() {
    for (low, high, most, wanted) in [
        (0.0, 10.0, 11, "0 1 2 3 4 5 6 7 8 9 10"),
        (0.0, 10.0, 10, "0 2 4 6 8 10"),
        (-0.3, 0.7, 6, "−0.2 0 0.2 0.4 0.6"),
        (0.1, 0.3, 5, "0.1 0.15 0.2 0.25 0.3"),
    ] {
        let ticks = Axis::fit(&AxisOptions::default(), [low, high].into_iter(), 0.0).ticks(most);
        assert_eq!(Vec::from_iter(ticks.marks.into_iter().map(|mark| mark.1)).join(" "), wanted);
    }
}

#[test]
fn a_peak_thinner_than_a_pixel_shows() {
    let column = (vec![0.0, 0.5, 0.500_001, 1.0], vec![0.0, 1e6, 0.0]);
    let heat = HeatMap::columns("density", &[0.0], [column]).range(0.0, 1.0);
    let image = raster::render(&small(Panel::new("t", "x").heat(heat)), 1.5);
    let down_the_middle = image.pixels.iter().skip(image.width * 2 / 5).step_by(image.width);
    assert!(down_the_middle.skip(60).take(140).any(|pixel| pixel[0] < 150));
}

#[test]
fn svg_keeps_names_as_text() {
    let svg = svg::render(&small(Panel::new("<script>", "a & b")));
    assert!(svg.contains("&lt;script&gt;") && svg.contains("a &amp; b"));
    assert!(svg.starts_with("<svg ") && svg.trim_end().ends_with("</svg>"));
}

#[test]
fn gif_frames_add_up_to_the_pictures() {
    let plot = |index: usize| {
        small(
            Panel::new("", "").x_range(-1.0, 3.0).mark(Mark::dots([(index as f64, 0.0)]).size(9.0)),
        )
    };
    let mut bytes = Vec::new();
    animation::encode(&mut bytes, 3, 0.04, |index| raster::render(&plot(index), 1.0)).unwrap();
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let mut decoder = options.read_info(&bytes[..]).unwrap();
    let mut shown = vec![[0; 4]; 300 * 200];
    for index in 0..3 {
        let frame = decoder.read_next_frame().unwrap().unwrap();
        let opaque = shown.iter_mut().zip(frame.buffer.as_chunks().0).filter(|(_, new)| new[3] > 0);
        opaque.for_each(|(old, new)| *old = *new);
        let wanted = raster::render(&plot(index), 1.0).pixels;
        assert!(shown.iter().zip(wanted).all(|(a, b)| (0..3).all(|i| a[i].abs_diff(b[i]) < 8)));
    }
}
