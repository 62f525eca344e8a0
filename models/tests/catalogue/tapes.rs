//! Tapes against native code: kernel by kernel, and as whole models that are compiled from text.

use leastaction::__private::{Bank, Block, Inputs, run_lanes, run_scalar};
use leastaction::prelude::*;
use leastaction::rand::SeedableRng;
use leastaction::rand::rngs::SmallRng;
use leastaction_models::all;

/// The bits of each value. A NaN's sign and payload are not promised, so all NaNs are alike.
fn bits(values: impl IntoIterator<Item = f64>) -> Vec<Option<u64>> {
    values.into_iter().map(|value| (!value.is_nan()).then(|| value.to_bits())).collect()
}

fn lane(blocks: &[Block], lane: usize) -> Vec<f64> {
    blocks.iter().map(|block| block.0[lane]).collect()
}

fn inputs<T>([time, state, held, driven, argument]: &[Vec<T>; 5]) -> Inputs<'_, T> {
    Inputs { time: &time[0], state, held, driven, argument }
}

#[test]
fn tape_and_native_code_give_the_same_bits_for_every_role() {
    let mut random = SmallRng::seed_from_u64(14);
    for model in all() {
        let layout = &model.definition().layout;
        let argument = 2 * layout.variables() + layout.rows.len();
        let lengths = [1, layout.dimension, layout.held(), layout.driven(), argument];
        let (mut native_scalars, mut native_blocks) = (0, 0);
        for (role, tape, native) in model.definition().compiled_kernels() {
            let what = format!("{}, the role with index {role}", model.name());
            let tables = tape.tables.as_deref().unwrap_or_default();
            if let Some(run) = native.product {
                let coefficients = tape.loads(Bank::Held).last().map_or(0, |last| last + 1);
                let shared: Vec<f64> = (0..coefficients).map(|_| random.random()).collect();
                let held = shared.iter().map(|&x| Block([x; _])).collect();
                let vectors = Vec::from_iter((0..tape.outputs).map(|_| Block(random.random())));
                let [mut found, mut expected] = [0; 2].map(|_| vectors.clone());
                run(&shared, &vectors, Block::default().0.len(), &mut found);
                let banks = [vec![Block::default()], vec![], held, vec![], vectors];
                run_lanes(tape, &inputs(&banks), &mut expected);
                let all = |blocks: Vec<Block>| bits(blocks.into_iter().flat_map(|block| block.0));
                assert_eq!(all(found), all(expected), "{what}");
                continue;
            }
            // A product that is not square reads its coefficients from the bank of held values.
            let mut lengths = lengths;
            lengths[2] = lengths[2].max(tape.loads(Bank::Held).last().map_or(0, |last| last + 1));
            let mut finite = vec![false; tape.outputs];
            // Positive inputs keep roots and logarithms defined; signed ones take the other branches.
            for low in [0.1, 0.1, -2.0, -2.0] {
                let mut block = |_| Block(std::array::from_fn(|_| random.random_range(low..2.0)));
                let banks = lengths.map(|length| (0..length).map(&mut block).collect());
                let unwritten = vec![Block([f64::NAN; _]); tape.outputs];
                let (mut expected, mut lanes) = (unwritten.clone(), unwritten.clone());
                run_lanes(tape, &inputs(&banks), &mut expected);
                let has_lanes =
                    native.lanes.map(|run| run(&inputs(&banks), tables, &mut lanes)).is_some();
                native_blocks += usize::from(has_lanes);

                for i in 0..Block::default().0.len() {
                    let banks = banks.each_ref().map(|bank| lane(bank, i));
                    let expected = lane(&expected, i);
                    finite.iter_mut().zip(&expected).for_each(|(seen, x)| *seen |= x.is_finite());
                    let check = |found: Vec<f64>, path: &str| {
                        assert_eq!(bits(found), bits(expected.clone()), "{path} of {what}");
                    };
                    let mut scalar = lane(&unwritten, i);
                    run_scalar(tape, &inputs(&banks), &mut scalar);
                    check(scalar, "the scalar tape");
                    let mut scalar = lane(&unwritten, i);
                    if let Some(run) = native.scalar {
                        run(&inputs(&banks), tables, &mut scalar);
                        native_scalars += 1;
                        check(scalar, "native scalar code");
                    }
                    if has_lanes {
                        check(lane(&lanes, i), "native lanes");
                    }
                }
            }
            assert!(!finite.contains(&false), "an output of {what} was never finite");
        }
        let compared = [native_scalars > 0, native_blocks > 0];
        assert_eq!(compared, [true; 2], "{}", model.name());
    }
}

#[test]
fn the_source_of_each_model_compiles_to_the_bits_of_the_macro() {
    // The arm's URDF is beside its declaration.
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/src/copy.model");
    for generated in all() {
        let loaded = AnyModel::from_source(path, generated.source().unwrap()).unwrap();
        let [found, expected] =
            [&loaded, &generated].map(|model| model.definition().description().unwrap());
        assert!(
            found.digest == expected.digest && found.kernels == expected.kernels,
            "{}",
            loaded.name()
        );
        assert!(loaded.definition().compiled_kernels().all(|kernel| kernel.2.scalar.is_none()));
        assert_eq!(loaded.doc(), generated.doc());
        assert_eq!(loaded.parameters(), generated.parameters());
        assert_eq!(loaded.series(), generated.series());
        assert_eq!(loaded.figures(), generated.figures());
        assert_eq!(format!("{:?}", loaded.equations()), format!("{:?}", generated.equations()));

        // Between them these have events, contacts, switches, delays and Taylor recurrences.
        let takes_taylor =
            ["billiards", "cannon", "cart-pole", "double-pendulum", "signals", "slider-crank"]
                .contains(&loaded.name());
        for method in [Dop853::new(1e-9)].into_iter().chain(takes_taylor.then(|| Taylor::new(1e-9)))
        {
            let [found, expected] = [&loaded, &generated].map(|model| {
                let path = Simulation::new(model)
                    .method(method)
                    .every(0.25)
                    .until(if takes_taylor { 8.0 } else { 1.0 })
                    .unwrap();
                assert!(path.last().iter().all(|value| value.is_finite()));
                let series =
                    |each: &leastaction::Variable| path.series(each.name()).unwrap().to_vec();
                let events = path.events().iter().map(|each| (each.name().to_owned(), each.time()));
                (bits(model.series().iter().flat_map(series)), events.collect::<Vec<_>>())
            });
            assert_eq!(found, expected, "{}", loaded.name());
        }
    }
}

model! {
    /// A trunk in a guide, which lands on two hinged legs.
    struct Lander {
        coord p[3] = [0, 0, 0.5], R: rotation = rot_x(0.1), leg[2] = [0.6, -0.5];
        body 2 at p, rotation R, inertia [0.1, 0.2, 0.25];
        gravity [0, 0, -9.81];
        constraint p[1] = 0;
        for i in 0..2 {
            let foot[i] = p + R * rot_z(0.3 * i) * rot_y(leg[i]) * [0, 0.1, -0.5];
            mass 0.3 at foot[i];
            potential 20 * (leg[i] - 0.6 + 1.1 * i)^2;
            dissipation der(leg[i])^2;
            contact foot[i][2] >= 0, restitution 0, friction 0.3, slip der([foot[i][0], foot[i][1]]);
        }
    }
}

/// Native code finds the accelerations from one contact force at a time, and an interpreter from all at once.
#[test]
fn long_contact_rows_give_the_same_bits_compiled_and_interpreted() {
    let generated = AnyModel::new(&Lander::default());
    let loaded = AnyModel::from_source("lander.model", generated.source().unwrap()).unwrap();
    let is_interpreted = |model: &AnyModel| model.interpreted().contains(&"contact Jacobians");
    assert_eq!([&loaded, &generated].map(is_interpreted), [true, false]);
    let [found, expected] = [&loaded, &generated].map(|model| {
        let path = Simulation::new(model).method(Dop853::new(1e-6)).until(0.3).unwrap();
        assert!(path.events().len() >= 2);
        bits(path.last().iter().copied())
    });
    assert_eq!(found, expected);
}

#[test]
fn a_mass_matrix_that_is_too_large_to_write_out_is_whole_and_symmetric() {
    let declaration = "struct Long {
        coord theta[90];
        for i in 0..90 { mass 1 at sum(k in 0..=i, [sin(theta[k]), -cos(theta[k])]); }
    }";
    let mut model = AnyModel::from_source("long.model", declaration).unwrap();
    let angles = Vec::from_iter((0..90).map(|i| f64::from(i).sin()));
    model.set_each("theta", &angles).unwrap();
    assert!(model.interpreted().contains(&"mass matrix"));
    let mass = model.at(0.0).unwrap().mass_matrix();
    assert_eq!(mass, mass.transpose());
    for (i, j) in (0..90).flat_map(|j| (0..=j).map(move |i| (i, j))) {
        assert!((mass[(i, j)] - (90 - j) as f64 * (angles[i] - angles[j]).cos()).abs() < 1e-12);
    }
}
