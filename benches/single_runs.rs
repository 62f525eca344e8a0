//! One trajectory at a time, beside diffsol and `ode_solvers`, at equal accuracy.
//!
//! Each solver runs at the loosest tolerance that meets the error wanted. We start from the plain
//! declaration; the others get equations and a Jacobian that were simplified by hand.

use std::hint::black_box;
use std::time::{Duration, Instant};

use criterion::Criterion;
use diffsol::{NalgebraLU, NalgebraMat, OdeBuilder, OdeSolverMethod, OdeSolverStopReason};
use leastaction::prelude::*;
use ode_solvers::{OutputType, SVector};

model! {
    struct DoublePendulum {
        param m1 = 1, m2 = 1, l1 = 1, l2 = 1, g = 9.81;
        coord a: angle = 2, b: angle = 0;
        let p1 = l1 * [sin(a), -cos(a)];
        let p2 = p1 + l2 * [sin(b), -cos(b)];
        mass m1 at p1;
        mass m2 at p2;
        gravity [0, -g];
    }
}

model! {
    struct VanDerPol {
        coord y = 2;
        lagrangian (der(y)^2 - y^2) / 2;
        force 1000 * (1 - y^2) * der(y) on y;
    }
}

/// A problem as the other libraries take it.
trait Problem<const N: usize>: Copy + 'static {
    const NAME: &str;
    const START: [f64; N];
    const UNTIL: f64;
    const END: [f64; N];
    fn rates(x: &[f64], rates: &mut [f64]);
    /// The Jacobian times `v`, for the stiff problem.
    fn tangent(_x: &[f64], _v: &[f64], _product: &mut [f64]) {}
}

#[derive(Clone, Copy)]
struct Swing;

impl Problem<4> for Swing {
    const NAME: &str = "double pendulum";
    const START: [f64; 4] = [2.0, 0.0, 0.0, 0.0];
    const UNTIL: f64 = 10.0;
    /// From heyoka in 80-bit arithmetic.
    const END: [f64; 4] =
        [-0.0591842965860675, -8.144287465411294, 1.6093746948499548, -4.653343163709144];

    fn rates(x: &[f64], rates: &mut [f64]) {
        let ((sin_a, cos_a), (sin_b, cos_b)) = (x[0].sin_cos(), x[1].sin_cos());
        let (sin, cos) = (sin_a * cos_b - cos_a * sin_b, cos_a * cos_b + sin_a * sin_b);
        let (upper, lower) =
            (-sin * x[3] * x[3] - 2.0 * 9.81 * sin_a, sin * x[2] * x[2] - 9.81 * sin_b);
        let scale = 1.0 / (2.0 - cos * cos);
        rates.copy_from_slice(&[
            x[2],
            x[3],
            (upper - cos * lower) * scale,
            (2.0 * lower - cos * upper) * scale,
        ]);
    }
}

#[derive(Clone, Copy)]
struct Relaxation;

impl Problem<2> for Relaxation {
    const NAME: &str = "van der pol";
    const START: [f64; 2] = [2.0, 0.0];
    const UNTIL: f64 = 2000.0;
    /// From the Test Set for IVP Solvers (Bari and CWI).
    const END: [f64; 2] = [1.706167732170469, -0.0008928097010248125];

    fn rates(x: &[f64], rates: &mut [f64]) {
        rates.copy_from_slice(&[x[1], 1000.0 * (1.0 - x[0] * x[0]) * x[1] - x[0]]);
    }

    fn tangent(x: &[f64], v: &[f64], product: &mut [f64]) {
        let slopes = [-2000.0 * x[0] * x[1] - 1.0, 1000.0 * (1.0 - x[0] * x[0])];
        product.copy_from_slice(&[v[1], slopes[0] * v[0] + slopes[1] * v[1]]);
    }
}

/// A name, and the final state at a tolerance.
type Solver = (String, Box<dyn Fn(f64) -> Option<Vec<f64>>>);

fn ours(model: &impl Model, scheme: Scheme, until: f64) -> Solver {
    let model = AnyModel::new(model);
    let run = move |tolerance| {
        let simulation = Simulation::new(&model).method(Method::new(scheme).tol(tolerance));
        Some(simulation.every(until).until(until).ok()?.last())
    };
    (format!("leastaction {scheme}"), Box::new(run))
}

macro_rules! diffsol {
    ($problem:ty, $method:ident $(::<$linear:ty>)?) => {{
        let run = |tolerance: f64| {
            let problem = OdeBuilder::<NalgebraMat<f64>>::new()
                .rtol(tolerance)
                .atol([tolerance])
                .rhs_implicit(|x, _, _, y| <$problem>::rates(x, y), |x, _, _, v, y| <$problem>::tangent(x, v, y))
                .init(|_, _, y| y.copy_from_slice(&<$problem>::START), <$problem>::START.len())
                .build()
                .ok()?;
            let mut solver = problem.$method$(::<$linear>)?().ok()?;
            solver.set_stop_time(<$problem>::UNTIL).ok()?;
            while !matches!(solver.step().ok()?, OdeSolverStopReason::TstopReached) {}
            Some((0..<$problem>::START.len()).map(|i| solver.state().y[i]).collect())
        };
        (format!("diffsol {}", stringify!($method)), Box::new(run))
    }};
}

struct Adapter<P>(P);

impl<P: Problem<N>, const N: usize> ode_solvers::System<f64, SVector<f64, N>> for Adapter<P> {
    fn system(&self, _: f64, x: &SVector<f64, N>, rates: &mut SVector<f64, N>) {
        P::rates(x.as_slice(), rates.as_mut_slice());
    }
}

macro_rules! ode_solvers {
    ($problem:ident, $method:ident) => {{
        let run = |tolerance: f64| {
            let (until, start) = ($problem::UNTIL, SVector::from($problem::START));
            let mut solver = ode_solvers::$method::new(
                Adapter($problem),
                0.0,
                until,
                until,
                start,
                tolerance,
                tolerance,
            );
            solver.set_output(OutputType::Sparse);
            solver.integrate().ok()?;
            Some(solver.y_out().last()?.as_slice().to_vec())
        };
        (format!("ode_solvers {}", stringify!($method)), Box::new(run))
    }};
}

/// The loosest tolerance that meets `wanted`, and not by luck: the next two must meet it too.
fn tolerance_for(solver: &Solver, exact: &[f64], wanted: f64) -> Option<f64> {
    let meets = |tolerance| {
        solver.1(tolerance)
            .is_some_and(|end| end.iter().zip(exact).all(|(a, b)| (a - b).abs() <= wanted))
    };
    let rung = |k: i32| 10_f64.powf(-f64::from(k) / 4.0);
    (8..56).find(|&k| (k..k + 3).all(|k| meets(rung(k)))).map(rung)
}

/// The least time of each. They take turns, so that a busy spell of the machine slows all alike.
fn least_times(entries: &[(&Solver, f64)]) -> Vec<f64> {
    let mut times = vec![f64::INFINITY; entries.len()];
    for _ in 0..200 {
        for ((solver, tolerance), least) in entries.iter().zip(&mut times) {
            let begun = Instant::now();
            black_box(solver.1(black_box(*tolerance)));
            *least = least.min(begun.elapsed().as_secs_f64());
        }
    }
    times
}

fn race<P: Problem<N>, const N: usize>(criterion: &mut Criterion, solvers: &[Solver], wanted: f64) {
    let title = format!("{} to {wanted:e}", P::NAME);
    let (mut group, mut entries) = (criterion.benchmark_group(&title), Vec::new());
    for solver in solvers {
        let Some(tolerance) = tolerance_for(solver, &P::END, wanted) else {
            println!("{title}: {} does not get there", solver.0);
            continue;
        };
        group.bench_function(&solver.0, |bencher| bencher.iter(|| solver.1(black_box(tolerance))));
        entries.push((solver, tolerance));
    }
    let mut best = [f64::INFINITY; 2];
    for (((name, _), tolerance), time) in entries.iter().zip(least_times(&entries)) {
        println!("{title}: {name} at {tolerance:.1e} takes {:.1} µs", time * 1e6);
        let side = usize::from(name.starts_with("leastaction"));
        best[side] = best[side].min(time);
    }
    if best[0].is_infinite() {
        return println!("{title}: none of the others gets there\n");
    }
    println!(
        "{title}: leastaction is {:.2} times as fast as the best of the others\n",
        best[0] / best[1]
    );
}

fn main() {
    let brief = Criterion::default().warm_up_time(Duration::from_millis(200)).sample_size(20);
    let mut criterion = brief.measurement_time(Duration::from_secs(1)).configure_from_args();
    let pendulum = |scheme| ours(&DoublePendulum::default(), scheme, Swing::UNTIL);
    let solvers: [Solver; 7] = [
        pendulum(Scheme::Tsit5),
        pendulum(Scheme::Dop853),
        pendulum(Scheme::Vern9),
        pendulum(Scheme::Taylor),
        diffsol!(Swing, tsit45),
        ode_solvers!(Swing, Dopri5),
        ode_solvers!(Swing, Dop853),
    ];
    [1e-3, 1e-6, 1e-9]
        .into_iter()
        .for_each(|wanted| race::<Swing, 4>(&mut criterion, &solvers, wanted));
    let solvers: [Solver; 4] = [
        ours(&VanDerPol::default(), Scheme::Radau, Relaxation::UNTIL),
        diffsol!(Relaxation, bdf::<NalgebraLU<f64>>),
        diffsol!(Relaxation, esdirk34::<NalgebraLU<f64>>),
        ode_solvers!(Relaxation, Dop853),
    ];
    [1e-3, 1e-6, 1e-9]
        .into_iter()
        .for_each(|wanted| race::<Relaxation, 2>(&mut criterion, &solvers, wanted));
    criterion.final_summary();
}
