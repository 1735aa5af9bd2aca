//! Tours that meet squares in an order, and the other ways to find one tour.

use std::collections::HashSet;

use ktour::{
    Board, By, Checker, Closure, Counter, Engine, Equivalence, Error, Order, Query, Run, Solver,
    Tours,
};

use crate::reference::{Spec, keeps_order};
use crate::specimens::{Dice, SPECIMENS, numbered_specimens};

#[test]
fn every_job_keeps_the_order_as_the_reference_does() {
    let (mut dice, run) = (Dice::new(1), &Run::new().threads(2));
    let mut narrowed = 0;
    for (spec, all) in numbered_specimens().step_by(2) {
        let mut via =
            if all.is_empty() || dice.below(4) == 0 { spec.squares() } else { dice.pick(&all) };
        for _ in 0..via.len().saturating_sub(dice.pick(&[1, 2, 3, 3, 4, 6])) {
            via.remove(dice.below(via.len()));
        }
        let tours = Vec::from_iter(all.iter().filter(|tour| keeps_order(tour, &via)).cloned());
        narrowed += usize::from((1..all.len()).contains(&tours.len()));
        let query = &Spec { any_start: false, ..spec.clone() }.query().with_via(&via).unwrap();
        let counter = || Counter::new(query);
        for counter in [counter(), counter().engine(Engine::Search), counter().by(By::Ends)] {
            assert_eq!(counter.count(run).unwrap(), tours.len(), "{spec:?} {via:?}");
        }
        // A depth to split at leaves a list to the search.
        for run in [run, &run.clone().split_depth(2)] {
            assert_eq!(Tours::all(query).to_vec(run).unwrap(), tours, "{spec:?} {via:?}");
        }
        let mut checker = Checker::new(query);
        assert!(all.iter().all(|tour| checker.check(tour).is_ok() == keeps_order(tour, &via)));
        let solver = Solver::new(query);
        for solver in
            [solver, solver.seed(7), solver.order(Order::Warnsdorff), solver.order(Order::Wirth)]
        {
            match solver.solve_twice(run) {
                Ok((first, second)) => {
                    assert_eq!(second.is_some(), tours.len() > 1, "{spec:?} {via:?}");
                    assert!(second.iter().chain([&first]).all(|tour| tours.contains(tour)));
                }
                Err(error) => assert!(
                    matches!(error, Error::NoTour(_)) && tours.is_empty(),
                    "{spec:?} {via:?}"
                ),
            }
        }
        if !tours.is_empty() {
            assert!(
                Tours::sample(query, 5, 1)
                    .to_vec(run)
                    .unwrap()
                    .iter()
                    .all(|tour| tours.contains(tour))
            );
        }
    }
    assert!(narrowed > 40, "{narrowed}");
}

#[test]
fn the_orders_of_three_squares_share_out_all_the_tours() {
    // The diagonal leaves these squares in place, so the count uses it.
    let query = Query::new("6x6".parse().unwrap());
    let orders = [[0, 7, 14], [0, 14, 7], [7, 0, 14]];
    let count = |via: &[u32; 3]| {
        let query = query.clone().with_via(via).unwrap();
        Counter::new(&query).count(&Run::new()).unwrap().to_u128().unwrap()
    };
    assert_eq!(2 * orders.iter().map(count).sum::<u128>(), 6_637_920);
}

#[test]
fn the_numbers_of_a_board_become_an_order_between_two_ends() {
    let board = Board::new(3, 3).unwrap().with_clues([(1, 0), (2, 6), (5, 8)]).unwrap();
    let query = Query::new(board).with_piece("wazir".parse().unwrap()).with_waypoints().unwrap();
    let tours = Tours::all(&query).to_vec(&Run::new()).unwrap();
    assert_eq!(tours, [[0, 1, 2, 5, 4, 3, 6, 7, 8], [0, 3, 6, 7, 4, 1, 2, 5, 8]]);
    assert!(
        query.clone().with_via(&[1, 2]).is_err()
            && query.with_equivalence(Equivalence::Undirected).is_err()
    );
}

/// The first tour that the textbook rule meets, with no pruning.
fn by_warnsdorff(spec: &Spec, tours: &[Vec<u32>], path: &[u32]) -> Option<Vec<u32>> {
    let onward = |from: u32| {
        spec.squares().into_iter().filter(move |&to| spec.is_move(from, to) && !path.contains(&to))
    };
    let mut moves = path.last().map_or(spec.squares(), |&here| onward(here).collect());
    if !path.is_empty() {
        moves.sort_by_key(|&next| onward(next).count());
    }
    let mut longer = moves.into_iter().map(|next| [path, &[next]].concat());
    match longer.find(|longer| tours.iter().any(|tour| tour.starts_with(longer))) {
        Some(longer) => by_warnsdorff(spec, tours, &longer),
        None => (!path.is_empty()).then(|| path.to_vec()),
    }
}

#[test]
fn warnsdorffs_order_gives_the_textbook_tour() {
    for (spec, tours) in numbered_specimens() {
        let found =
            Solver::new(&spec.query()).order(Order::Warnsdorff).solve(&Run::new().threads(1));
        assert_eq!(found.ok(), by_warnsdorff(&spec, &tours, &[]), "{spec:?}");
    }
}

#[test]
fn each_seed_gives_a_tour_and_on_a_roomy_board_another() {
    let run = &Run::new().threads(1);
    for (seed, (spec, tours)) in (0..).zip(SPECIMENS.iter()) {
        let found = Solver::new(&spec.query()).seed(seed).solve(run).ok();
        assert!(found.map_or(tours.is_empty(), |tour| tours.contains(&tour)), "{spec:?}");
    }
    let plain = |size: &str| Query::new(size.parse().unwrap());
    for query in [
        plain("8"),
        plain("8").with_closure(Closure::Closed),
        plain("9").with_opening(&[0, 11, 4]).unwrap().with_end(80).unwrap(),
        plain("8").with_via(&[0, 63, 7, 56]).unwrap(),
        plain("150").with_closure(Closure::Closed),
    ] {
        let solve = |seed| Solver::new(&query).seed(seed).solve(run).unwrap();
        let tours = HashSet::<_>::from_iter((0..8).map(solve));
        assert!(tours.len() == 8 && tours.contains(&solve(0)), "{query}");
        assert!(tours.iter().all(|tour| Checker::new(&query).check(tour).is_ok()));
    }
}

#[test]
fn a_few_waypoints_far_apart_are_put_in_order_on_a_large_board() {
    let via = [0, 2499, 49, 2450, 1275, 60];
    let board = || Query::new("50".parse().unwrap());
    for query in [
        board(),
        board().with_closure(Closure::Open),
        board().with_closure(Closure::Closed).with_required(500, 552).unwrap(),
        board().with_opening(&[1, 102]).unwrap().with_end(2).unwrap(),
    ] {
        let query = query.with_via(&via).unwrap();
        let tour = Solver::new(&query).solve(&Run::new()).unwrap();
        assert!(keeps_order(&tour, &via) && Checker::new(&query).check(&tour).is_ok(), "{query}");
    }
}
