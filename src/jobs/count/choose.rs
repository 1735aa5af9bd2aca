//! Chooses the engine for a count.

use super::sweeps::Sweeps;
use super::terms::{self, Counted};
use super::{Engine, cases};
use crate::base::error::{Error, Result, invalid};
use crate::engines::frontier::{Failure, FrontierPlan, OrderTuning};
use crate::engines::search::{Purpose, SearchPlan};
use crate::model::board::Board;
use crate::model::problem::Problem;
use crate::model::query::{Equivalence, Query};
use crate::run::{Job, REACH_IN_SECONDS};

const NO_SCATTERED_CLUES: &str = "the frontier engine takes no clues but an opening and an ending";

pub(super) fn check(problem: &Problem, engine: Option<Engine>) -> Result<()> {
    if engine == Some(Engine::Frontier) && problem.is_puzzle() {
        invalid!("{NO_SCATTERED_CLUES}, and no waypoints: use `engine=search`");
    }
    Ok(())
}

pub(super) fn search_plan(problem: &Problem) -> Result<SearchPlan> {
    match problem.equivalence {
        // Distinct tours must be seen one by one, to tell which come first in their class.
        Equivalence::Distinct => SearchPlan::new(problem, Purpose::List),
        _ if problem.wanted_symmetries.is_some() => {
            let mut directed = problem.clone();
            directed.equivalence = Equivalence::Directed;
            SearchPlan::new(&directed, Purpose::List)
        }
        _ => SearchPlan::new(problem, Purpose::Count),
    }
}

pub(super) enum ChosenEngine {
    Search,
    /// With the plan for the first term, if that needs one.
    Frontier(Option<Box<FrontierPlan>>),
    FrontierByCases,
}

/// The faster engine. The choice depends on the problem alone.
pub(super) fn faster(job: &Job, problem: &Problem, sweeps: Sweeps) -> Result<ChosenEngine> {
    let search_seconds = search_seconds(problem);

    if problem.is_puzzle() {
        return if search_seconds.is_finite() {
            Ok(ChosenEngine::Search)
        } else {
            Err(beyond_both(NO_SCATTERED_CLUES))
        };
    }
    // The first term is the largest.
    let Some(Counted::Model(model)) =
        terms::of(problem).into_iter().next().map(|term| term.counted)
    else {
        return Ok(ChosenEngine::Frontier(None));
    };
    let seconds_of = |plan: &FrontierPlan| plan.guess(&OrderTuning::COUNTING).seconds;
    let by_cases = cases::seconds(job, &model)?;
    let rival_seconds = search_seconds.min(by_cases);
    let has_rival = rival_seconds < REACH_IN_SECONDS;
    match sweeps.plan(job, problem, model, rival_seconds) {
        Ok(Some(plan)) if !has_rival || seconds_of(&plan) < rival_seconds => {
            Ok(ChosenEngine::Frontier(Some(Box::new(plan))))
        }
        Err(failure) if !(has_rival && matches!(failure, Failure::TooWide { .. })) => {
            Err(failure.into())
        }
        _ if by_cases < search_seconds => Ok(ChosenEngine::FrontierByCases),
        _ => Ok(ChosenEngine::Search),
    }
}

pub(super) fn search_seconds(problem: &Problem) -> f64 {
    search_plan(problem).map_or(f64::INFINITY, |plan| plan.seconds())
}

fn beyond_both(objection: &str) -> Error {
    Error::OutOfReach(format!(
        "{objection}, and search takes at most {} squares",
        crate::run::MAX_SQUARES
    ))
}

/// Refuses a large, plain board without building its graph, unless the count may plainly be 0.
pub(super) fn check_is_not_vast(query: &Query, engine: Option<Engine>) -> Result<()> {
    /// Far too wide for either engine, and yet quick to look at.
    const SIDE: usize = 64;
    let rows = query.board.rows();
    let columns = query.board.columns();
    let longest_leap =
        query.piece.moves().iter().map(|leap| leap.0.unsigned_abs()).max().unwrap_or(0);
    if rows.min(columns) <= SIDE + 1
        || engine == Some(Engine::Search)
        || !query.board.is_flat()
        || query.board.has_holes()
        || query.symmetry.is_some()
        || 4 * longest_leap > SIDE
    {
        return Ok(());
    }
    // Without pins, the obstacles of so large a board depend only on whether its sides are odd.
    let smaller = Board::new(SIDE + rows % 2, SIDE + columns % 2)?;
    let stand_in = if query.is_pinned() || query.has_move_rules() {
        query.clone()
    } else {
        Query { board: smaller, ..query.clone() }
    };
    match Problem::new(&stand_in)?.obstacle() {
        Some(_) => Ok(()),
        None => Err(beyond_both("the board is too wide for the frontier engine")),
    }
}
