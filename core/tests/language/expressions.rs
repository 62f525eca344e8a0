use std::f64::consts::{FRAC_PI_2, PI};

use leastaction::model;

use crate::{assert_close, assert_starts};

#[test]
fn operators_bind_as_in_mathematics() {
    model! {
        struct Operators {
            param x = 3;
            output powers = [-x^2, 2^3^2, x^-2, (-x)^2, 2^-x^2, x^(1/2)];
            output chains = [x - 2 - 1, x/2/3, 1/2 * x, x - -x, -7 % 3, 0.1 + 0.2 - 0.3];
            output joint = if -x<-1 { 1 } else { 0 };
            output logic = x > 4 && x > 5 || !(x != 3);
            output between = 1 < x < 2;
        }
    }
    assert_starts(
        &Operators::default(),
        &[
            ("powers", &[-9.0, 512.0, 1.0 / 9.0, 9.0, 1.0 / 512.0, 3_f64.sqrt()]),
            ("chains", &[0.0, 0.5, 1.5, 6.0, 2.0, 0.0]),
            ("joint", &[1.0]),
            ("logic", &[1.0]),
            ("between", &[0.0]),
        ],
    );
}

#[test]
fn every_function_has_its_usual_value() {
    model! {
        struct Functions {
            state x = 0.3;
            der(x) = 1;
            output circular = [sin(x), cos(x), tan(x), asin(x), acos(x), atan(x), atan2(x, -1)];
            output growing = [sinh(x), cosh(x), tanh(x), exp(x), ln(x), sqrt(x)];
            output broken = [abs(-x), sign(-x), min(x, 1, -2), max([x, -1]), wrap(x + 7), wrap(-pi)];
        }
    }
    let x = 0.3_f64;
    assert_starts(
        &Functions::default(),
        &[
            ("circular", &[x.sin(), x.cos(), x.tan(), x.asin(), x.acos(), x.atan(), x.atan2(-1.0)]),
            ("growing", &[x.sinh(), x.cosh(), x.tanh(), x.exp(), x.ln(), x.sqrt()]),
            ("broken", &[x, -1.0, -2.0, x, 7.3 - 2.0 * PI, PI]),
        ],
    );
}

#[test]
fn vectors_and_matrices_multiply_by_rows() {
    model! {
        struct Products {
            param A[2][3] = [[1, 2, 3], [4, 5, 6]], v = [1, 0, -1], turn = pi / 2;
            output left = A * v, right = [1, 2] * A, square = A * transpose(A);
            output outer = [1, 2] * transpose(v), picked = [A[1][2], A[0, 1], (2 * v)[2]];
            output scalars = [dot(v, A[1]), norm([3, 4]), cross([1, 2], [3, 4]), sum(A)];
            output normal = cross(A[0], A[1]);
            output turned = [rot_x(turn) * [0, 1, 0], rot_y(turn) * [0, 0, 1], rot_z(turn) * [1, 0, 0]];
        }
    }
    assert_close(&[Products::default().turn], &[FRAC_PI_2], 1e-15);
    assert_starts(
        &Products::default(),
        &[
            ("left", &[-2.0, -2.0]),
            ("right", &[9.0, 12.0, 15.0]),
            ("square", &[14.0, 32.0, 32.0, 77.0]),
            ("outer", &[1.0, 0.0, -1.0, 2.0, 0.0, -2.0]),
            ("picked", &[6.0, 2.0, -2.0]),
            ("scalars", &[-2.0, 5.0, -2.0, 21.0]),
            ("normal", &[-3.0, 6.0, -3.0]),
            ("turned", &[0.0, 0.0, 1.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0]),
        ],
    );
}

#[test]
fn an_empty_sum_takes_any_shape() {
    model! {
        struct Sums {
            param a = 2;
            let none = sum(i in 0..0, [a, a]);
            for i in 0..3 {
                let p[i] = sum(k in 0..i, [a, k]);
            }
            output p;
            output mixed = rot_z(a) * none + [1, 2, 3] - der(none) / a;
            output scalars = [none[1], norm(none), dot(none, [1, 2]), cross(none, [1, 2]), cos(none)];
            output triangle = sum(i in 1..=4, sum(j in i..=4, a));
        }
    }
    assert_starts(
        &Sums::default(),
        &[
            ("p", &[0.0, 0.0, 2.0, 0.0, 4.0, 1.0]),
            ("mixed", &[1.0, 2.0, 3.0]),
            ("scalars", &[0.0, 0.0, 0.0, 0.0, 1.0]),
            ("triangle", &[20.0]),
        ],
    );
}

#[test]
fn the_branch_not_taken_leaks_no_nan() {
    model! {
        struct Branches {
            state x = -4;
            der(x) = if x > 0 { sqrt(x) } else if x == 0 { 0/0 } else { x^2 };
        }
    }
    let model = Branches::default();
    assert_close(model.derivative(0.0, &model.start()).as_slice(), &[16.0], 0.0);
    assert_close(model.jacobian(0.0, &model.start()).as_slice(), &[-8.0], 0.0);
}

#[test]
fn der_is_the_total_derivative() {
    model! {
        struct Rates {
            coord x = 2;
            init der(x) = 3;
            state s = 5;
            der(s) = x * s;
            mass 1 at [x];
            force -7 on x;
            let bend = der(der(x^2));
            output rates = der([x * s, x * t, start(x)]), bend;
            output spin = der(rot_z(x - 2))[1];
        }
    }
    assert_starts(
        &Rates::default(),
        &[("rates", &[35.0, 2.0, 0.0]), ("bend", &[-10.0]), ("spin", &[3.0, 0.0, 0.0])],
    );
}

#[test]
fn a_steep_logistic_has_derivatives_of_every_kind() {
    use leastaction::prelude::*;

    model! {
        struct Valve {
            param k = 500, level = 4;
            state x;
            der(x) = 1 - 4 / (1 + exp(k * (level - x)));
        }
    }
    for x in [0.0, 2.585, 9.0] {
        let mut model = AnyModel::new(&Valve::default());
        model.set("x", x).unwrap();
        let slopes = model.at(0.0).unwrap().parameter_jacobian();
        assert_close(slopes.as_slice(), &[0.0; 2], 1e-200);
    }
    // It comes to rest where the exponential is 3.
    let path = Simulation::new(&Valve::default()).method(Taylor::new(1e-12)).until(5.0).unwrap();
    assert_close(&[path.last().x], &[4.0 - 3_f64.ln() / 500.0], 1e-11);
}
