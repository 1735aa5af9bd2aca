//! Each set of instructions, and each size of memory, against the plain kernel.

use super::*;
use crate::base::random::Random;
use crate::engines::search::{Sink, Split};
use crate::model::board::Board;
use crate::model::query::{Closure, Equivalence, Query};
use crate::run::Run;

struct Blind;

impl Lookahead for Blind {
    fn has_tour(&self, _: &[u32], _: &[u32], _: usize) -> Option<bool> {
        None
    }
}

impl Sink for Vec<u32> {
    fn tour(&mut self, vertices: &[u32]) -> Result<()> {
        self.extend(vertices);
        Ok(())
    }

    fn pause(&mut self) -> Result<()> {
        Ok(())
    }
}

fn plain_list(job: &Job, plan: &SearchPlan) -> Vec<u32> {
    let mut lister = plan.search().lister(None, job.memory.open());
    let mut tours = Vec::new();
    for root in plan.search().prefixes(job, TourRange::whole(), Split::Depth(0), None) {
        lister.list(&root.unwrap(), &mut tours).unwrap();
    }
    tours
}

/// Reads each graph in stretches of so many `rows`.
fn batched_list(batches: &BatchSearch, steps: usize, rows: u32) -> Vec<u32> {
    let spelling = Spelling::of_vertices(steps);
    let (mut tours, mut text) = (Vec::new(), Vec::new());
    let read = |graph: &TourGraph, _| {
        let mut reader = RowReader::new(graph);
        for first in (0..graph.tours).step_by(rows as usize) {
            reader.read(first..graph.tours.min(first + rows), &mut text);
            spelling.read_vertices(&text, &mut tours);
        }
        Ok(ControlFlow::Continue(u64::MAX))
    };
    batches.list(&TourRange::whole(), &Blind, &spelling, read).unwrap();
    tours
}

/// The tours, and the number of batches.
fn batched_count(batches: &BatchSearch, is_saved: bool) -> (u128, usize) {
    let mut found = Vec::new();
    batches.count(&TourRange::whole(), is_saved, |tours, _| found.push(tours)).unwrap();
    (found.iter().sum(), found.len())
}

/// The boards take from one word to eight, and the rules are taken from one of the board's own tours.
fn random_query(random: &mut Random, job: &Job) -> Query {
    let mut below = |len: usize| (random.fraction() * len as f64) as usize;
    let kinds = [
        (5, 5, "knight"),
        (3, 10, "knight"),
        (4, 6, "knight"),
        (3, 4, "king"),
        (4, 5, "wazir"),
        (3, 4, "1,2+0,1"),
        (2, 35, "wazir"),
        (70, 2, "wazir"),
        (2, 131, "wazir"),
    ];
    let (rows, columns, piece) = kinds[below(kinds.len())];
    let board = Board::new(rows, columns).unwrap();
    let steps = board.square_count();
    let mut query = Query::new(board).with_piece(piece.parse().unwrap());
    if steps > 64 {
        query = query.with_start(below(steps) as u32).unwrap();
    }
    let plan = SearchPlan::new(&Problem::new(&query).unwrap(), Purpose::List).unwrap();
    let tours = plain_list(job, &plan);
    let tour = &tours[below(tours.len() / steps) * steps..][..steps];
    let step = 1 + below(steps - 3);
    let narrowed = match below(7) {
        0 => Ok(query.clone().with_closure(Closure::Closed)),
        1 => query.clone().with_end(tour[steps - 1]),
        2 => query.clone().with_via(&[tour[step - 1], tour[step + 1], tour[steps - 1]]),
        3 => query.clone().with_required(tour[step], tour[step + 1]),
        4 => query.clone().with_closure(Closure::Closed).with_required(tour[0], tour[1]),
        5 => query.clone().with_equivalence(Equivalence::Undirected),
        _ => Ok(query.clone().with_closure(Closure::Open)),
    };
    narrowed.unwrap_or(query)
}

#[test]
fn all_instructions_give_the_list_and_the_count_of_the_plain_kernel() {
    let run = Run::new().threads(2);
    let job = &Job::new(&run).unwrap();
    let mut random = Random::new(35, 0);
    let mut with_tours = 0;
    for turn in 0..120 {
        let query = random_query(&mut random, job);
        let problem = &Problem::new(&query).unwrap();
        let [listing, counting] = [Purpose::List, Purpose::Count]
            .map(|purpose| SearchPlan::new(problem, purpose).unwrap());
        let expected = plain_list(job, &listing);
        let directions = 1 + u128::from(query.equivalence == Equivalence::Undirected);
        with_tours += usize::from(!expected.is_empty());
        for instructions in Instructions::all() {
            let batches = |plan| BatchSearch {
                instructions,
                ..BatchSearch::new(job, plan, problem).unwrap()
            };
            let listed = batched_list(&batches(&listing), problem.len(), 1 + turn * turn);
            assert!(listed == expected, "{query} with {instructions:?}");
            assert_eq!(
                batched_count(&batches(&counting), turn % 2 == 0).0,
                directions * (expected.len() / problem.len()) as u128,
                "{query} with {instructions:?}"
            );
        }
    }
    assert!(with_tours > 80, "{with_tours}");
}

#[test]
fn a_batch_that_does_not_fit_is_cut_up() {
    let run = Run::new().threads(3);
    let job = &Job::new(&run).unwrap();
    let problem = &Problem::new(&Query::new("5x6".parse().unwrap())).unwrap();
    let [listing, counting] =
        [Purpose::List, Purpose::Count].map(|purpose| SearchPlan::new(problem, purpose).unwrap());
    let within =
        |bytes, plan| BatchSearch { bytes, ..BatchSearch::new(job, plan, problem).unwrap() };
    assert_eq!(batched_count(&within(MOST_BYTES, &counting), false), (37_568, 1));
    let (tours, batches) = batched_count(&within(32 << 10, &counting), false);
    assert!(tours == 37_568 && batches > 1, "{tours} in {batches}");
    assert!(batched_list(&within(256 << 10, &listing), 30, 1000) == plain_list(job, &listing));
}
