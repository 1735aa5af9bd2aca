//! Sampling method 1: its choice of an unranker, and its own copy of the engines' constants.
//!
//! Nothing in this file may change, since all of it decides which rows a seed gives. In return the
//! engines are free to tune their own copies. `tests/data/format-1/samples.tsv` pins the result.

use super::sampler::{Candidates, Pilot, RejectionSampler};
use super::tree_size;
use crate::base::error::{Error, Result};
use crate::engines::frontier::{
    BucketTuning, CoverUnranker, Failure, FrontierPlan, Model, OrderTuning, SignatureGraph,
    TableUnranker,
};
use crate::engines::search::{Purpose, SearchPlan, SearchUnranker};
use crate::model::problem::Problem;
use crate::model::query::Query;
use crate::run::Job;

pub(super) const ORDER: OrderTuning = OrderTuning {
    state_factors: [[1773, 2938, 3491], [1773, 3491, 3893]],
    seconds_per_state: 1.2e-8,
    seconds_per_trial: 3e-7,
    share_of_effort: 0.1,
    first_trials: 500,
    most_trials: 130_000,
    hopeless: (50_000, 1e9),
    chains: 4,
    most_annealed_squares: 160,
    hot: 0.3,
    cold: 0.003,
    reach: 0.6,
    trial_lines: 14,
    beam_effort: 8_000_000,
};
pub(super) const BUCKETS: BucketTuning = BucketTuning {
    most_direct_ends: 14,
    most_direct_words: 1 << 19,
    ranks_per_state_for_scan: 6,
    dense_from: (4, 5),
};
pub(super) const PILOT: Pilot = Pilot { rows: 24, most_ranks: 1 << 18, most_steps: 1 << 26 };

/// Search draws slowly, so it goes first only if its count is this quick.
const QUICK_SEARCH_SECONDS: f64 = 5.0;
const MOST_SEARCH_SECONDS: f64 = 3e8;
/// The limits on signatures where search is quick, and where it is not.
const FEW_SIGNATURES: f64 = 1e7;
const MOST_SIGNATURES: f64 = 1e10;
const MOST_STATES: f64 = 1e10;
/// From this many squares on, a narrow board has few covers without extra cycles.
pub(super) const LONG_BOARD: usize = 100;
const NARROW_STATES_PER_SIGNATURE: f64 = 8.0;

pub(super) const BEYOND_BOTH: &str = "neither engine can draw these tours uniformly";

/// Builds the sampler for a problem without a wanted symmetry, and lends it to `work`. There is a
/// `graph` unless search is better.
pub(super) fn with_sampler<T>(
    job: &Job,
    query: &Query,
    problem: &Problem,
    graph: Option<&SignatureGraph>,
    work: impl FnOnce(&RejectionSampler) -> Result<T>,
) -> Result<T> {
    if let Some(graph) = graph {
        let model = Candidates::Paths(&graph.plan.model);
        let is_narrow = is_narrow(graph)?;
        if !is_narrow {
            let covers = CoverUnranker::new(graph)?;
            if let Some(sampler) =
                RejectionSampler::new(job, query, problem, &covers, model, PILOT)?
            {
                return work(&sampler);
            }
        }
        if is_narrow || (!problem.has_scattered_pins() && graph.states()? <= MOST_STATES) {
            let tables = TableUnranker::new(graph, BUCKETS, false)?;
            if let Some(sampler) =
                RejectionSampler::new(job, query, problem, &tables, model, PILOT)?
            {
                return work(&sampler);
            }
        }
    }
    if search_is_in_reach(problem) {
        let plan = SearchPlan::new(problem, Purpose::List)?;
        job.forecast(job.wall_seconds(plan.counting_seconds()), None);
        let subtrees = SearchUnranker::new(job, &plan, problem.len())?;
        if let Some(sampler) =
            RejectionSampler::new(job, query, problem, &subtrees, Candidates::Numbered, PILOT)?
        {
            return work(&sampler);
        }
    }
    Err(out_of_reach(BEYOND_BOTH))
}

pub(super) fn out_of_reach(reason: &str) -> Error {
    Error::OutOfReach(format!(
        "this sample is out of reach: {reason}.\nTry a narrower board, or `solve` for one tour"
    ))
}

pub(super) fn is_narrow(graph: &SignatureGraph) -> Result<bool> {
    let is_long = graph.plan.order().len() >= LONG_BOARD;
    Ok(is_long && graph.states()? <= NARROW_STATES_PER_SIGNATURE * graph.signatures()?)
}

/// The frontier engine's plan, unless search is better or the board is too wide.
pub(super) fn frontier_plan(job: &Job, problem: &Problem) -> Result<Option<FrontierPlan>> {
    if problem.len() < 3
        || !problem.via.is_empty()
        || (problem.has_scattered_pins() && search_is_quick(problem))
    {
        return Ok(None);
    }
    let plan = match FrontierPlan::new(job, Model::around_clues(problem), &ORDER) {
        Err(Failure::TooWide { .. }) => return Ok(None),
        plan => plan?,
    };
    let signatures = plan.guess(&ORDER).signatures;
    let is_better =
        signatures < FEW_SIGNATURES || (signatures < MOST_SIGNATURES && !search_is_quick(problem));
    Ok(is_better.then_some(plan))
}

/// Whether a sample is set up in about half a second. This decides which puzzles a seed gives.
pub(crate) fn is_quick(job: &Job, problem: &Problem) -> Result<bool> {
    const MOST_MOVES: usize = 256;
    const MOST_SECONDS: f64 = 0.5;
    const MOST_SIGNATURES: f64 = 3e6;
    let graph = &problem.graph;
    if graph.vertices().map(|vertex| graph.degree(vertex)).sum::<usize>() > 2 * MOST_MOVES {
        return Ok(false);
    } else if problem.len() < 3 || problem.is_puzzle() {
        return Ok(search_seconds(problem) < MOST_SECONDS);
    }
    let plan = frontier_plan(job, problem)?;
    Ok(plan.is_some_and(|plan| plan.guess(&ORDER).signatures < MOST_SIGNATURES))
}

pub(super) fn search_is_quick(problem: &Problem) -> bool {
    search_seconds(problem) < QUICK_SEARCH_SECONDS
}

pub(super) fn search_is_in_reach(problem: &Problem) -> bool {
    search_seconds(problem) < MOST_SEARCH_SECONDS
}

/// The time that this method takes a count by search to need.
fn search_seconds(problem: &Problem) -> f64 {
    if problem.len() > crate::run::MAX_SQUARES {
        return f64::INFINITY;
    }
    let nodes = tree_size::nodes(problem);
    (nodes * 2e-8).min(nodes / nodes.max(1.0).sqrt().sqrt().sqrt() * 6e-8)
}
