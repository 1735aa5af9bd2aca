//! All the solutions of a puzzle that has few, for a count or a list.

use super::finds::{Finds, Status};
use super::{
    BRIEF_SEARCH, BRIEF_TRIALS, LONG_TRIALS, Method, Order, backtrack, puzzle, trials,
    until_settled,
};
use crate::error::Result;
use crate::problem::Problem;
use crate::query::Query;
use crate::run::Job;
use crate::search::MAX_SQUARES;

const FEW: usize = 200;
/// A board with fewer clues than one to so many squares is left to the engines.
const SQUARES_PER_CLUE: usize = 16;

/// The vertices of the tours in list order, or `None` unless the problem is a puzzle with few of them.
pub(crate) fn few_tours(
    job: &Job,
    query: &Query,
    problem: &Problem,
) -> Result<Option<Vec<Vec<u32>>>> {
    let clues = problem.pins.len() + problem.via.len();
    if !problem.is_puzzle()
        || clues * SQUARES_PER_CLUE < problem.len()
        || problem.obstacle().is_some()
    {
        return Ok(None);
    }
    let methods: [&Method; _] = [
        &|finds| trials::search(job, problem, 4 * BRIEF_TRIALS, finds),
        &|finds| match problem.len() {
            ..=MAX_SQUARES => {
                backtrack::search(job, problem, Order::Lexicographic, BRIEF_SEARCH, finds)
            }
            _ => Ok(Status::Open),
        },
        &|finds| match problem.via[..] {
            // These may take long, and an estimate must be quick.
            _ if job.is_rehearsal => Ok(Status::Open),
            [] => puzzle::search(job, problem, finds),
            _ => trials::search(job, problem, LONG_TRIALS, finds),
        },
    ];
    let mut finds = Finds::new(query, FEW + 1, None);
    let status = match until_settled(&methods, &mut finds) {
        // The engines do in less memory than the SAT solver.
        Err(crate::Error::OutOfReach(_)) => Status::Open,
        status => status?,
    };
    let are_few = status == Status::Settled && !finds.has_enough();
    let mut tours = finds.into_tours();
    let vertices = query.board.vertices();
    tours.iter_mut().flatten().for_each(|square| *square = vertices[*square as usize]);
    tours.sort_unstable();
    Ok(are_few.then_some(tours))
}
