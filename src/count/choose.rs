//! Chooses the engine for a count.

use super::Engine;
use crate::error::{Error, Result, invalid};
use crate::frontier::{FrontierPlan, Model, OrderTuning};
use crate::problem::Problem;
use crate::query::Equivalence;
use crate::run::{Job, REACH_IN_SECONDS, in_words};
use crate::search::{self, Purpose, SearchPlan};

/// What the frontier engine cannot do about a problem, if anything.
fn beyond_frontier(problem: &Problem) -> Option<&'static str> {
    if problem.equivalence == Equivalence::Distinct {
        Some("the frontier engine cannot count --distinct tours")
    } else if problem.has_inner_pins() {
        Some("the frontier engine takes no clues but the first and last step")
    } else {
        None
    }
}

pub(super) fn check(problem: &Problem, engine: Engine) -> Result<()> {
    match beyond_frontier(problem) {
        Some(reason) if engine == Engine::Frontier => invalid!("{reason}: use --engine search"),
        _ => Ok(()),
    }
}

/// Distinct tours must be seen one by one, to tell which come first in their class.
pub(super) fn search_plan(problem: &Problem) -> Result<SearchPlan> {
    let is_distinct = problem.equivalence == Equivalence::Distinct;
    SearchPlan::new(problem, if is_distinct { Purpose::List } else { Purpose::Count })
}

/// The frontier engine's plan if that engine is the faster, or `None` if search is.
/// The choice depends on the problem alone.
pub(super) fn faster(job: &Job, problem: &Problem) -> Result<Option<FrontierPlan>> {
    let (search_seconds, tuning) = (search_seconds(problem), &OrderTuning::COUNTING);
    let plan = match beyond_frontier(problem) {
        Some(reason) => Err(Error::OutOfReach(reason.to_owned())),
        None => FrontierPlan::unless_slower_than(job, Model::of(problem), tuning, search_seconds)
            .map_err(Error::from),
    };
    let objection = match plan {
        Ok(None) => return Ok(None),
        Ok(Some(plan)) => match plan.guess(tuning).seconds {
            seconds if seconds < search_seconds.min(REACH_IN_SECONDS) => return Ok(Some(plan)),
            seconds => format!("the frontier engine would take about {}", in_words(seconds)),
        },
        Err(Error::OutOfReach(reason)) => reason,
        Err(stop) => return Err(stop),
    };
    if search_seconds < REACH_IN_SECONDS {
        Ok(None)
    } else {
        Err(out_of_reach(problem, &objection))
    }
}

pub(super) fn search_seconds(problem: &Problem) -> f64 {
    search_plan(problem).map_or(f64::INFINITY, |plan| plan.seconds())
}

pub(super) fn out_of_reach(problem: &Problem, objection: &str) -> Error {
    let search = match search_seconds(problem) {
        f64::INFINITY => format!("search takes at most {} squares", search::MAX_SQUARES),
        seconds => format!("search would take about {} on one core", in_words(seconds)),
    };
    Error::OutOfReach(format!(
        "this count is out of reach: {objection}, and {search}.\n\
         Try a narrower board or more memory, `solve` for one tour, or name an --engine to start anyway"
    ))
}
