//! The turn of deductions and trials, for puzzles.

use std::ops::ControlFlow;

use super::finds::{Finds, Status};
use crate::base::error::Result;
use crate::base::random::Random;
use crate::engines::deduce::{MAX_SQUARES, Trials};
use crate::model::problem::Problem;
use crate::run::Job;

/// Looks at so many sheets of a board of 64 squares, and at fewer of a larger one.
pub(super) fn search(
    job: &Job,
    problem: &Problem,
    budget: u64,
    finds: &mut Finds,
) -> Result<Status> {
    let (tours, is_whole) = solutions(job, problem, budget, finds.wanted, finds.random(budget, 0))?;
    let has_enough = tours.iter().any(|tour| finds.offer(problem, tour).is_break());
    Ok(if is_whole || has_enough { Status::Settled } else { Status::Open })
}

/// As [`search`], but it leaves a choice between solutions to the other methods, since the puzzles
/// of a seed are made from the solution that those give.
pub(super) fn settle_if_unique(
    job: &Job,
    problem: &Problem,
    budget: u64,
    finds: &mut Finds,
) -> Result<Status> {
    let (tours, is_whole) = solutions(job, problem, budget, 2, None)?;
    if let Some(only) = tours.first()
        && is_whole
    {
        let _ = finds.offer(problem, only);
    }
    Ok(if is_whole { Status::Settled } else { Status::Open })
}

/// Up to `most` of them, and whether those are known to be all.
pub(crate) fn solutions(
    job: &Job,
    problem: &Problem,
    budget: u64,
    most: usize,
    mut random: Option<Random>,
) -> Result<(Vec<Vec<u32>>, bool)> {
    let mut tours = Vec::new();
    if !problem.is_puzzle() || problem.len() > MAX_SQUARES {
        return Ok((tours, false));
    }
    let choose =
        &mut |options: &[_]| random.as_mut().map_or(0, |random| random.below(options.len()));
    let budget = budget / problem.len().div_ceil(64) as u64;
    let is_whole = Trials { job, budget, denied: None, choose }.run(problem, &mut |tour| {
        tours.push(tour.to_vec());
        if tours.len() < most { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    })?;
    Ok((tours, is_whole))
}
