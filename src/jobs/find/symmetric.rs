//! Finds symmetric tours, by search or on the folded board.

use super::Order;
use super::descend::{FEW_SIGNATURES, MANY_SIGNATURES, descend};
use super::finds::{Finds, Status};
use crate::base::error::{Error, Result, invalid};
use crate::base::random::Random;
use crate::engines::frontier::Model;
use crate::engines::search::{SymmetricTours, SymmetricWalk};
use crate::model::problem::{Fold, Problem};
use crate::model::query::Closure;
use crate::run::Job;

/// Budgets of search, in its pauses.
const BRIEF: u64 = 4;
const LONG: u64 = 1 << 14;
const RESTARTS: u64 = 400;
/// On a larger board, search seldom gets through.
const MOST_SEARCHED_FIRST: usize = 120 * 120;

pub(crate) fn search(
    job: &Job,
    problem: &Problem,
    order: Option<Order>,
    is_persistent: bool,
    finds: &mut Finds,
) -> Result<Status> {
    let tours = SymmetricTours::of(problem).expect("the problem asks for a symmetry");
    match order {
        Some(Order::Lexicographic) => {
            return super::backtrack::search(job, problem, Order::Lexicographic, u64::MAX, finds);
        }
        Some(order) => invalid!(
            "`order={order}` does not go with `symmetry`: use lexicographic, or leave the order out"
        ),
        None => {}
    }
    // A symmetry whose fold has no room for the ends of a tour needs no search.
    let mut groups = Vec::new();
    let mut folds_of_groups = Vec::new();
    for group in &tours.groups {
        job.check()?;
        let folds = Fold::all(problem, group);
        if folds.as_ref().is_none_or(|folds| !folds.is_empty()) {
            groups.push(group);
            folds_of_groups.push(folds);
        }
    }
    let folds = Option::<Vec<_>>::from_iter(folds_of_groups);
    let walk = |round: Option<u64>, mut pauses: u64, finds: &mut Finds| {
        job.begin("searching");
        let starts =
            tours.starts().filter(|&start| problem.start().is_none_or(|pinned| pinned == start));
        // Each restart begins with another symmetry, in case the first has no tours.
        let groups = groups.iter().cycle().skip(round.unwrap_or(0) as usize).take(groups.len());
        for (start, group) in
            starts.flat_map(|start| groups.clone().map(move |group| (start, group)))
        {
            let mut walk = SymmetricWalk::new(
                problem,
                group,
                &[start],
                round.map(|round| finds.random(round, 1).unwrap_or_else(|| Random::new(round, 0))),
            );
            let mut pause = || {
                pauses = pauses.checked_sub(1).ok_or(Error::OutOfReach(String::new()))?;
                job.check()
            };
            loop {
                match walk.next_tour(&mut pause) {
                    Ok(true) if finds.offer(problem, &walk.path).is_break() => {
                        return Ok(Status::Settled);
                    }
                    Ok(true) => {}
                    Ok(false) => break,
                    Err(Error::OutOfReach(_)) => return Ok(Status::Open),
                    Err(stop) => return Err(stop),
                }
            }
            job.check()?;
        }
        Ok(Status::Settled)
    };
    let on_folds = |method: &dyn Fn(&Fold, &mut Finds) -> Result<Status>,
                    finds: &mut Finds|
     -> Result<Status> {
        let Some(folds) = &folds else { return Ok(Status::Open) };
        let mut are_settled = true;
        for fold in folds.iter().flatten() {
            job.check()?;
            are_settled &= method(fold, finds)? == Status::Settled;
            if finds.has_enough() {
                return Ok(Status::Settled);
            }
        }
        Ok(if are_settled { Status::Settled } else { Status::Open })
    };
    let descend = |most_signatures, finds: &mut Finds| {
        let is_cycle = problem.closure == Closure::Closed;
        on_folds(
            &|fold, finds| {
                descend(
                    job,
                    problem,
                    Model::folded(problem, fold.clone()),
                    is_cycle,
                    most_signatures,
                    finds,
                )
            },
            finds,
        )
    };
    let patch = |finds: &mut Finds| {
        on_folds(&|fold, finds| super::patch::search_fold(job, problem, fold, finds), finds)
    };
    let restarts = |rounds: std::ops::Range<u64>, finds: &mut Finds| {
        let pauses = BRIEF + problem.len() as u64 / 4096;
        rounds
            .map(|round| walk(Some(round), pauses, finds))
            .find(|status| *status != Ok(Status::Open))
            .unwrap_or(Ok(Status::Open))
    };
    if problem.len() > MOST_SEARCHED_FIRST && patch(finds)? == Status::Settled {
        return Ok(Status::Settled);
    }
    let is_settled = restarts(0..8, finds)? == Status::Settled
        || descend(FEW_SIGNATURES, finds)? == Status::Settled
        || restarts(8..RESTARTS, finds)? == Status::Settled
        || descend(MANY_SIGNATURES, finds)? == Status::Settled
        || patch(finds)? == Status::Settled;
    if is_settled {
        return Ok(Status::Settled);
    }
    walk(None, if is_persistent { u64::MAX } else { LONG }, finds)
}
