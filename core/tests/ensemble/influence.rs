//! Which inputs can change which series.

use leastaction::prelude::*;

model! {
    /// A driven spring beside a clock, and a tally that an event keeps.
    struct Bench {
        param k = 1, reach = 2, push = 0, w = 3, rate = 1, gain = 2, level = 5, slope = 0.5, on = 0, extra = 1;
        coord x = reach;
        lagrangian (der(x)^2 - k * x^2) / 2;
        force push * sin(w * t) + (if on > 0 { extra } else { 0 }) on x;
        state clock = 0;
        der(clock) = rate;
        discrete count;
        when x >= level { count = count + 1; }
        output reading = gain * clock * cos(slope);
    }
}

/// Those of the `varied` that the series can depend on.
fn mattering(model: &AnyModel, varied: &str, series: &str) -> String {
    let varied: Vec<_> = varied.split(' ').map(|name| &model.find(name).unwrap()[0]).collect();
    let influence = model.influence(&varied, &[&model.find(series).unwrap()[0]]);
    let names = varied.iter().filter(|input| influence.includes(input)).map(|input| input.name());
    names.collect::<Vec<_>>().join(" ")
}

#[test]
fn an_input_matters_only_where_something_reads_it() {
    let mut model = AnyModel::new(&Bench::default());
    for (varied, series, wanted) in [
        ("k reach rate gain clock x_dot", "x", "k reach x_dot"),
        ("k rate gain", "energy", "k"),
        ("rate gain slope clock", "reading", "rate gain slope clock"),
        ("rate gain", "clock", "rate"),
        ("level k count", "count", "level k count"),
        ("reach x", "x", "x"),
        ("w extra", "x", ""),
        ("push w on extra", "x", "push w on extra"),
    ] {
        assert_eq!(mattering(&model, varied, series), wanted, "{varied} on {series}");
    }
    for (name, value) in [("x", 1.0), ("push", 1e-300), ("on", 1.0)] {
        model.set(name, value).unwrap();
    }
    assert_eq!(mattering(&model, "reach w extra", "x"), "w extra");
}

#[test]
fn a_parameter_is_an_angle_if_only_its_sine_or_cosine_is_taken() {
    let model = AnyModel::new(&Bench::default());
    let angles = model.angles().into_iter().filter(|angle| model.parameters().contains(angle));
    assert_eq!(angles.map(|angle| angle.name()).collect::<Vec<_>>(), ["slope"]);
}
