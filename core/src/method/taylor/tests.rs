use crate::model::definition::Parts;
use crate::{AnyModel, Ensemble, Simulation, Taylor};

crate::model! {
    /// It has a product, a quotient, a root, the time and several elementary functions.
    struct Tether {
        coord x = 1, y = 0.5;
        mass 1 + x^2 at [x, y];
        potential (norm([x, y, 1]) - 2)^2 + exp(-x^2) + ln(2 + sin(y - t));
    }
}

#[test]
fn generated_and_interpreted_recurrences_give_the_same_bits() {
    let generated = AnyModel::new(&Tether::default());
    assert!(generated.definition.recurrences.is_some());
    let mut parts = Parts::clone(&generated.definition);
    parts.recurrences = None;
    let interpreted = AnyModel::with_defaults(parts.into());
    for method in [Taylor::new(1e-5), Taylor::new(1e-15)] {
        let [first, second] = [&generated, &interpreted].map(|model| {
            let alone = Simulation::new(model).method(method).until(5.0).unwrap().last();
            let starts = (0..20).map(|i| f64::from(i) / 10.0).collect::<Vec<_>>();
            let cloud = Ensemble::new(model).values("x", starts).method(method).until(5.0).unwrap();
            (alone, cloud.series("y").unwrap().mean().to_vec())
        });
        assert_eq!(first, second);
    }
}
