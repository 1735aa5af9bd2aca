//! Chooses the order of the squares, with effort in proportion to the job. It is worth up to 8x.

mod anneal;
mod cost;
mod sweep;

use rayon::prelude::*;

use self::cost::{SIGNATURES, STATES, cost, logarithms, power, width};
use self::sweep::Pattern;
use super::model::Model;
use super::schedule::too_wide;
use super::slices::SECONDS_PER_STATE;
use super::step::MAX_WIDTH;
use crate::error::Result;
use crate::random::Random;
use crate::run::Job;

/// On larger boards annealing is slow, and would spoil the repetition of a sweep.
const MOST_ANNEALED_SQUARES: usize = 160;
/// Fixed, because the order must not depend on the threads.
const CHAINS: u64 = 4;
const FIRST_TRIALS: usize = 500;
const MOST_TRIALS: usize = 130_000;
const SHARE_OF_EFFORT: f64 = 0.1;
const SECONDS_PER_TRIAL: f64 = 3e-7;

/// A rough size of a job, before any signature is made.
#[derive(Clone, Copy)]
pub(crate) struct Guess {
    /// In the layers that differ.
    pub signatures: f64,
    /// In the largest layer.
    pub peak_states: f64,
    /// On one core.
    pub seconds: f64,
}

/// On knight boards the signatures are about right, and the states up to 20 times too many.
pub(super) fn guess(model: &Model, order: &[u32]) -> Guess {
    let choices_of_ends = model.ends.as_ref().map_or(1.0, |ends| {
        let is_free = |allowed: &[bool]| allowed.iter().filter(|&&allowed| allowed).count() > 1;
        [1.0, 2.0, 4.0][usize::from(is_free(&ends.first)) + usize::from(is_free(&ends.last))]
    });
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
        seconds: states * limbs * SECONDS_PER_STATE,
    }
}

/// Numbers in rough proportion to the states before each step, and after the last.
pub(super) fn layer_sizes(model: &Model, order: &[u32]) -> Vec<f64> {
    [0].into_iter().chain(logarithms(&model.graph, order, &STATES)).map(power).collect()
}

/// A good order for a job that takes `share` of the time of a count, or `None` once the search for
/// one has taken a good part of `patience` seconds.
pub(super) fn find(
    job: &Job,
    model: &Model,
    share: f64,
    patience: f64,
) -> Result<Option<Vec<u32>>> {
    job.begin("ordering the squares");
    let graph = &model.graph;
    let cheapest = |orders: Vec<Vec<u32>>| {
        let costed = orders.into_iter().map(|order| (cost(graph, &order), order));
        costed.min_by(|a, b| a.0.total_cmp(&b.0)).map_or_else(Vec::new, |(_, order)| order)
    };
    let mut patterns = [false, true].map(|along_rows| Pattern::new(model, along_rows));
    let mut best = cheapest(patterns.iter().map(Pattern::order).collect());
    let anneals = graph.len() <= MOST_ANNEALED_SQUARES;
    if !anneals && width(graph, &best) > MAX_WIDTH + MAX_WIDTH / 3 {
        return Err(too_wide());
    }

    let mut trials = FIRST_TRIALS;
    loop {
        let effort = (trials as u64 * CHAINS) as f64 * SECONDS_PER_TRIAL;
        if effort > patience / 4.0 {
            return Ok(None);
        }
        let seconds = share * guess(model, &best).seconds;
        let is_hopeless = trials > 50_000 && seconds > 1e9;
        if effort > seconds * SHARE_OF_EFFORT || trials > MOST_TRIALS || is_hopeless {
            break;
        }
        job.check()?;
        let mut orders: Vec<Vec<u32>> = if anneals {
            let chain = |chain| {
                anneal::anneal(graph, best.clone(), trials, &mut Random::new(trials as u64, chain))
            };
            (0..CHAINS).into_par_iter().map(chain).collect()
        } else {
            let improve = |pattern: &mut Pattern| {
                if width(graph, &pattern.order()) <= 2 * MAX_WIDTH {
                    pattern.improve((trials / 50).min(4000), &mut Random::new(trials as u64, 0));
                }
                pattern.order()
            };
            patterns.par_iter_mut().map(improve).collect()
        };
        orders.insert(0, best);
        best = cheapest(orders);
        trials *= 4;
    }
    if width(graph, &best) > MAX_WIDTH { Err(too_wide()) } else { Ok(Some(best)) }
}
