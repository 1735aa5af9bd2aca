//! Queries that are restated, or seen to have no tour, before any engine starts.

use ktour::{
    Board, Closure, Counter, Engine, Error, Partial, Query, Run, Shard, Solver, Symmetry, Tours,
};

use crate::reference::{Spec, keeps_order};
use crate::specimens::{Dice, numbered_specimens};

fn by_frontier(query: &Query) -> Result<u128, Error> {
    let count = Counter::new(query).engine(Engine::Frontier).count(&Run::new().threads(1))?;
    Ok(count.to_u128().unwrap())
}

#[test]
fn the_frontier_engine_counts_few_waypoints_as_the_reference_does() {
    let mut dice = Dice::new(2);
    let mut counted = [0; 4];
    for (spec, all) in numbered_specimens().filter(|(_, all)| !all.is_empty()) {
        let mut via = dice.pick(&all);
        for _ in 0..via.len().saturating_sub(dice.pick(&[1, 2, 2, 3])) {
            via.remove(dice.below(via.len()));
        }
        let query = Spec { any_start: false, ..spec.clone() }.query().with_via(&via).unwrap();
        let tours = all.iter().filter(|tour| keeps_order(tour, &via)).count();
        match by_frontier(&query) {
            Ok(count) => assert_eq!(count, tours as u128, "{spec:?} {via:?}"),
            Err(Error::Invalid(_)) => continue,
            Err(error) => panic!("{error}"),
        }
        counted[via.len()] += 1;
    }
    assert!(counted[1] > 30 && counted[2] > 30, "{counted:?}");
}

#[test]
fn a_run_of_clues_on_a_cycle_counts_as_an_opening() {
    let closed = Spec { closure: Closure::Closed, ..Spec::knight(3, 10) };
    for tour in closed.tours().iter().step_by(5) {
        for len in 1..4 {
            let clues = Vec::from_iter((11..).zip(tour[4..][..len].iter().copied()));
            let query = Spec { clues, ..closed.clone() }.query();
            let searched = Counter::new(&query).engine(Engine::Search).count(&Run::new()).unwrap();
            assert!(searched > 0 && searched == by_frontier(&query).unwrap(), "{query}");
        }
    }
}

#[test]
fn the_shards_of_a_simplified_count_add_up() {
    let query = Query::new("6x6".parse().unwrap()).with_via(&[0, 20]).unwrap();
    let shard = |index| Counter::new(&query).count_shard(Shard::new(index, 3)?, &Run::new());
    let count = Partial::merge(&[0, 1, 2].map(|index| shard(index).unwrap())).unwrap();
    assert_eq!((count.to_u128(), count.engine()), (Some(6_637_920 / 2), Engine::Frontier));
}

#[test]
fn a_symmetry_that_no_tour_can_have_needs_no_search() {
    let query = |size: &str, closure, symmetry| {
        Query::new(size.parse().unwrap()).with_closure(closure).with_symmetry(symmetry).unwrap()
    };
    for none in [
        query("8", Closure::Any, Symmetry::HalfTurn),
        query("16", Closure::Closed, Symmetry::QuarterTurn),
        query("16", Closure::Closed, Symmetry::LeftRight),
        query("21", Closure::Any, Symmetry::Diagonal),
    ] {
        let reason = none.obstacle().unwrap().unwrap();
        assert_eq!(Solver::new(&none).solve(&Run::new()), Err(Error::NoTour(reason)));
    }
    assert!(
        Solver::new(&query("14", Closure::Closed, Symmetry::QuarterTurn))
            .solve(&Run::new())
            .is_ok()
    );
}

/// Cliques of 30 vertices, each of which is joined to all of a few hubs. No engine could go through it.
fn cliques_round_hubs(cliques: u32, hubs: u32) -> Board {
    let vertices = hubs + 30 * cliques;
    let is_edge = |&(a, b): &(u32, u32)| a < hubs || (a - hubs) / 30 == (b - hubs) / 30;
    let pairs = (0..vertices).flat_map(|a| (a + 1..vertices).map(move |b| (a, b)));
    Board::from_edges((0..vertices).map(|vertex| vertex.to_string()), pairs.filter(is_edge))
        .unwrap()
}

#[test]
fn every_job_knows_what_a_first_look_can_prove() {
    let run = &Run::new();
    for (cliques, closure) in [(3, Closure::Closed), (4, Closure::Any)] {
        let query = &Query::new(cliques_round_hubs(cliques, 2)).with_closure(closure);
        assert_eq!(query.obstacle(), Ok(None));
        let Err(Error::NoTour(reason)) = Solver::new(query).solve(run) else { panic!("{query}") };
        let count = Counter::new(query).count(run).unwrap();
        assert_eq!((count.to_u128(), count.obstacle()), (Some(0), Some(&*reason)));
        assert_eq!(Tours::all(query).to_vec(run), Ok(Vec::new()));
        assert_eq!(Tours::sample(query, 1, 1).to_vec(run), Err(Error::NoTour(reason)));
    }
}

#[test]
fn a_few_clues_on_a_large_board_are_brought_into_place() {
    let plain = Query::new("24x24".parse().unwrap());
    let tour = Solver::new(&plain).seed(5).solve(&Run::new()).unwrap();
    let clues = [100, 290, 450].map(|step| (step, tour[step - 1]));
    let query = Query::new(plain.board().clone().with_clues(clues).unwrap());
    let solved = Solver::new(&query).solve(&Run::new()).unwrap();
    assert_eq!(ktour::Checker::new(&query).check(&solved).map(drop), Ok(()));
}
