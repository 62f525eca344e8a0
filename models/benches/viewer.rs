//! Whether the viewer's server keeps real time: how long it takes to answer for a 60th of a second.

#[path = "../tests/program/viewer_client.rs"]
mod viewer_client;

use std::time::Instant;

use serde_json::json;
use viewer_client::Viewer;

const FRAME: f64 = 1.0 / 60.0;
const FRAMES: usize = 600;

fn main() {
    println!(
        "{:32} {:>8} {:>8} {:>8} {:>12} {:>8}",
        "ms a frame", "mean", "99%", "worst", "× real time", "lagging"
    );
    for (model, copies) in [("chain-50", 0), ("double-pendulum", 1000)] {
        let viewer = Viewer::start(model);
        let mut tab = viewer.tab();
        let started = tab.ask(json!([{ "do": "cloud", "copies": copies, "spread": 0.01 }]), 0.0);
        assert!(started["error"].is_null(), "{}", started["error"]);
        let mut lagging = 0;
        let frame = |_| {
            let asked = Instant::now();
            let answer = tab.ask(json!([]), FRAME);
            let took = asked.elapsed().as_secs_f64() * 1e3;
            assert!(answer["status"] == "running" && answer["copies"] == copies, "{answer}");
            lagging += usize::from(answer["lagging"] == true);
            took
        };
        let mut times: Vec<f64> = (0..FRAMES).map(frame).collect();
        times.sort_by(f64::total_cmp);
        let mean = times.iter().sum::<f64>() / FRAMES as f64;
        let (slow, worst, lead) = (times[FRAMES * 99 / 100], times[FRAMES - 1], FRAME * 1e3 / mean);
        let case = if copies > 0 { format!("{copies} × {model}") } else { model.into() };
        println!("{case:32} {mean:8.2} {slow:8.2} {worst:8.2} {lead:12.1} {lagging:8}");
    }
}
