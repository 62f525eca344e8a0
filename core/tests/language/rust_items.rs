//! The generated items among a user's own.

use crate::assert_close;

macro_rules! scaled {
    ($(#[$meta:meta])* $visibility:vis $name:ident, $size:expr, $rate:literal, $variable:ident, $law:expr) => {
        leastaction::model! {
            $(#[$meta])*
            $visibility struct $name {
                const N = 2 * $size;
                $(#[$meta])*
                param rate = $rate;
                state $variable[N] = $rate^2;
                der($variable) = rate * $law;
            }
        }
    };
}

scaled!(
    /// From a wrapper.
    pub(crate) Wrapped, 1 + 1, -3, u, u + u
);
scaled!(Neighbour, 1, 0.5, v, v);

#[test]
fn a_fragment_acts_as_brackets() {
    let model = Wrapped::default();
    assert_close(&model.start().u, &[9.0; 4], 0.0);
    assert_close(model.derivative(0.0, &model.start()).as_slice(), &[-54.0; 4], 0.0);
    assert_eq!(leastaction::AnyModel::new(&model).doc(), "From a wrapper.");
    assert_close(&Neighbour::default().start().v, &[0.25; 2], 0.0);
}

#[test]
fn any_name_can_be_a_field() {
    leastaction::model! {
        struct Derivative {
            param type = 2, r#if = 3, gen = 4, E = 5, start = 6, out = 7, values = 8, rt = 9, V = 1;
            coord ω = start, r#loop = out;
            mass type at [ω, r#loop];
            potential r#if * ω + gen * r#loop + E * values * rt * V;
        }
    }
    let model = Derivative { r#type: 4.0, r#gen: 8.0, E: 0.0, ..Derivative::default() };
    let start = DerivativeState { loop_dot: model.r#if, ..model.start() };
    assert_close(&[start.ω, start.r#loop], &[model.start, 7.0], 0.0);
    assert_close(model.derivative(0.0, &start).as_slice(), &[0.0, 3.0, -0.75, -2.0], 0.0);
}

#[test]
fn attributes_pass_through() {
    leastaction::model! {
        #[derive(Clone, PartialOrd)]
        #[repr(C)]
        struct Ordered {
            param k = 1;
            state x = k;
            der(x) = -x;
        }
    }
    leastaction::model! {
        #[cfg(any())]
        struct Ordered {
            state x;
            der(x) = 1;
        }
    }
    assert!(Ordered::default() < Ordered { k: 2.0 });
    assert!(Ordered::default().start() < OrderedState { x: 2.0 });
}

/// A module with no prelude, whose own items have the names that generated code might want.
#[no_implicit_prelude]
#[expect(dead_code, non_camel_case_types, reason = "the items are here only to get in the way")]
mod crowded {
    use ::leastaction as renamed;

    struct f64;
    struct Some;
    trait Default {}
    mod rt {}
    mod core {}
    mod leastaction {}

    renamed::model! {
        pub(super) struct Model {
            #[slider(0, 5)]
            param k[2][2] = [[1, 2], [3, 4]];
            state x[2] = 1;
            der(x) = k * x;
        }
    }
}

#[test]
fn the_users_items_are_not_in_the_way() {
    let model = crowded::Model::default();
    assert_close(model.derivative(0.0, &model.start()).as_slice(), &[3.0, 7.0], 0.0);
}
