//! Each kernel is given only the parameters that it reads. Here every kernel has its own, spread
//! over a long family, and they differ between the lanes.

use leastaction::prelude::*;

model! {
    struct Scattered {
        param a[200] = 1;
        coord y = 0;
        state ramp = a[0], lagged = 0;
        discrete sum = 0, reached = 0;
        mass a[20] at [0, y];
        gravity [0, -a[40]];
        contact floor: y >= 0, restitution 0;
        der(ramp) = a[60];
        der(lagged) = delay(a[80] * ramp, 0.5, 0);
        every 0.25 { sum += a[100]; }
        when ramp >= a[0] + a[120] / 4 { reached = a[140] * t; }
        output scaled = a[199] * ramp;
    }
}

#[test]
fn every_kernel_sees_the_parameters_of_its_own_sample() {
    for lanes in [true, false] {
        let ensemble =
            Ensemble::new(&Scattered::default()).vary("a", Spread::uniform(1.0, 2.0).unwrap());
        let study = ensemble.samples(50).lanes(lanes).every(0.55).study(1.1).unwrap();
        let checked = study.fold(0, |checked, sample| {
            let a = Vec::from_iter(sample.inputs());
            for (name, wanted) in [
                ("y", 0.0),
                ("sum", 4.0 * a[100]),
                ("reached", a[140] * a[120] / 4.0 / a[60]),
                ("lagged", a[80] * (0.6 * a[0] + 0.18 * a[60])),
                ("scaled", a[199] * (a[0] + 1.1 * a[60])),
            ] {
                let got = sample.series(name).unwrap()[2];
                assert!((got - wanted).abs() < 1e-9, "{name} is {got}, not {wanted}");
            }
            checked + 1
        });
        assert_eq!(checked, 50);
    }
}
