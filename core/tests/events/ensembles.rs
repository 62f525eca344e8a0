use leastaction::ensemble::Spread;
use leastaction::prelude::*;

model! {
    /// Every kind of interruption at once, each at a time that depends on the sample.
    struct Everything {
        param push = 1, lag = 0.3, period = 0.7;
        coord x = 0.6, y = -0.8, z = 1;
        discrete kicks = 0;
        state echo = 0;
        der(echo) = abs(delay(x, lag)) - echo;
        mass 1 at [x, y];
        mass 1 at [0, z];
        gravity [0, -10];
        constraint x^2 + y^2 = 1;
        contact z >= 0, restitution 0.2;
        every period { der(z) = der(z) + push; kicks = kicks + 1; }
        when echo > 0.25 + push / 10 { stop; }
        output lift = der(der(z));
    }
}

#[test]
fn each_sample_meets_its_own_events_exactly_as_it_would_alone() {
    for method in [Dop853::new(1e-8), Radau::new(1e-6), Rk4::new(0.05)] {
        let study = Ensemble::new(&Everything::default())
            .samples(40)
            .vary("push", Spread::uniform(0.1, 2.0).unwrap())
            .vary("lag", Spread::uniform(0.1, 0.5).unwrap())
            .vary("period", Spread::uniform(0.3, 0.9).unwrap())
            .method(method)
            .every(0.25)
            .study(3.0)
            .unwrap();
        let stopped = study.fold(0, |stopped, sample| {
            let alone = study.sample(sample.number()).unwrap();
            for (name, together) in study.series_names().zip(sample.columns()) {
                let (alone, (shared, kept)) =
                    (alone.series(name).unwrap(), together.split_at(alone.times().len()));
                assert_eq!(shared, alone, "{name} of sample {}", sample.number());
                assert!(kept.iter().all(|value| Some(value) == alone.last()));
            }
            assert_eq!(sample.stopped(), alone.stopped());
            stopped + usize::from(sample.stopped())
        });
        assert!((1..40).contains(&stopped), "{stopped} samples stopped");
    }
}
