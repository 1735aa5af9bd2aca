use std::collections::HashMap;
use std::ops::ControlFlow;

use ktour::{Closure, Counter, Equivalence, Error, Query, Run, Symmetry, Tours};

use crate::reference::{Spec, keeps_order};
use crate::specimens::{Dice, SPECIMENS};

/// Pearson's test, by the Wilson-Hilferty approximation. A fair sample fails it once in 3 million.
fn fits(observed: &[f64], shares: &[f64]) -> bool {
    let (total, whole) = (observed.iter().sum::<f64>(), shares.iter().sum::<f64>());
    let expected = shares.iter().map(|share| total * share / whole);
    let statistic: f64 =
        observed.iter().zip(expected).map(|(seen, due)| (seen - due).powi(2) / due).sum();
    let freedom = (observed.len() as f64 - 1.0).max(1.0);
    let variance = 2.0 / (9.0 * freedom);
    ((statistic / freedom).cbrt() - 1.0 + variance) / variance.sqrt() < 5.0
}

fn is_uniform(tours: &[Vec<u32>], sample: &[Vec<u32>]) -> bool {
    let mut observed = vec![0.0; tours.len()];
    sample
        .iter()
        .for_each(|row| observed[tours.binary_search(row).expect("a row of the list")] += 1.0);
    fits(&observed, &vec![1.0; tours.len()])
}

fn sample(query: &Query, size: usize) -> Vec<Vec<u32>> {
    Tours::sample(query, size as u64, 7).to_vec(&Run::new()).unwrap()
}

#[test]
fn samples_of_random_queries_are_uniform() {
    for (spec, tours) in &*SPECIMENS {
        if tours.is_empty() {
            assert!(
                matches!(
                    Tours::sample(&spec.query(), 1, 0).to_vec(&Run::new()),
                    Err(Error::NoTour(_))
                ),
                "{spec:?}"
            );
        } else {
            assert!(is_uniform(tours, &sample(&spec.query(), 200 + 10 * tours.len())), "{spec:?}");
        }
    }
}

#[test]
fn samples_of_waypoints_by_method_3_are_uniform() {
    let closed = Spec { closure: Closure::Closed, ..Spec::knight(3, 10) };
    for spec in [
        Spec::knight(5, 5),
        Spec { end: Some(0), ..Spec::knight(5, 5) },
        Spec { start: Some(3), ..closed.clone() },
        Spec { any_start: true, ..closed },
    ] {
        let via = [12, 1, 24];
        let tours = Vec::from_iter(spec.tours().into_iter().filter(|tour| keeps_order(tour, &via)));
        let query = Spec { any_start: false, ..spec.clone() }.query().with_via(&via).unwrap();
        let sample = Tours::sample(&query, 30 * tours.len() as u64, 7).method(3).unwrap();
        assert!(
            tours.len() > 1 && is_uniform(&tours, &sample.to_vec(&Run::new()).unwrap()),
            "{spec:?}"
        );
    }
}

#[test]
fn samples_of_a_puzzle_with_few_tours_are_uniform() {
    let tour = &sample(&Spec::knight(6, 7).query(), 1)[0];
    let mut with_several = 0;
    for gap in 3..6 {
        let clues = Vec::from_iter((1..).zip(tour.iter().copied()).step_by(gap));
        let query = Spec { clues, ..Spec::knight(6, 7) }.query();
        // A depth to split at leaves a list to the search.
        let tours = Tours::all(&query).to_vec(&Run::new().split_depth(2)).unwrap();
        let sample = Tours::sample(&query, 30 * tours.len() as u64, 7).method(3).unwrap();
        assert!(is_uniform(&tours, &sample.to_vec(&Run::new()).unwrap()), "{query}");
        with_several += usize::from((2..=200).contains(&tours.len()));
    }
    assert!(with_several > 0);
}

#[test]
fn samples_are_uniform_for_each_kind_of_selection() {
    let (five, closed) = (
        || Spec::knight(5, 5),
        |rows, columns| Spec { closure: Closure::Closed, ..Spec::knight(rows, columns) },
    );
    let specs = [
        five(),
        Spec { equivalence: Equivalence::Undirected, ..five() },
        Spec { equivalence: Equivalence::Distinct, ..five() },
        Spec { start: Some(12), ..five() },
        Spec { end: Some(0), ..five() },
        Spec { clues: vec![(1, 0), (2, 7), (3, 4)], ..five() },
        Spec { clues: vec![(13, 12)], ..five() },
        Spec { closure: Closure::Open, ..Spec::knight(3, 10) },
        Spec { equivalence: Equivalence::Distinct, ..closed(6, 6) },
        Spec { equivalence: Equivalence::Distinct, ..closed(3, 10) },
        Spec { start: Some(8), ..closed(3, 12) },
        Spec { any_start: true, ..closed(3, 10) },
        Spec { required: vec![(12, 1)], forbidden: vec![(2, 9)], ..five() },
        Spec { symmetry: Some(Symmetry::HalfTurn), ..closed(6, 7) },
        Spec { symmetry: Some(Symmetry::Any), equivalence: Equivalence::Distinct, ..closed(6, 6) },
        Spec { symmetry: Some(Symmetry::Any), leaps: vec![(0, 1)], ..closed(6, 6) },
        Spec { symmetry: Some(Symmetry::Any), ..Spec::knight(3, 12) },
        // Long and narrow, which is drawn from whole tables.
        Spec { leaps: vec![(0, 1)], ..Spec::knight(2, 50) },
    ];
    for spec in specs {
        let tours = Tours::all(&spec.query()).to_vec(&Run::new()).unwrap();
        assert!(is_uniform(&tours, &sample(&spec.query(), 5000 + 40 * tours.len())), "{spec:?}");
    }
}

#[test]
fn method_2_is_uniform() {
    let by_method_2 = |query: &Query, size: usize| {
        Tours::sample(query, size as u64, 7).method(2).unwrap().to_vec(&Run::new())
    };
    let mut tried = 0;
    for (spec, tours) in SPECIMENS.iter().filter(|(_, tours)| !tours.is_empty()).step_by(3) {
        match by_method_2(&spec.query(), 200 + 10 * tours.len()) {
            Err(Error::Invalid(reason)) => assert!(reason.contains("`method=1`"), "{reason}"),
            rows => {
                assert!(is_uniform(tours, &rows.unwrap()), "{spec:?}");
                tried += 1;
            }
        }
    }
    assert!(tried > 10);

    // These counts have over 200 bits, so layers are rounded several times.
    let query = Spec { start: Some(0), ..Spec::knight(3, 100) }.query();
    let ends = Counter::new(&Spec { end: Some(0), ..Spec::knight(3, 100) }.query())
        .by(ktour::By::Start)
        .count(&Run::new())
        .unwrap();
    let (mut observed, mut shares) = ([0.0; 25], [0.0; 25]);
    let stretch = |square: u32| square as usize % 100 / 4;
    by_method_2(&query, 20_000)
        .unwrap()
        .iter()
        .for_each(|tour| observed[stretch(tour[299])] += 1.0);
    for square in 0..300 {
        shares[stretch(square)] +=
            ends.starting_at(square).unwrap().to_string().parse::<f64>().unwrap();
    }
    assert!(fits(&observed, &shares), "{observed:?} {shares:?}");
}

#[test]
fn biased_samplers_fail_the_same_test() {
    // A random choice at each step, among the moves that lead to a tour.
    let (tours, mut dice) =
        (Tours::all(&Spec::knight(5, 5).query()).to_vec(&Run::new()).unwrap(), Dice::new(5));
    let mut walk = || {
        let branch =
            |rest: &'_ [Vec<u32>], step: usize| rest.chunk_by(|a, b| a[step] == b[step]).count();
        let mut rest = &tours[..];
        for step in 0..25 {
            rest = rest
                .chunk_by(|a, b| a[step] == b[step])
                .nth(dice.below(branch(rest, step)))
                .unwrap();
        }
        rest[0].clone()
    };
    assert!(!is_uniform(&tours, &(0..20_000).map(|_| walk()).collect::<Vec<_>>()));

    // The class of a uniform tour, which under-draws the symmetric classes.
    let directed = Spec { closure: Closure::Closed, ..Spec::knight(3, 10) };
    let distinct = Spec { equivalence: Equivalence::Distinct, ..directed.clone() }.query();
    let (mut rows, mut checker) = (sample(&directed.query(), 5000), ktour::Checker::new(&distinct));
    rows.iter_mut().for_each(|row| checker.canonicalise(row).unwrap());
    assert!(!is_uniform(&Tours::all(&distinct).to_vec(&Run::new()).unwrap(), &rows));
}

#[test]
fn starts_have_the_shares_of_their_exact_counts() {
    // 3x60 and 5x19 have counts of several limbs, and are drawn from tables and from covers.
    for (spec, size) in [
        (Spec::knight(7, 7), 100_000),
        (Spec { end: Some(0), ..Spec::knight(3, 60) }, 10_000),
        (Spec { end: Some(0), ..Spec::knight(5, 19) }, 10_000),
    ] {
        let (query, mut starts) = (spec.query(), HashMap::new());
        let tally = |tour: &[u32]| {
            *starts.entry(tour[0]).or_insert(0.0) += 1.0;
            ControlFlow::Continue(())
        };
        Tours::sample(&query, size, 1).visit(&Run::new(), tally).unwrap();
        let counts = Counter::new(&query).by(ktour::By::Start).count(&Run::new()).unwrap();
        let share =
            |square| counts.starting_at(square).unwrap().to_string().parse::<f64>().unwrap();
        let possible = spec.squares().into_iter().filter(|&square| share(square) > 0.0);
        let (observed, shares): (Vec<_>, Vec<_>) =
            possible.map(|square| (starts.remove(&square).unwrap_or(0.0), share(square))).unzip();
        assert!(starts.is_empty() && fits(&observed, &shares), "{spec:?}");
    }
}

#[test]
fn a_seed_gives_the_same_rows_whatever_the_threads_memory_and_size() {
    for spec in [
        Spec::knight(6, 6),
        Spec::knight(3, 40),
        Spec { clues: vec![(9, 8)], ..Spec::knight(5, 5) },
    ] {
        let rows = |size, run: Run| Tours::sample(&spec.query(), size, 3).to_vec(&run).unwrap();
        let expected = rows(3000, Run::new().threads(1));
        assert!(rows(3000, Run::new().threads(5).memory(16 << 20)) == expected);
        assert_eq!(rows(7, Run::new()), expected[..7]);
    }
}

#[test]
fn a_unique_sample_can_hold_every_tour_and_no_more() {
    let query = Spec { equivalence: Equivalence::Distinct, ..Spec::knight(5, 5) }.query();
    let unique = |size| Tours::sample(&query, size, 1).unique().to_vec(&Run::new());
    let mut rows = unique(112).unwrap();
    assert_eq!(unique(50).unwrap(), rows[..50]);
    rows.sort_unstable();
    assert_eq!(rows, Tours::all(&query).to_vec(&Run::new()).unwrap());
    for size in [113, u64::MAX] {
        assert!(matches!(unique(size), Err(Error::Invalid(reason)) if reason.contains("only 112")));
    }
}
