//! Chooses the order of the squares. A good order makes up to eight times fewer states than a plain
//! sweep, so the search for one gets effort in proportion to the job.

mod anneal;
mod beam;
mod cost;
pub(super) mod halves;
mod other;
mod sizes;
mod sweep;
mod tuning;

use rayon::prelude::*;

pub(crate) use self::cost::width;
use self::cost::{SIGNATURES, cost, logarithms, power};
pub(crate) use self::other::other_than;
pub(crate) use self::sizes::guessed_layers;
use self::sweep::Pattern;
pub(crate) use self::tuning::OrderTuning;
use super::model::Model;
use super::schedule::TOO_MANY_SQUARES;
use crate::base::random::Random;
use crate::engines::frontier::failure::Result;
use crate::engines::frontier::step::choices::MAX_WIDTH;
use crate::model::problem::Graph;
use crate::run::Job;

/// A chain of so many trials takes about half a second, and longer ones find nothing better on 9x10.
const TRIALS_PER_RIVAL: usize = 500_000;
const MOST_RIVALS: f64 = 4096.0;

/// A rough size of a job, before any signature is made.
#[derive(Clone, Copy)]
pub(crate) struct Guess {
    /// In all the layers, counting layers that repeat along a long board once.
    pub signatures: f64,
    /// In the largest layer.
    pub peak_states: f64,
    /// On one core. It only decides between engines and efforts, and no user is told it.
    pub seconds: f64,
}

/// Guesses from the number of degrees that each frontier square can have. If their product is `p`,
/// a layer is taken to have `p / 8` live signatures and `p^(4/3) / 16` states, and each end of the
/// tour that is not pinned doubles the first and quadruples the second. These figures are empirical,
/// from knight's boards up to 8x8. There the signatures come out about right, and the states up to
/// 20 times too many. Sampling method 1 relies on this formula, so a better one must go beside it.
pub(crate) fn guess(model: &Model, order: &[u32], tuning: &OrderTuning) -> Guess {
    let choices_of_ends = choices_of_ends(model);
    let mut layers: Vec<i32> = logarithms(&model.graph, order, &SIGNATURES).collect();
    let states_in =
        |&layer: &i32| (power(layer * 4 / 3) / 16.0 + 50.0) * choices_of_ends * choices_of_ends;
    let states: f64 = layers.iter().map(states_in).sum();
    let limbs = 1.0 + order.len() as f64 / 200.0;
    layers.sort_unstable();
    layers.dedup();
    Guess {
        signatures: layers.iter().map(|&layer| power(layer) / 8.0).sum::<f64>() * choices_of_ends,
        peak_states: layers.last().map_or(0.0, states_in),
        seconds: states * limbs * tuning.seconds_per_state,
    }
}

/// 2 for each end of the tour that can be in several places.
fn choices_of_ends(model: &Model) -> f64 {
    model.ends.as_ref().map_or(1.0, |ends| {
        let is_free = |ways: &[u8]| ways.iter().filter(|&&ways| ways > 0).count() > 1;
        [1.0, 2.0, 4.0][usize::from(is_free(&ends.first)) + usize::from(is_free(&ends.last))]
    })
}

/// Numbers in rough proportion to the states before each step, and after the last.
pub(crate) fn layer_sizes(model: &Model, order: &[u32]) -> Vec<f64> {
    let factors = &OrderTuning::COUNTING.state_factors;
    [0].into_iter().chain(logarithms(&model.graph, order, factors)).map(power).collect()
}

/// A good order, or `None` once the search for one has taken a good part of `rival_seconds`.
pub(crate) fn find(
    job: &Job,
    model: &Model,
    tuning: &OrderTuning,
    rival_seconds: f64,
) -> Result<Option<Vec<u32>>> {
    job.begin("planning");
    let graph = &model.graph;
    let cheapest = |orders: Vec<Vec<u32>>| {
        let costed =
            orders.into_iter().map(|order| (cost(graph, &order, &tuning.state_factors), order));
        costed.min_by(|a, b| a.0.total_cmp(&b.0)).map_or_else(Vec::new, |(_, order)| order)
    };
    let mut patterns = [false, true].map(|along_rows| Pattern::new(model, along_rows));
    let mut best = cheapest(patterns.iter().map(Pattern::order).collect());
    if !model.is_flat {
        let beams = [false, true]
            .into_par_iter()
            .filter_map(|stays_near| beam::search(graph, tuning, stays_near));
        let mut orders = vec![best, beam::breadth_first(graph)];
        orders.par_extend(beams);
        best = cheapest(orders);
    }
    let anneals = can_anneal(graph, tuning);
    if !anneals && width(graph, &best) > MAX_WIDTH + MAX_WIDTH / 3 {
        return Err(TOO_MANY_SQUARES);
    }

    let mut trials = tuning.first_trials;
    loop {
        let effort = (trials as u64 * tuning.chains) as f64 * tuning.seconds_per_trial;
        if effort > rival_seconds / 4.0 {
            return Ok(None);
        }
        let seconds = guess(model, &best, tuning).seconds;
        let is_hopeless = trials > tuning.hopeless.0 && seconds > tuning.hopeless.1;
        let is_enough = effort > seconds * tuning.share_of_effort || trials > tuning.most_trials;
        // The pattern of a sweep can only be tuned on a flat board.
        if is_enough || is_hopeless || !(anneals || model.is_flat) {
            break;
        }
        job.check()?;
        let mut orders: Vec<Vec<u32>> = if anneals {
            let chain = |chain| {
                anneal::anneal(
                    graph,
                    best.clone(),
                    trials,
                    tuning,
                    &mut Random::new(trials as u64, chain),
                )
            };
            (0..tuning.chains).into_par_iter().map(chain).collect()
        } else {
            let improve = |pattern: &mut Pattern| {
                if width(graph, &pattern.order()) <= 2 * MAX_WIDTH {
                    pattern.improve(
                        (trials / 50).min(4000),
                        tuning,
                        &mut Random::new(trials as u64, 0),
                    );
                }
                pattern.order()
            };
            patterns.par_iter_mut().map(improve).collect()
        };
        orders.insert(0, best);
        best = cheapest(orders);
        trials *= 4;
    }
    if width(graph, &best) > MAX_WIDTH { Err(TOO_MANY_SQUARES) } else { Ok(Some(best)) }
}

/// `best` and the orders that about so many `seconds` more of annealing lead to, the cheapest first.
pub(crate) fn rivals(
    job: &Job,
    model: &Model,
    best: &[u32],
    seconds: f64,
) -> Result<Vec<Vec<u32>>> {
    let graph = &model.graph;
    let tuning = &OrderTuning::COUNTING;
    let chains =
        (seconds / tuning.seconds_per_trial / TRIALS_PER_RIVAL as f64).min(MOST_RIVALS) as u64;
    let chain = |chain| {
        job.check()?;
        Ok(anneal::anneal(
            graph,
            best.to_vec(),
            TRIALS_PER_RIVAL,
            tuning,
            &mut Random::new(0, chain),
        ))
    };
    let chains = if can_anneal(graph, tuning) { chains } else { 0 };
    let mut orders: Vec<_> = (0..chains).into_par_iter().map(chain).collect::<Result<_>>()?;
    orders.insert(0, best.to_vec());
    orders.retain(|order| width(graph, order) <= MAX_WIDTH);
    orders.sort_by_cached_key(|order| cost(graph, order, &tuning.state_factors).to_bits());
    // Orders of one cost are nearly always images of each other.
    orders.dedup_by_key(|order| cost(graph, order, &tuning.state_factors).to_bits());
    Ok(orders)
}

pub(crate) fn can_anneal(graph: &Graph, tuning: &OrderTuning) -> bool {
    (2..=tuning.most_annealed_squares).contains(&graph.len())
        && graph.vertices().all(|vertex| graph.degree(vertex) < anneal::TAKEN.into())
}
