//! Says what a sample would cost, from the plan that its method would make.

use super::method_1::{self, ORDER};
use crate::error::{Error, Result};
use crate::frontier::{FrontierPlan, Model};
use crate::problem::{Fold, Problem};
use crate::query::Query;
use crate::run::{Estimate, Job, in_mebibytes};
use crate::search::{Purpose, SearchPlan, SymmetricTours};

/// One core's time and the memory for each guessed signature, which are fitted to `sample 8` and
/// `sample 8 --closed` on an AMD EPYC, and its time for each step of a candidate.
const SECONDS_PER_SIGNATURE: f64 = 1e-7;
const BYTES_PER_SIGNATURE: f64 = 10.0;
const SECONDS_PER_STATE: f64 = 1e-8;
const SECONDS_PER_STEP: f64 = 5e-8;
/// The share of covers that are tours halves with about so many squares, on boards of 5 to 8 rows.
const SQUARES_PER_HALVING: f64 = 24.0;
/// A narrow board is sampled from tables instead, which rejects nothing and takes about this much longer.
const COST_OF_TABLES: f64 = 12.0;

/// A sampler that is this quick to set up is made and timed, since the share of candidates that are
/// tours differs much from one piece to another.
const QUICK_SET_UP_SECONDS: f64 = 0.5;

pub(crate) fn estimate(
    job: &Job,
    query: &Query,
    problem: &Problem,
    method: u32,
    rows: f64,
) -> Result<Estimate> {
    let steps = problem.len() as f64;
    let plans = match SymmetricTours::of(problem) {
        Some(tours) => {
            let folds = tours.groups.iter().filter_map(|group| Fold::all(problem, group)).flatten();
            folds
                .map(|fold| FrontierPlan::new(job, Model::folded(problem, fold), &ORDER))
                .collect::<Result<_, _>>()?
        }
        None => match method_1::frontier_plan(job, problem, || method_1::search_is_quick(problem))?
        {
            Some(plan) => vec![plan],
            None if !method_1::search_is_in_reach(problem) => return Err(method_1::out_of_reach()),
            None => {
                let plan = SearchPlan::new(problem, Purpose::List)?;
                let seconds = plan.counting_seconds() + rows * steps * 1e-6;
                return Ok(Estimate::new(
                    "search",
                    job.wall_seconds(seconds),
                    plan.memo_bytes(job, 1.0) as f64,
                ));
            }
        },
    };
    let signatures: f64 = plans.iter().map(FrontierPlan::all_signatures).sum();
    let is_narrow = signatures / steps < 3e3;
    let tries =
        (steps / SQUARES_PER_HALVING).exp2().min(if is_narrow { COST_OF_TABLES } else { 1e4 });
    let scattered = if problem.has_scattered_pins() {
        (steps / 2.0).powi(problem.pins.len().min(3) as i32)
    } else {
        1.0
    };
    let set_up = signatures * SECONDS_PER_SIGNATURE;
    let guess = tries * scattered * steps * SECONDS_PER_STEP;
    // Where method 1 is slow, method 2 makes each state about twice, and keeps only some layers.
    let is_long = super::known_method(problem, method) != 1 && !is_narrow;
    if let ([plan], true) = (&plans[..], is_long && (method == 2 || tries * steps > 4e5)) {
        let states = plan.all_states();
        let seconds = 2.0 * set_up + 2.0 * states * SECONDS_PER_STATE + rows * steps * 1e-6;
        let bytes = 12.0 * states * if states < 5e7 { 1.0 } else { 2.0 / steps.sqrt() };
        return Ok(Estimate::new("frontier", job.wall_seconds(seconds), bytes));
    }
    let is_quick = set_up + 20.0 * guess < QUICK_SET_UP_SECONDS;
    let timed = is_quick.then(|| {
        super::with_sampler(job, query, problem, method, |sampler| Ok(sampler.seconds_per_row))
    });
    let seconds = set_up
        + rows
            * match timed {
                Some(Ok(seconds_per_row)) => seconds_per_row,
                Some(Err(Error::NoTour(_))) => 0.0,
                Some(Err(refusal)) => return Err(refusal),
                None => guess,
            };
    // The numbers of ways grow longer along a board, by about a bit a square.
    let bytes = signatures * (BYTES_PER_SIGNATURE + (steps - 64.0).max(0.0) / 16.0);
    let mut estimate = Estimate::new("frontier", job.wall_seconds(seconds), bytes);
    if bytes > job.memory() as f64 {
        estimate.objection = Some(format!(
            "it needs about {}, and may use {}",
            in_mebibytes(bytes),
            in_mebibytes(job.memory() as f64)
        ));
    }
    Ok(estimate)
}
