//! Other methods settle a small graph before these get their turn, so they are called here alone.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

use super::turns::{BRIEF_CUTTING, FAIR_SAT};
use super::{Finds, Status, cut, cycles};
use crate::model::problem::Problem;
use crate::run::Job;
use crate::{Board, Checker, Closure, Counter, Engine, Query, Run};

fn random_query(random: &mut ChaCha8Rng) -> Query {
    let mut below = |bound: u32| random.next_u32() % bound;
    let size = 3 + below(10);
    let degree = 3 + below(3);
    let pairs = (0..size).flat_map(|a| (0..a).map(move |b| (a, b)));
    let edges = Vec::from_iter(pairs.filter(|_| below(size) < degree));
    let names = (0..size).map(|vertex| vertex.to_string());
    let mut query = Query::new(Board::from_edges(names, edges.clone()).unwrap())
        .with_closure([Closure::Any, Closure::Open, Closure::Closed][below(3) as usize]);
    if below(3) == 0 {
        query = query.with_start(below(size)).unwrap();
    }
    if below(3) == 0 {
        query = query.with_end(below(size)).unwrap();
    }
    match edges.get(below(8 * size) as usize) {
        Some(&(a, b)) => query.with_required(a, b).unwrap(),
        None => query,
    }
}

#[test]
fn sat_and_cuts_agree_with_a_count() {
    let mut random = ChaCha8Rng::seed_from_u64(21);
    let run = Run::new().threads(1);
    let job = Job::new(&run).unwrap();
    let mut solved = 0;
    let mut cut_apart = 0;
    for query in (0..1500).map(|_| random_query(&mut random)) {
        let problem = Problem::new(&query).unwrap();
        if problem.obstacle().is_some() {
            continue;
        }
        let tours = Counter::new(&query).engine(Engine::Search).count(&run).unwrap();
        let mut finds = Finds::new(&query, 3, None);
        if cut::search(&job, &problem, BRIEF_CUTTING, &mut finds).unwrap() == Status::Settled {
            assert_eq!(tours, 0, "{query:?}");
            cut_apart += 1;
        }
        assert!(cycles::search(&job, &problem, FAIR_SAT, &mut finds).unwrap() == Status::Settled);
        let found = finds.into_tours();
        assert_eq!(Some(found.len() as u128), tours.to_u128().min(Some(3)), "{query:?}");
        assert!(found.iter().all(|tour| Checker::new(&query).check(tour).is_ok()), "{query:?}");
        solved += usize::from(!found.is_empty());
    }
    assert!(solved > 300 && cut_apart > 10, "{solved} and {cut_apart}");
}
