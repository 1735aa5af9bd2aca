//! The forms of a tour, and the counts of next squares.

use std::collections::BTreeMap;

use ktour::{By, Closure, Counter, Equivalence, Error, Forms, NextCounts, Query, Run, Tours};

use crate::reference::Spec;
use crate::specimens::{Dice, SPECIMENS, numbered_specimens};

fn labels(counts: &NextCounts, row: usize, steps: usize) -> BTreeMap<u32, String> {
    counts.after(row, steps).map(|(square, tours)| (square, tours.to_string())).collect()
}

#[test]
fn next_counts_are_those_of_the_reference() {
    let (mut dice, run) = (Dice::new(25), Run::new());
    for (spec, tours) in numbered_specimens().filter(|(_, tours)| !tours.is_empty()) {
        let batch = Vec::from_iter((0..1 + dice.below(4)).map(|_| dice.pick(&tours)));
        let query = Spec { any_start: false, ..spec.clone() }.query();
        let counts = NextCounts::new(&query, &batch.concat(), &run).unwrap();
        for (row, tour) in batch.iter().enumerate() {
            for steps in 0..tour.len() {
                let mut expected = BTreeMap::new();
                for other in tours.iter().filter(|other| other.starts_with(&tour[..steps])) {
                    *expected.entry(other[steps]).or_insert(0) += 1;
                }
                let expected = expected.into_iter().map(|(at, tours)| (at, tours.to_string()));
                assert_eq!(labels(&counts, row, steps), expected.collect(), "{spec:?} {tour:?}");
            }
        }
    }
}

#[test]
fn next_counts_of_a_larger_board_are_its_tables() {
    let run = Run::new();
    for query in [
        Query::new("6x7".parse().unwrap()),
        Query::new("5x8".parse().unwrap()).with_closure(Closure::Closed).with_any_start().unwrap(),
    ] {
        let tours = Tours::sample(&query, 3, 1).to_flat_vec(&run).unwrap();
        let counts = NextCounts::new(&query, &tours, &run).unwrap();
        let last = tours.chunks(query.board().square_count()).last().unwrap();
        for steps in [1, 2, 5, 11, 20, 39] {
            let opened = query.clone().with_opening(&last[..steps]).unwrap();
            let table = Counter::new(&opened).by(By::Next).count(&run).unwrap();
            let entries = table.entries().filter(|(_, tours)| *tours > 0);
            let expected = entries.map(|(square, tours)| (square[0], tours.to_string()));
            assert_eq!(labels(&counts, 2, steps), expected.collect(), "{query} after {steps}");
        }
    }
}

#[test]
fn next_counts_name_a_faulty_row_and_keep_the_cap() {
    let (query, run) = (Spec::knight(5, 5).query(), Run::new());
    let mut tours = Tours::all(&query).to_flat_vec(&run).unwrap();
    let capped = NextCounts::new(&query, &tours.repeat(20), &Run::new().memory(50 << 20));
    assert!(matches!(capped, Err(Error::OutOfReach(_))));
    tours.swap(60, 61);
    let error = NextCounts::new(&query, &tours, &run).err().unwrap().to_string();
    assert!(error.starts_with("tours[2], step 11"), "{error}");
    let undirected = query.with_equivalence(Equivalence::Undirected).unwrap();
    assert!(matches!(NextCounts::new(&undirected, &[], &run), Err(Error::Invalid(_))));
}

#[test]
fn the_canonical_form_is_the_least_of_all_forms() {
    let mut dice = Dice::new(26);
    let is_flat =
        |(spec, tours): &&(Spec, Vec<Vec<u32>>)| spec.forbidden.is_empty() && !tours.is_empty();
    for (spec, tours) in SPECIMENS.iter().filter(is_flat) {
        let (mut tour, mut forms) = (dice.pick(tours), Forms::new(&spec.query()).unwrap());
        let mut expected = spec.images_of(&tour);
        let mut images = Vec::new();
        forms.add_images(&tour, &mut images).unwrap();
        let mut images = Vec::from_iter(images.chunks(tour.len()).map(<[u32]>::to_vec));
        assert_eq!((&images[0], images.len()), (&tour, forms.images_per_tour()));
        // On a single line of squares, some symmetries do the same.
        for rows in [&mut images, &mut expected] {
            rows.sort_unstable();
            rows.dedup();
        }
        assert_eq!(images, expected, "{spec:?}");

        let is_closed = tour.len() > 2 && spec.is_move(tour[0], tour[tour.len() - 1]);
        let firsts = 0..if is_closed { tour.len() } else { 1 };
        let numberings = |form: &Vec<u32>| {
            Vec::from_iter(firsts.clone().map(|first| [&form[first..], &form[..first]].concat()))
        };
        let least = expected.iter().flat_map(numberings).min().unwrap();
        forms.canonicalise(&mut tour).unwrap();
        assert_eq!(tour, least, "{spec:?}");
    }
}
