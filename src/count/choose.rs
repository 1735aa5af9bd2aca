//! Chooses the engine for a count.

use super::Engine;
use super::terms::{self, Counted};
use crate::board::Board;
use crate::error::{Error, Result, invalid};
use crate::frontier::{FrontierPlan, OrderTuning};
use crate::problem::Problem;
use crate::query::{Equivalence, Query};
use crate::run::{Job, REACH_IN_SECONDS, in_words};
use crate::search::{self, Purpose, SearchPlan};

/// What the frontier engine cannot do about a problem, if anything.
fn beyond_frontier(problem: &Problem) -> Option<&'static str> {
    problem
        .has_scattered_pins()
        .then_some("the frontier engine takes no clues but an opening and an ending")
}

pub(super) fn check(problem: &Problem, engine: Engine) -> Result<()> {
    match beyond_frontier(problem) {
        Some(reason) if engine == Engine::Frontier => invalid!("{reason}: use --engine search"),
        _ => Ok(()),
    }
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
}

/// The faster engine. The choice depends on the problem alone.
pub(super) fn faster(job: &Job, problem: &Problem) -> Result<ChosenEngine> {
    let (search_seconds, tuning) = (search_seconds(problem), &OrderTuning::COUNTING);
    // The first term is the largest.
    let plan = match (
        beyond_frontier(problem),
        terms::of(problem).into_iter().next().map(|term| term.counted),
    ) {
        (Some(reason), _) => Err(Error::OutOfReach(reason.to_owned())),
        (None, Some(Counted::Model(model))) => {
            FrontierPlan::unless_slower_than(job, model, tuning, search_seconds)
                .map_err(Error::from)
        }
        (None, _) => return Ok(ChosenEngine::Frontier(None)),
    };
    let objection = match plan {
        Ok(None) => return Ok(ChosenEngine::Search),
        Ok(Some(plan)) => match plan.guess(tuning).seconds {
            seconds if seconds < search_seconds.min(REACH_IN_SECONDS) => {
                return Ok(ChosenEngine::Frontier(Some(Box::new(plan))));
            }
            seconds => format!("the frontier engine would take about {}", in_words(seconds)),
        },
        Err(Error::OutOfReach(reason)) => reason,
        Err(stop) => return Err(stop),
    };
    if search_seconds < REACH_IN_SECONDS {
        Ok(ChosenEngine::Search)
    } else {
        Err(out_of_reach(search_seconds, &objection))
    }
}

pub(super) fn search_seconds(problem: &Problem) -> f64 {
    search_plan(problem).map_or(f64::INFINITY, |plan| plan.seconds())
}

pub(super) fn out_of_reach(search_seconds: f64, objection: &str) -> Error {
    let (search, anyway) = match search_seconds {
        f64::INFINITY => (format!("search takes at most {} squares", search::MAX_SQUARES), ""),
        seconds => (
            format!("search would take about {} on one core", in_words(seconds)),
            " --engine search starts all the same.",
        ),
    };
    Error::OutOfReach(format!(
        "this count is out of reach: {objection}, and {search}.\n\
         Try a narrower board, or `solve` for one tour.{anyway}"
    ))
}

/// Refuses a large, plain board without building its graph, unless the count may plainly be 0.
pub(super) fn check_is_not_vast(query: &Query) -> Result<()> {
    /// Far too wide for either engine, and yet quick to look at.
    const SIDE: usize = 64;
    let (rows, columns) = (query.board.rows(), query.board.columns());
    let longest_leap =
        query.piece.moves().iter().map(|leap| leap.0.unsigned_abs()).max().unwrap_or(0);
    if rows.min(columns) <= SIDE + 1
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
        None => Err(out_of_reach(f64::INFINITY, "the board is too wide for the frontier engine")),
    }
}
