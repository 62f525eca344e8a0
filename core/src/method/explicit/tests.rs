use super::*;

/// Σ w c^power over the stages.
fn moment<T: Tableau>(weights: &[f64], power: i32) -> f64 {
    weights.iter().zip(T::C).map(|(weight, c)| weight * c.powi(power)).sum()
}

fn check_quadrature_conditions<T: Tableau>(order: i32, estimate: i32) {
    for (row, c) in T::A.iter().zip(T::C) {
        assert!((moment::<T>(row, 0) - c).abs() < 1e-14);
    }
    for power in 0..order {
        assert!((moment::<T>(T::A[T::STAGES], power) - 1.0 / f64::from(power + 1)).abs() < 1e-14);
    }
    for power in 0..estimate {
        assert!(moment::<T>(T::ERROR, power).abs() < 1e-14);
    }
    // Hermite's cubic is already exact where the rate is quadratic in time.
    for (weights, power) in
        T::BUBBLE.iter().flat_map(|weights| (0..3).map(move |power| (weights, power)))
    {
        assert!(moment::<T>(weights, power).abs() < 1e-11);
    }
}

#[test]
fn tableaux_integrate_polynomials_exactly() {
    check_quadrature_conditions::<Rk4>(4, 0);
    check_quadrature_conditions::<Tsit5>(5, 4);
    check_quadrature_conditions::<Dop853>(8, 5);
    check_quadrature_conditions::<Vern9>(9, 8);
}
