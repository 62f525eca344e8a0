use rand::RngExt;
use rand::seq::SliceRandom;
use rand_distr::{Cauchy, StandardNormal};

use super::bins::{key, table, value};
use super::*;
use crate::ensemble::draws::seeding::generator;
use crate::ensemble::shape::Histogram;
use crate::ensemble::{QUANTILES, SampleRng, pilot};

fn moments_of(values: &[f64]) -> Moments {
    let mut tree = Tree::default();
    for (number, chunk) in (0..).zip(values.chunks(64)) {
        tree.insert(
            number,
            1,
            Reducer::new(vec![true]).reduce(chunk, chunk.iter().any(|x| x.is_nan()), None),
        );
    }
    tree.total(1)[0]
}

#[test]
fn moments_hold_at_any_offset_and_scale() {
    // 0..n has mean (n − 1)/2 and variance n (n + 1)/12.
    for (offset, scale) in [(0.0, 1.0), (1e12, 1.0), (0.0, 1e-250), (-1e300, 1e297)] {
        let found =
            moments_of(&(0..1000).map(|i| offset + scale * f64::from(i)).collect::<Vec<_>>());
        assert!(((found.mean - offset) / scale - 499.5).abs() < 1e-9, "{found:?}");
        assert!(
            (found.deviation() / scale - (1000.0 * 1001.0 / 12.0_f64).sqrt()).abs() < 1e-9,
            "{found:?}"
        );
        assert_eq!((found.min, found.max), (offset, offset + scale * 999.0));
    }
    let constant = moments_of(&[0.1; 1000]);
    assert_eq!((constant.mean, constant.deviation()), (0.1, 0.0));
}

#[test]
fn blanks_count_for_nothing_and_turns_for_nothing_on_the_circle() {
    let found = moments_of(&[BLANK, 0.5, BLANK, 1.5 + 10.0 * std::f64::consts::TAU]);
    assert_eq!((found.count, found.min), (2.0, 0.5));
    assert!(
        (found.circular_mean() - 1.0).abs() < 1e-13
            && (found.resultant() - 0.5_f64.cos()).abs() < 1e-13
    );
}

#[test]
fn sums_have_the_same_bits_in_any_order_and_any_shares() {
    let rng = &mut generator(1, 0);
    let mut leaves: Vec<_> =
        (0..37).map(|number| (number, vec![moments_of(&[rng.random(), rng.random()])])).collect();
    let mut total = |shares: usize| {
        leaves.shuffle(rng);
        let mut trees = vec![Tree::default(); shares];
        leaves.iter().for_each(|(number, leaf)| {
            trees[rng.random_range(0..shares)].insert(*number, 1, leaf.clone())
        });
        let mut whole = Tree::default();
        trees.into_iter().for_each(|tree| whole.merge(tree));
        whole.total(1)
    };
    let first = total(1);
    (1..20).for_each(|shares| assert_eq!(total(shares), first));
}

#[test]
fn circular_sums_agree_with_the_standard_library() {
    for angle in (-300..300).map(|i| 0.0371 * f64::from(i)).chain([1e5, 1e15, -1e200]) {
        let found = moments_of(&[angle]);
        let within = 1e-14_f64.max(1e-15 * angle.abs().min(1e5));
        assert!(
            (found.sines - angle.sin()).abs() < within
                && (found.cosines - angle.cos()).abs() < within,
            "{angle}"
        );
    }
}

#[test]
fn values_on_and_beside_each_edge_find_their_bins() {
    // The last of these is too crowded for 32 bits, and is bisected on any processor.
    for (count, power) in [(0, 1), (1, 1), (17, 1), (255, 1), (255, 3), (255, 15)] {
        let edges: Vec<f64> = (0..count).map(|i| f64::from(i - 100).powi(power)).collect();
        let beside = edges.iter().flat_map(|&edge| [edge.next_down(), edge, edge.next_up()]);
        let values: Vec<f64> = beside.chain([-1e300, 1e300, BLANK, BLANK, BLANK]).collect();
        let bins = Bins::new(Vec::new(), vec![table(&edges); TILE]);
        Reducer::new(vec![false]).reduce(&values, true, Some(&bins));
        let mut wanted = vec![0; edges.len() + 1];
        values
            .iter()
            .filter(|x| !x.is_nan())
            .for_each(|x| wanted[edges.partition_point(|edge| edge <= x)] += 1);
        assert_eq!(bins.column(0), (edges, wanted));
    }
}

#[test]
fn keys_sort_as_numbers_do() {
    let ascending = [f64::MIN, -1.0, -5e-324, 0.0, 5e-324, 1.0, f64::MAX];
    assert!(ascending.map(key).is_sorted_by(|a, b| a < b));
    assert_eq!(ascending.map(key).map(value), ascending);
    assert_eq!((key(-0.0), key(BLANK)), (0, i64::MAX));
}

#[test]
fn quantiles_are_within_half_a_percent_in_rank_for_awkward_shapes() {
    let normal = |rng: &mut SampleRng| rng.sample::<f64, _>(StandardNormal);
    let shapes: [&dyn Fn(&mut SampleRng) -> f64; 9] = [
        &|rng| 1e9 + 1e-3 * normal(rng),
        &|rng| 1e-200 * normal(rng),
        &|rng| rng.sample(Cauchy::new(0.0, 1.0).unwrap()),
        &|rng| (30.0 * normal(rng)).exp(),
        &|rng| f64::from(rng.random_range(0..4)) + 1e-9 * normal(rng),
        &|rng| f64::from(rng.random_range(0..150)),
        &|rng| f64::from(rng.random_range(0..700)).powi(3),
        &|rng| normal(rng).max(0.0),
        &|_| -7.0,
    ];
    for (seed, shape) in (0..90).zip(shapes.iter().cycle()) {
        let rng = &mut generator(2, seed);
        let mut values: Vec<f64> = (0..20_480).map(|_| shape(rng)).collect();
        let mut first = values[..pilot::SMALLEST].to_vec();
        first.sort_by(f64::total_cmp);
        let edges = edges::choose(&first);
        let bins = Bins::new(Vec::new(), vec![table(&edges); TILE]);
        values
            .chunks(1024)
            .for_each(|chunk| drop(Reducer::new(vec![false]).reduce(chunk, false, Some(&bins))));
        values.sort_by(f64::total_cmp);
        let histogram = Histogram::between(values[0], values[20_479], &edges, &bins.column(0).1);
        let ranks =
            histogram.edges.iter().map(|&edge| values.partition_point(|&x| x < edge) as f64);
        let ranks: Vec<f64> = ranks.collect();
        assert_eq!(
            histogram.counts,
            ranks.windows(2).map(|pair| pair[1] - pair[0]).collect::<Vec<_>>()
        );
        for level in QUANTILES {
            let (found, bound) = histogram.quantile(level);
            let [below, up_to] =
                [values.partition_point(|&x| x < found), values.partition_point(|&x| x <= found)]
                    .map(|n| n as f64 / 20_480.0);
            let error = (below - level).max(level - up_to);
            assert!(
                error <= 0.005 && error <= bound + 1e-12,
                "seed {seed} at {level}: {error} with the bound {bound}"
            );
        }
    }
}
