use leastaction::scene::Hint;
use leastaction::{AnyModel, model};

use crate::{assert_close, assert_starts};

model! {
    /// Beads on a ring.
    ///
    /// Each is tied to the next.
    struct Ring {
        const N = 3;
        /// The stiffnesses.
        #[slider(1/2, N)]
        param k[N] = [1, 2, 3];
        param spacing = 0.5, #[toggle] pinned = false;
        require k > 0;
        coord q[N];
        for i in 0..N {
            require k[i] < 10 * spacing;
            init q[i] = spacing * i;
            potential k[i] * (q[(i + 1) % N] - q[i])^2 / 2;
            if i == 0 {
                force if pinned { -100 } else { 0 } on q[i];
            }
        }
        init der(q) = 2 * q;
        kinetic dot(der(q), der(q)) / 2;
    }
}

#[test]
fn starting_values_follow_parameters_and_each_other() {
    let start = Ring { spacing: 2.0, ..Ring::default() }.start();
    assert_close(&start.q, &[0.0, 2.0, 4.0], 0.0);
    assert_close(&start.q_dot, &[0.0, 4.0, 8.0], 0.0);
}

#[test]
fn loops_are_unrolled_with_their_conditions() {
    let free = Ring::default();
    assert_close(free.forcing(0.0, &free.start()).as_slice(), &[3.5, 0.5, -4.0], 1e-15);
    let pinned = Ring { pinned: 1.0, ..free };
    assert_close(pinned.forcing(0.0, &free.start()).as_slice(), &[-96.5, 0.5, -4.0], 1e-15);
}

#[test]
fn documents_and_hints_reach_the_run_time() {
    let model = AnyModel::new(&Ring::default());
    assert_eq!(model.doc(), "Beads on a ring.\n\nEach is tied to the next.");
    let stiffness = &model.find("k[2]").unwrap()[0];
    assert_eq!(stiffness.doc(), "The stiffnesses.");
    assert_eq!(stiffness.hint(), Some(Hint::slider(0.5, 3.0)));
    assert_eq!(model.find("pinned").unwrap()[0].hint(), Some(Hint::Toggle));
}

#[test]
fn a_broken_requirement_is_quoted_with_its_index() {
    let refusal =
        |k| AnyModel::new(&Ring { k, ..Ring::default() }).at(0.0).err().unwrap().to_string();
    let message = refusal([1.0, 7.0, 1.0]);
    assert!(message.contains("k[1] < 10 * spacing") && message.contains("k[1] = 7"), "{message}");
    assert!(refusal([1.0, 1.0, -1.0]).contains("k > 0"));
}

#[test]
fn a_function_sees_the_names_at_its_declaration() {
    model! {
        struct Scopes {
            param a = 2, i = 100;
            fn scaled(x) = a * x + i;
            fn twice(a) = scaled(a) + scaled(a);
            fn factorial(n) = if n == 0 { 1 } else { n * factorial(n - 1) };
            for i in 0..2 {
                let a = 50;
                output seen[i] = twice(i) + a;
            }
            output product = factorial(5);
        }
    }
    assert_starts(&Scopes::default(), &[("seen", &[250.0, 254.0]), ("product", &[120.0])]);
}

#[test]
fn declared_names_hide_built_in_ones_and_no_word_is_reserved() {
    model! {
        struct Hiding {
            param pi = 3, mass = 2, at = 5, max = 7, state = 1;
            fn sin(x) = 10 * x;
            coord angle = 1;
            body mass at [at * angle], angle angle, inertia state;
            output hidden = [sin(pi), max(max, 1), 180 * deg];
        }
    }
    let model = Hiding::default();
    assert_close(model.mass_matrix(0.0, &model.start()).as_slice(), &[51.0], 0.0);
    assert_starts(&model, &[("hidden", &[30.0, 7.0, std::f64::consts::PI])]);
}

#[test]
fn the_state_vector_is_coordinates_then_velocities_then_first_order_variables() {
    model! {
        struct Interleaved {
            state u[2] = [1, 2];
            coord x = 3;
            discrete n = 4;
            state w = 5;
            coord y = 6;
            init der(x) = 7, der(y) = 8;
            mass 1 at [x, y];
            force [w, n] at [x, y];
            der(u) = [[0, 10], [100, 0]] * u;
            der(w) = -y;
        }
    }
    let model = Interleaved::default();
    let rates = model.derivative(0.0, &model.start());
    assert_close(rates.as_slice(), &[7.0, 8.0, 5.0, 4.0, 20.0, 100.0, -6.0], 0.0);
}
