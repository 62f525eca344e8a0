//! `part`, `use` and `include`.

use leastaction::AnyModel;
use leastaction::prelude::*;

use super::assert_close;

model! {
    struct Rig {
        include "files/spring.model";
        include "files/pair.model";
        for i in 0..2 {
            use leg[i] = Pair(i);
        }
        use lone = Bob(leg[1].outer.x, 1);
        init lone.x = 3;
    }
}

#[test]
fn each_use_has_its_own_parameters_and_coordinates() {
    let mut rig = Rig::default();
    (rig.leg[1].k, rig.leg[0].outer.m) = (5.0, 7.0);
    let mut state = rig.start();
    state.leg[1].inner.x = 2.0;
    assert_close(
        rig.mass_matrix(0.0, &state).diagonal().as_slice(),
        &[2.0, 7.0, 2.0, 2.0, 2.0],
        0.0,
    );
    assert_close(rig.forcing(0.0, &state).as_slice(), &[-8.0, 0.0, -15.0, 12.0, -2.0], 1e-15);
}

#[test]
fn names_with_dots_reach_series_families_and_events() {
    let mut rig = AnyModel::new(&Rig::default());
    rig.set("leg[0].inner.m", 8.0).unwrap();
    rig.set("leg[0].outer.m", 1e-4).unwrap();
    let path = Simulation::new(&rig).until(4.0).unwrap();
    assert_close(
        &[*path.series("leg[0].inner.stretch").unwrap().last().unwrap()],
        &[4_f64.cos()],
        1e-3,
    );
    assert!(path.events().iter().any(|event| event.name() == "leg[0].turn"));
    assert!(
        rig.set("leg[0].outer.mm", 1.0)
            .unwrap_err()
            .to_string()
            .contains("did you mean `leg[0].outer.m`")
    );
}
