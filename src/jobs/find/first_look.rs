//! What a short budget of work can tell, before an engine is planned. Counts, lists and samples all begin
//! here, with the turns that `solve` begins with, so each knows what any other can prove at once.

use std::borrow::Cow;

use super::finds::{Finds, Status};
use super::turns::{self, BRIEF_CUTTING, BRIEF_SEARCH, BRIEF_TRIALS, LONG_TRIALS, Turn, take_all};
use crate::base::error::{Error, Result};
use crate::model::problem::Problem;
use crate::model::query::{Equivalence, Query};
use crate::run::{Job, Shard};

/// On a larger board, only the search for a cut keeps to a short budget.
const MOST_SQUARES: usize = 4096;
const FEW: usize = 200;

/// Why there is no tour, if that is soon proved.
pub(crate) fn disproof(
    job: &Job,
    query: &Query,
    problem: &Problem,
    shard: Shard,
) -> Result<Option<String>> {
    if let Some(reason) = problem.obstacle() {
        return Ok(Some(reason));
    }
    let mut problem = Cow::Borrowed(problem);
    if problem.equivalence != Equivalence::Directed || problem.wanted_symmetries.is_some() {
        let plain = problem.to_mut();
        (plain.equivalence, plain.wanted_symmetries) = (Equivalence::Directed, None);
    }
    let mut finds = Finds::new(&query.directed(), 1, None);
    let mut turns = match problem.len() {
        ..=MOST_SQUARES => turns::brief_round(&problem, &finds),
        _ => vec![Turn::Cut { moves: BRIEF_CUTTING }],
    };
    // Memory differs between machines, so it must not sway what becomes of a shard.
    turns.retain(|turn| shard == Shard::WHOLE || !turn.needs_memory());
    let status = match take_all(job, &problem, &turns, &mut finds) {
        // The engines can do in less memory.
        Err(Error::OutOfReach(_)) => Status::Open,
        status => status?,
    };
    Ok((status == Status::Settled && !finds.has_enough()).then(|| finds.reason()))
}

/// The vertices of the tours in list order, or `None` unless the problem is a puzzle with few of them.
/// It is `None` too where there is too little memory to tell.
pub(crate) fn few_tours(
    job: &Job,
    query: &Query,
    problem: &Problem,
) -> Result<Option<Vec<Vec<u32>>>> {
    match few_tours_or_shortage(job, query, problem) {
        Err(Error::OutOfReach(_)) => Ok(None),
        tours => tours,
    }
}

/// As [`few_tours`], for a job whose result depends on the answer.
pub(crate) fn few_tours_or_shortage(
    job: &Job,
    query: &Query,
    problem: &Problem,
) -> Result<Option<Vec<Vec<u32>>>> {
    if !problem.is_dense_puzzle() || problem.obstacle().is_some() {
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
    let are_few =
        take_all(job, problem, &turns, &mut finds)? == Status::Settled && !finds.has_enough();
    let mut tours = finds.into_tours();
    if query.magic {
        tours.retain(|tour| query.board.line_sums(tour).iter().all(|line| line.is_magic()));
    }
    let vertices = query.board.vertices();
    tours.iter_mut().flatten().for_each(|square| *square = vertices[*square as usize]);
    tours.sort_unstable();
    Ok(are_few.then_some(tours))
}
