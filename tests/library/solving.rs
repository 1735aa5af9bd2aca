use ktour::{Board, Checker, Closure, Counter, Engine, Error, Order, Query, Run, Solver, Tours};

use crate::reference::Spec;
use crate::specimens::{Dice, SPECIMENS};

/// Whether there is a tour. One that is found is checked, and giving up is a failure.
fn has_tour(query: &Query) -> bool {
    match Solver::new(query).solve(&Run::new().threads(1)) {
        Ok(tour) => Checker::new(query)
            .check(&tour)
            .map(|()| true)
            .unwrap_or_else(|fault| panic!("{query}: {fault}")),
        Err(Error::NoTour(_)) => false,
        Err(error) => panic!("{query}: {error}"),
    }
}

#[test]
fn solutions_agree_with_the_reference() {
    for (spec, tours) in &*SPECIMENS {
        let (query, run) = (spec.query(), Run::new().threads(1));
        let first = Solver::new(&query).order(Order::Lexicographic).solve(&run);
        assert_eq!(first.ok().as_ref(), tours.first(), "{spec:?}");
        let solvers = [Solver::new(&query), Solver::new(&query).order(Order::Wirth)];
        for solver in solvers.into_iter().take(if spec.symmetry.is_some() { 1 } else { 2 }) {
            match solver.solve_twice(&run) {
                Ok((first, second)) => {
                    assert!(
                        tours.contains(&first) && second.is_some() == (tours.len() > 1),
                        "{spec:?}"
                    );
                    assert!(
                        second.is_none_or(|second| second != first && tours.contains(&second)),
                        "{spec:?}"
                    );
                    assert!(
                        spec.is_pinned()
                            || (first[0] == spec.squares()[0])
                                == (tours[0][0] == spec.squares()[0])
                    );
                }
                Err(error) => {
                    assert!(matches!(error, Error::NoTour(_)) && tours.is_empty(), "{spec:?}")
                }
            }
        }
    }
}

/// Colours decide every start, but for the few boards that are counted instead.
fn check_every_start(rows: usize, columns: usize) {
    let (short, long) = (rows.min(columns), rows.max(columns));
    let can_close = (rows * columns).is_multiple_of(2)
        && ![1, 2, 4].contains(&short)
        && !(short == 3 && long < 10);
    for start in 0..rows * columns {
        let (row, column) = (start / columns, start % columns);
        let query = Spec { start: Some(start as u32), ..Spec::knight(rows, columns) }.query();
        let expected = match short {
            _ if short < 3 || rows * columns <= 24 => {
                Counter::new(&query).count(&Run::new()).unwrap().to_u128() != Some(0)
            }
            4 => {
                if rows == 4 {
                    row % 3 == 0
                } else {
                    column % 3 == 0
                }
            }
            _ => (rows * columns).is_multiple_of(2) || (row + column) % 2 == 0,
        };
        assert_eq!(has_tour(&query), expected, "{query}");
        assert_eq!(has_tour(&query.with_closure(Closure::Closed)), can_close);
    }
}

fn check_random_ends(cases: usize) {
    let mut dice = Dice::new(6);
    for _ in 0..cases {
        let (rows, columns) = (6 + dice.below(15), 6 + dice.below(15));
        let (start, end) = (dice.below(rows * columns), dice.below(rows * columns));
        let colour = |square: usize| (square / columns + square % columns) % 2;
        let expected = if (rows * columns).is_multiple_of(2) {
            colour(start) != colour(end)
        } else {
            start != end && colour(start) + colour(end) == 0
        };
        let query = Spec {
            start: Some(start as u32),
            end: Some(end as u32),
            ..Spec::knight(rows, columns)
        }
        .query();
        assert_eq!(has_tour(&query), expected, "{query}");
    }
}

#[test]
fn small_boards_are_settled_from_every_start() {
    (1..=8).for_each(|rows| (1..=11).for_each(|columns| check_every_start(rows, columns)));
    check_random_ends(1000);
}

#[test]
#[ignore = "slow"]
fn boards_up_to_20x20_are_settled_from_every_start() {
    (1..=20).for_each(|rows| (1..=20).for_each(|columns| check_every_start(rows, columns)));
    check_random_ends(200_000);
}

#[test]
fn end_pairs_that_colours_allow_are_settled_as_a_count_settles_them() {
    let mut without_tour = 0;
    for (rows, columns) in [(5, 8), (3, 14), (4, 9)] {
        for (start, end) in
            (0..rows * columns).step_by(3).flat_map(|start| (0..start).map(move |end| (start, end)))
        {
            let query = Spec {
                start: Some(start as u32),
                end: Some(end as u32),
                ..Spec::knight(rows, columns)
            }
            .query();
            let count = Counter::new(&query)
                .engine(Engine::Frontier)
                .count(&Run::new().threads(1))
                .unwrap();
            without_tour += usize::from(count.to_u128() == Some(0) && count.obstacle().is_none());
            assert_eq!(has_tour(&query), count.to_u128() != Some(0), "{query}");
        }
    }
    assert!(without_tour > 0);
}

#[test]
fn large_and_long_boards_are_solved() {
    for (rows, columns, closure) in [
        (300, 300, Closure::Closed),
        (301, 201, Closure::Open),
        (3, 1000, Closure::Closed),
        (4, 300, Closure::Any),
        (2000, 5, Closure::Closed),
    ] {
        assert!(has_tour(&Spec { closure, ..Spec::knight(rows, columns) }.query()));
    }
    assert!(has_tour(
        &Spec {
            required: vec![(410, 452), (90, 171)],
            forbidden: vec![(1, 43)],
            ..Spec::knight(40, 40)
        }
        .query()
    ));
    for (side, symmetry) in [(16, ktour::Symmetry::HalfTurn), (14, ktour::Symmetry::QuarterTurn)] {
        assert!(has_tour(
            &Spec {
                closure: Closure::Closed,
                symmetry: Some(symmetry),
                ..Spec::knight(side, side)
            }
            .query()
        ));
    }
    assert!(has_tour(
        &Spec { holes: vec![500, 501], clues: vec![(77, 5)], ..Spec::knight(40, 40) }.query()
    ));
    assert!(has_tour(
        &Spec { leaps: vec![(0, 1), (1, 1)], end: Some(900), ..Spec::knight(99, 99) }.query()
    ));
}

#[test]
fn puzzles_are_solved_and_called_unique_exactly_when_they_are() {
    let (mut dice, mut unique) = (Dice::new(7), [0, 0]);
    for (side, piece, closure) in [
        (7, "king", Closure::Any),
        (9, "wazir", Closure::Open),
        (6, "knight", Closure::Closed),
        (7, "knight", Closure::Any),
    ] {
        let query = |board: Board| {
            Query::new(board).with_piece(piece.parse().unwrap()).with_closure(closure)
        };
        let board = Board::new(side, side).unwrap();
        for tour in Tours::sample(&query(board.clone()), 10, 1).to_vec(&Run::new()).unwrap() {
            let clues = (1..).zip(tour).filter(|_| dice.below(7) < 2);
            let query = query(board.clone().with_clues(clues).unwrap());
            let (first, second) = Solver::new(&query).solve_twice(&Run::new()).unwrap();
            assert!(
                [&first]
                    .into_iter()
                    .chain(&second)
                    .all(|tour| Checker::new(&query).check(tour).is_ok())
            );
            let listed = Tours::all(&query).limit(2).to_vec(&Run::new()).unwrap();
            assert_eq!(listed.len(), 1 + second.iter().len());
            unique[second.iter().len()] += 1;
        }
    }
    assert!(unique[0] > 0 && unique[1] > 0);
}
