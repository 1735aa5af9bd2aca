//! All the solutions of a puzzle that has few, for a count or a list.

use super::finds::{Finds, Status};
use super::turns::{BRIEF_SEARCH, BRIEF_TRIALS, LONG_TRIALS, Turn, take_all};
use crate::base::error::{Error, Result};
use crate::model::problem::Problem;
use crate::model::query::Query;
use crate::run::Job;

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
    let mut turns =
        vec![Turn::Trials { sheets: 4 * BRIEF_TRIALS }, Turn::Backtrack { nodes: BRIEF_SEARCH }];
    // The last turn may take long. An estimate must be quick, and the search for magic tours may be.
    if !job.is_rehearsal && !query.magic {
        turns.push(if problem.via.is_empty() {
            Turn::SatOfSteps
        } else {
            Turn::Trials { sheets: LONG_TRIALS }
        });
    }
    let mut finds = Finds::new(query, FEW + 1, None);
    let status = match take_all(job, problem, &turns, &mut finds) {
        // The engines do in less memory than the SAT solver.
        Err(Error::OutOfReach(_)) => Status::Open,
        status => status?,
    };
    let are_few = status == Status::Settled && !finds.has_enough();
    let mut tours = finds.into_tours();
    if query.magic {
        tours.retain(|tour| query.board.line_sums(tour).iter().all(|line| line.is_magic()));
    }
    let vertices = query.board.vertices();
    tours.iter_mut().flatten().for_each(|square| *square = vertices[*square as usize]);
    tours.sort_unstable();
    Ok(are_few.then_some(tours))
}
