//! Magic tours, with pieces that have them on boards small enough for the reference.

use std::sync::LazyLock;

use ktour::{
    Checker, Closure, Counter, Equivalence, Error, Order, Partial, Run, Shard, Solver, Tours,
};

use crate::listing::raw_bytes;
use crate::reference::Spec;
use crate::specimens::{Dice, moves};

fn magic(rows: usize, columns: usize, leaps: &[(i64, i64)]) -> Spec {
    Spec { leaps: leaps.to_vec(), magic: true, ..Spec::knight(rows, columns) }
}

/// Each board with several selections, of which the clues and moves come from one of its tours.
static SPECIMENS: LazyLock<Vec<(Spec, Vec<Vec<u32>>)>> = LazyLock::new(|| {
    let (mut dice, mut specimens) = (Dice::new(27), Vec::new());
    for whole in [
        magic(4, 2, &[(0, 1), (1, 2)]),
        magic(2, 6, &[(0, 1), (1, 1)]),
        magic(2, 8, &[(0, 1), (1, 2)]),
        magic(10, 2, &[(0, 1), (1, 1)]),
        magic(3, 3, &[(0, 1), (1, 1), (1, 2)]),
        magic(3, 3, &[(0, 1), (0, 2), (1, 1), (1, 2), (2, 2)]),
        magic(4, 4, &[(0, 1), (2, 3)]),
        magic(4, 4, &[(1, 2), (0, 3)]),
        magic(4, 4, &[(1, 2), (0, 2)]),
    ] {
        let all = whole.tours();
        for kind in 0..8 {
            let (mut spec, tour) = (whole.clone(), dice.pick(&all));
            spec.closure = dice.pick(&[Closure::Any, Closure::Any, Closure::Open, Closure::Closed]);
            let step = dice.below(tour.len());
            match kind {
                0 => {}
                1 => spec.equivalence = Equivalence::Undirected,
                2 => spec.equivalence = Equivalence::Distinct,
                3 => spec.end = tour.last().copied(),
                4 => spec.clues = (1..4).zip(tour).collect(),
                5 => spec.clues = vec![(step + 1, tour[step])],
                6 => spec.required = Vec::from_iter(whole.moves_of(&tour).get(step).copied()),
                _ => spec.forbidden = Vec::from_iter(moves(&spec).get(step).copied()),
            }
            specimens.push((spec.clone(), spec.tours()));
        }
    }
    assert!(specimens.iter().filter(|(_, tours)| !tours.is_empty()).count() > 50);
    specimens
});

#[test]
fn counts_and_lists_match_the_reference_whole_limited_and_sharded() {
    let mut dice = Dice::new(1);
    for (spec, tours) in &*SPECIMENS {
        let (query, depth) = (&spec.query(), dice.below(18));
        let run = &dice.pick(&[Run::new().threads(2), Run::new().threads(3).split_depth(depth)]);
        assert_eq!(Counter::new(query).count(run).unwrap(), tours.len(), "{spec:?}");
        assert_eq!(&Tours::all(query).to_vec(run).unwrap(), tours, "{spec:?}");
        let limit = dice.below(tours.len() + 2);
        let first = Tours::all(query).limit(limit as u64).to_vec(run).unwrap();
        assert_eq!(first, tours[..limit.min(tours.len())], "{spec:?}");

        let shards = [0, 1, 2].map(|index| Shard::new(index, 3).unwrap());
        let mut rows = shards.map(|it| Tours::all(query).shard(it).to_vec(run).unwrap()).concat();
        rows.sort_unstable();
        assert_eq!(&rows, tours, "{spec:?}");
        let parts = shards.map(|shard| Counter::new(query).count_shard(shard, run).unwrap());
        assert_eq!(Partial::merge(&parts).unwrap(), tours.len(), "{spec:?}");
    }
}

#[test]
fn the_solver_finds_one_if_there_is_one() {
    let run = &Run::new().threads(2);
    for (spec, tours) in &*SPECIMENS {
        let query = &spec.query();
        match Solver::new(query).solve_twice(run) {
            Ok((first, second)) => {
                assert_eq!(second.is_some(), tours.len() > 1, "{spec:?}");
                assert!(second.iter().chain([&first]).all(|tour| tours.contains(tour)), "{spec:?}");
            }
            Err(error) => {
                assert!(matches!(error, Error::NoTour(_)) && tours.is_empty(), "{spec:?}")
            }
        }
        let first = Solver::new(query).order(Order::Lexicographic).solve(run).ok();
        assert_eq!(first.as_ref(), tours.first(), "{spec:?}");
    }
}

#[test]
fn the_checker_accepts_the_magic_tours_alone() {
    let spec = magic(2, 6, &[(0, 1), (1, 1)]);
    let mut checker = Checker::new(&spec.query());
    let mut tours = Spec { magic: false, ..spec.clone() }.tours();
    assert!(tours.len() > 1000);
    tours.retain(|tour| checker.check(tour).is_ok());
    assert_eq!(tours, spec.tours());
}

/// Most of these are ruled out without a search.
#[test]
fn small_boards_have_none_only_where_the_reference_finds_none() {
    let pieces: [&[(i64, i64)]; 3] =
        [&[(0, 1), (1, 2), (0, 3)], &[(0, 1), (1, 2), (0, 3), (1, 4), (0, 5)], &[(0, 1), (1, 1)]];
    for leaps in pieces {
        for (rows, columns) in (1..=12).flat_map(|a| (1..=12 / a).map(move |b| (a, b))) {
            let spec = magic(rows, columns, leaps);
            let count = Counter::new(&spec.query()).count(&Run::new()).unwrap();
            assert_eq!(count, spec.tours().len(), "{spec:?}");
        }
    }
}

#[test]
fn a_limited_list_carries_on_from_any_bookmark() {
    let job = Tours::all(&magic(4, 6, &[(1, 2), (0, 3)]).query()).limit(150);
    let (mut bytes, mut bookmark) = raw_bytes(job.clone(), &Run::new(), 1);
    assert!(!bookmark.is_complete());
    for turn in 1.. {
        let run = Run::new().threads(1 + turn % 3).split_depth(turn % 7);
        let (more, next) = raw_bytes(job.clone().resume(bookmark).unwrap(), &run, turn * turn);
        bytes.extend(more);
        bookmark = next;
        if bookmark.is_complete() {
            break;
        }
    }
    assert!(bytes.len() == 150 * 24 && bytes == raw_bytes(job, &Run::new(), usize::MAX).0);
}
