//! Exactly uniform samples: chooses an urn for a problem.
//!
//! The choice, like all else that shapes a sample, depends on the query alone. Memory and threads
//! decide only whether a sample is made, never which.

mod sampler;

pub(crate) use sampler::Sampler;
use sampler::counted_none;

use crate::error::{Error, Result};
use crate::frontier::{self, CoverUrn, Model, Survey, TableUrn};
use crate::problem::Problem;
use crate::run::{Job, REACH_IN_SECONDS};
use crate::search::{self, Purpose, SearchUrn};

/// Raised by any change that makes a seed give other rows.
pub(crate) const METHOD: u32 = 1;

/// Search draws slowly, so it goes first only if its count is this quick.
const QUICK_SEARCH_SECONDS: f64 = 5.0;
const MOST_SIGNATURES: f64 = 1e10;
const MOST_STATES: f64 = 1e10;
/// From this many squares on, a narrow board has few covers without extra cycles.
const LONG_BOARD: usize = 100;
const NARROW_STATES_PER_SIGNATURE: f64 = 8.0;

/// Builds the sampler for a problem, and lends it to `work`.
pub(crate) fn with_sampler<T>(
    job: &Job,
    problem: &Problem,
    work: impl FnOnce(&Sampler) -> Result<T>,
) -> Result<T> {
    if let Some(reason) = problem.obstacle() {
        return Err(Error::NoTour(reason));
    }
    let search = search::Plan::new(problem, Purpose::List).ok();
    let search_seconds = search.as_ref().map_or(f64::INFINITY, search::Plan::counting_seconds);
    if let Some(plan) = frontier_plan(job, problem, search_seconds)? {
        let survey = Survey::new(job, plan)?;
        if survey.is_empty() {
            return Err(counted_none());
        }
        let model = Some(&survey.plan.model);
        let is_narrow = problem.len() >= LONG_BOARD
            && survey.states()? <= NARROW_STATES_PER_SIGNATURE * survey.signatures();
        if !is_narrow
            && let Some(sampler) = Sampler::new(job, problem, &CoverUrn::new(&survey)?, model)?
        {
            return work(&sampler);
        }
        if (is_narrow || (!problem.has_scattered_pins() && survey.states()? <= MOST_STATES))
            && let Some(sampler) = Sampler::new(job, problem, &TableUrn::new(&survey)?, model)?
        {
            return work(&sampler);
        }
    }
    if let Some(plan) = search.filter(|_| search_seconds < REACH_IN_SECONDS) {
        job.forecast(search_seconds, None);
        if let Some(sampler) =
            Sampler::new(job, problem, &SearchUrn::new(job, &plan, problem.len())?, None)?
        {
            return work(&sampler);
        }
    }
    Err(Error::OutOfReach(
        "a uniform sample of these tours is out of reach.\n\
         Try a narrower board, or `solve` for one tour"
            .to_owned(),
    ))
}

/// The frontier engine's plan, unless search is better or the board is too wide.
fn frontier_plan(
    job: &Job,
    problem: &Problem,
    search_seconds: f64,
) -> Result<Option<frontier::Plan>> {
    let search_is_quick = search_seconds < QUICK_SEARCH_SECONDS;
    if problem.len() < 3 || (search_is_quick && problem.has_scattered_pins()) {
        return Ok(None);
    }
    match frontier::Plan::patient(job, Model::around_clues(problem), 1.0) {
        Ok(plan) => {
            let signatures = plan.guess().signatures;
            let limit = if search_is_quick { 1e7 } else { MOST_SIGNATURES };
            Ok((signatures < limit).then_some(plan))
        }
        Err(Error::OutOfReach(_)) => Ok(None),
        Err(stop) => Err(stop),
    }
}
