//! Sampling method 2, for long boards on which nearly every cover has extra cycles, and the rule that
//! says when it is the default.
//!
//! As with method 1, nothing here may change, since all of it decides which rows a seed gives.
//! `tests/data/format-2/samples.tsv` pins the result.

use super::method_1::{self, BUCKETS, ORDER};
use super::sampler::{Candidates, RejectionSampler, counted_none};
use crate::error::{Result, invalid};
use crate::frontier::{FrontierPlan, Model, RoundedUnranker, SignatureGraph};
use crate::problem::Problem;
use crate::query::Query;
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
    problem.len() >= 3 && problem.wanted_symmetries.is_none() && !problem.has_scattered_pins()
}

/// Whether method 1 is the default for a reason that takes no work to see.
pub(super) fn is_never_default(problem: &Problem) -> bool {
    problem.len() < FEWEST_SQUARES || !applies(problem) || problem.obstacle().is_some()
}

pub(super) fn with_sampler<T>(
    job: &Job,
    query: &Query,
    problem: &Problem,
    work: impl FnOnce(&RejectionSampler) -> Result<T>,
) -> Result<T> {
    if !applies(problem) {
        invalid!(
            "sampling method 2 needs three squares, and takes no --symmetry and no clues but an opening and an ending: use --method 1"
        );
    }
    let graph =
        SignatureGraph::new(job, FrontierPlan::new(job, Model::around_clues(problem), &ORDER)?)?;
    if graph.is_empty() {
        return Err(counted_none());
    }
    with_sampler_on(query, problem, &graph, work)
}

fn with_sampler_on<T>(
    query: &Query,
    problem: &Problem,
    graph: &SignatureGraph,
    work: impl FnOnce(&RejectionSampler) -> Result<T>,
) -> Result<T> {
    let (tables, model) = (
        RoundedUnranker::new(graph, graph.states()?, BUCKETS)?,
        Candidates::Paths(&graph.plan.model),
    );
    work(&RejectionSampler::in_batches(query, problem, &tables, model, tables.rebuilds())?)
}

/// Lends `work` the sampler of method 1, or that of method 2 where method 1 would be slow.
pub(super) fn with_default_sampler<T>(
    job: &Job,
    query: &Query,
    problem: &Problem,
    work: impl FnOnce(&RejectionSampler) -> Result<T>,
) -> Result<T> {
    let Some(graph) = method_1::signature_graph(job, problem)? else {
        return method_1::with_sampler_on(job, query, problem, None, work);
    };
    let (steps, states) = (problem.len() as f64, graph.states()?);
    let most_covers = TRIAL_TOURS * MOST_STEPS_PER_ROW / problem.len();
    if !(FEWEST_STATE_STEPS / steps..=MOST_STATES_PER_STEP * steps).contains(&states)
        || method_1::is_narrow(&graph)?
        || graph.has_tours_among(TRIAL_TOURS, most_covers)?
    {
        return method_1::with_sampler_on(job, query, problem, Some(&graph), work);
    }
    with_sampler_on(query, problem, &graph, work)
}
