//! Sampling method 2, for large boards on which nearly every cover has extra cycles, and the rules that
//! say when it is the default.
//!
//! As with method 1, the rows that a seed gives may not change. `tests/data/format-2/samples.tsv` pins them.

use super::method_1::{self, BUCKETS, ORDER};
use super::sampler::{Candidates, RejectionSampler};
use crate::base::error::{Result, invalid};
use crate::engines::frontier::{FrontierPlan, Model, SignatureGraph, TableUnranker};
use crate::model::problem::Problem;
use crate::model::query::Query;
use crate::run::Job;

/// Method 1 is slow if it walks more steps than this for a row, which gives under a hundred rows a second.
const MOST_STEPS_PER_ROW: usize = 150_000;
/// A trial looks for so many tours among random covers.
const TRIAL_TOURS: usize = 10;
/// Where covers fail it, method 1 keeps every state. That serves well on a shorter board, or while the
/// states times the steps, to which the size of their counts is in proportion, are fewer.
const FEWEST_SQUARES: usize = 256;
const FEWEST_STATE_STEPS: f64 = 1e10;
/// On a wider board, this method would take too long to set up.
const MOST_STATES_PER_STEP: f64 = 1.2e7;

/// Whether it takes the query at all.
fn applies(problem: &Problem) -> bool {
    problem.len() >= 3 && problem.wanted_symmetries.is_none() && !problem.is_puzzle()
}

/// Whether method 1 is the default for a reason that takes no work to see.
pub(super) fn is_never_default(problem: &Problem) -> bool {
    problem.len() < method_1::LONG_BOARD || !applies(problem) || problem.obstacle().is_some()
}

pub(super) fn frontier_plan(job: &Job, problem: &Problem) -> Result<FrontierPlan> {
    if !applies(problem) {
        invalid!(
            "sampling method 2 needs three squares, and takes no `symmetry` and no clues but an opening and an ending: use `method=1`"
        );
    }
    Ok(FrontierPlan::new(job, Model::around_clues(problem), &ORDER)?)
}

pub(super) fn with_sampler<T>(
    query: &Query,
    problem: &Problem,
    graph: &SignatureGraph,
    work: impl FnOnce(&RejectionSampler) -> Result<T>,
) -> Result<T> {
    let tables = TableUnranker::new(graph, BUCKETS, true)?;
    let model = Candidates::Paths(&graph.plan.model);
    work(&RejectionSampler::in_batches(query, problem, &tables, model, tables.rebuilds())?)
}

/// Whether method 1 would be slow even to set up, and this one not.
pub(super) fn is_default(problem: &Problem, graph: &SignatureGraph) -> Result<bool> {
    let steps = problem.len() as f64;
    let most_covers = TRIAL_TOURS * MOST_STEPS_PER_ROW / problem.len();
    Ok(problem.len() >= FEWEST_SQUARES
        && (FEWEST_STATE_STEPS / steps..=MOST_STATES_PER_STEP * steps).contains(&graph.states()?)
        && !method_1::is_narrow(graph)?
        && !graph.has_tours_among(TRIAL_TOURS, most_covers)?)
}

/// Whether it should take over from a sampler of method 1, whose pilot has shown it to be slow.
pub(super) fn is_quicker_than(sampler: &RejectionSampler, graph: &SignatureGraph) -> Result<bool> {
    Ok(sampler.steps_per_row() > MOST_STEPS_PER_ROW as f64
        && graph.states()? <= MOST_STATES_PER_STEP * graph.plan.order().len() as f64)
}
