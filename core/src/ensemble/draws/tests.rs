use std::collections::HashSet;

use super::*;

#[test]
fn quantiles_agree_with_scipy() {
    let normal = Spread::normal(0.0, 1.0).unwrap();
    for (level, wanted) in [
        (1e-15, -7.941345326170998),
        (0.025, -1.9599639845400545),
        (0.6, 0.2533471031357997),
        (0.5, 0.0),
    ] {
        assert!((normal.quantile(level) - wanted).abs() < 1e-14, "{level}");
    }
    for (kappa, low, high) in [
        (0.5, -3.0315351823068597, 1.3984914050403792),
        (4.0, -1.3157880028827194, 0.44077638893955834),
        (40.0, -0.3711410842401442, 0.13359414000818295),
        (0.0, -0.98 * std::f64::consts::PI, 0.6 * std::f64::consts::PI),
    ] {
        let spread = Spread::vonmises(1.0, kappa).unwrap();
        assert!(
            (spread.quantile(0.01) - 1.0 - low).abs() < 1e-6
                && (spread.quantile(0.8) - 1.0 - high).abs() < 1e-6,
            "{kappa}"
        );
    }
    // For a large κ it is normal, with variance 1/κ.
    assert!((Spread::vonmises(0.0, 1e20).unwrap().quantile(0.025) * 1e10 + 1.959964).abs() < 1e-5);
}

#[test]
fn unscrambled_points_agree_with_scipy() {
    // SciPy's point 1000, which it takes in Gray-code order.
    let point =
        [0, 1, 2, 7, 30, 52].map(|row| sobol::unscrambled(&sobol::directions(row), 540) >> 22);
    assert_eq!(point, [225, 99, 531, 921, 151, 771]);
}

#[test]
fn scrambled_points_keep_one_to_each_box() {
    let cell =
        |axis: &sobol::Axis, point: u64, cells: u32| (axis.at(point) * f64::from(cells)) as u32;
    for dimension in [0, 5, 52, 53, 200] {
        let axis = sobol::Axis::new(dimension, 9);
        assert_eq!(
            (0..4096).map(|point| cell(&axis, point, 4096)).collect::<HashSet<_>>().len(),
            4096
        );
    }
    let [x, y] = [0, 1].map(|dimension| sobol::Axis::new(dimension, 9));
    assert_eq!(
        (0..4096)
            .map(|point| (cell(&x, point, 128), cell(&y, point, 32)))
            .collect::<HashSet<_>>()
            .len(),
        4096
    );
    assert_ne!(x.at(0), sobol::Axis::new(0, 10).at(0));

    let repeat = sobol::Axis::new(53, 9);
    let covariance =
        (0..4096).map(|point| (x.at(point) - 0.5) * (repeat.at(point) - 0.5)).sum::<f64>() / 4096.0;
    assert!(12.0 * covariance.abs() < 0.06, "{covariance}");
}

#[test]
fn a_shuffle_takes_each_place_once() {
    for count in [1, 2, 7, 1000] {
        let places: HashSet<u64> =
            (0..count).map(|index| seeding::shuffled(5, index, count)).collect();
        assert_eq!(places, (0..count).collect());
    }
}

#[test]
fn normal_draws_are_those_of_rand_distr() {
    let (mut ours, mut theirs, mut in_tails) = (generator(3, 0), generator(3, 0), 0);
    for _ in 0..1_000_000 {
        let (got, wanted): (f64, f64) =
            (normal::draw(&mut ours), theirs.sample(rand_distr::StandardNormal));
        // In the tails the other depends on the system's logarithm.
        let is_tail = wanted.abs() > 3.654;
        let is_next = got == wanted.next_up() || got == wanted.next_down();
        assert!(got == wanted || is_tail && is_next, "{got} against {wanted}");
        in_tails += u32::from(is_tail);
    }
    assert!((200..320).contains(&in_tails), "{in_tails}");
}
