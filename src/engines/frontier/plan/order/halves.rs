//! Chooses how to halve a board, and the order in which to sweep that half.

use rayon::prelude::*;

use super::cost::{cost, logarithms, power, width};
use super::sweep::Pattern;
use super::{OrderTuning, anneal, can_anneal, guess};
use crate::base::group::Permutation;
use crate::base::random::Random;
use crate::engines::frontier::failure::Result;
use crate::engines::frontier::plan::half::Halving;
use crate::engines::frontier::plan::model::Model;
use crate::engines::frontier::step::choices::MAX_WIDTH;
use crate::run::Job;

#[derive(Clone)]
struct Candidate {
    model: Model,
    order: Vec<u32>,
    cost: f64,
}

impl Candidate {
    /// The join costs about as much as the last layer does.
    fn new(model: Model, order: Vec<u32>, tuning: &OrderTuning) -> Self {
        let layers = logarithms(&model.graph, &order, &tuning.state_factors).map(power);
        let (sum, last) = layers.fold((0.0, 0.0), |(sum, _), layer| (sum + layer, layer));
        Self { model, order, cost: sum + last }
    }
}

/// A half and its order, if one is cheaper than the whole in the order that it has.
pub(crate) fn find(
    job: &Job,
    whole: &Model,
    whole_order: &[u32],
    symmetries: &[Permutation],
    tuning: &OrderTuning,
) -> Result<Option<(Model, Vec<u32>)>> {
    let mut candidates = candidates(whole, whole_order, symmetries, tuning);
    let mut trials = tuning.first_trials;
    // Each round keeps the better half of the candidates, and anneals them for longer.
    while let Some(best) = candidates.first() {
        let effort = (trials as u64 * tuning.chains) as f64 * tuning.seconds_per_trial;
        let is_enough =
            effort > guess(&best.model, &best.order, tuning).seconds * tuning.share_of_effort;
        if is_enough || trials > tuning.most_trials || !can_anneal(&whole.graph, tuning) {
            break;
        }
        job.check()?;
        let chains = tuning.chains.div_ceil(candidates.len() as u64);
        candidates.par_iter_mut().filter(|candidate| candidate.order.len() > 1).for_each(
            |candidate| {
                let Candidate { model, order, .. } = &*candidate;
                let chain = |chain| {
                    let random = &mut Random::new(trials as u64, chain);
                    Candidate::new(
                        model.clone(),
                        anneal::anneal(&model.graph, order.clone(), trials, tuning, random),
                        tuning,
                    )
                };
                let found: Vec<_> = (0..chains).into_par_iter().map(chain).collect();
                for rival in found {
                    if rival.cost < candidate.cost {
                        *candidate = rival;
                    }
                }
            },
        );
        rank(&mut candidates);
        candidates.truncate(candidates.len().div_ceil(2));
        trials *= 4;
    }
    let whole_cost = cost(&whole.graph, whole_order, &tuning.state_factors);
    // The more symmetric a board is, the longer a whole sweep keeps the first end of a path out of its
    // states, which half a sweep cannot do. The figure is empirical, from 6x10, 7x7, 7x8 and 8x8.
    let symmetries = whole.ends.as_ref().map_or(1, |ends| ends.symmetries.len());
    let whole_cost = whole_cost / (symmetries.pow(2) as f64 / 12.0).max(1.0);
    let is_better = |half: &Candidate| {
        half.cost < whole_cost && width(&half.model.graph, &half.order) <= MAX_WIDTH
    };
    Ok(candidates.into_iter().find(is_better).map(|half| (half.model, half.order)))
}

/// The half is what a sweep along the rows or the columns meets first. If the sweep goes over one colour
/// only, the separator is of the other, and has no moves within it.
fn candidates(
    whole: &Model,
    whole_order: &[u32],
    symmetries: &[Permutation],
    tuning: &OrderTuning,
) -> Vec<Candidate> {
    let distances = whole.graph.distances(0);
    let mut candidates = Vec::new();
    for sweep in [false, true].map(|along_rows| Pattern::new(whole, along_rows).order()) {
        for first_colour in [None, Some(0), Some(1)] {
            let mut precedence = sweep.clone();
            precedence.sort_by_key(|&vertex| Some(distances[vertex as usize] % 2) != first_colour);
            for symmetry in symmetries {
                let halving =
                    Halving { symmetry: symmetry.clone(), precedence: precedence.clone() };
                let Some(half) = whole.halved(halving) else { continue };
                let in_order =
                    |order| Candidate::new(half.clone(), restricted(order, &half), tuning);
                let [a, b] = [&sweep[..], whole_order].map(in_order);
                candidates.push(if b.cost < a.cost { b } else { a });
            }
        }
    }
    rank(&mut candidates);
    candidates
}

/// Candidates of one cost are nearly always images of each other.
fn rank(candidates: &mut Vec<Candidate>) {
    candidates.sort_by(|a, b| a.cost.total_cmp(&b.cost));
    candidates.dedup_by_key(|candidate| candidate.cost);
}

/// The vertices that a half takes, in the order of the whole. An optional one stands for its first neighbour.
fn restricted(order: &[u32], model: &Model) -> Vec<u32> {
    let mut is_left = vec![true; model.graph.len()];
    model.untaken().iter().for_each(|&vertex| is_left[vertex as usize] = false);
    let with_optional = order.iter().flat_map(|vertex| {
        let optional =
            model.graph.neighbours(*vertex).iter().filter(|&&other| model.is_optional(other));
        optional.chain([vertex]).copied()
    });
    with_optional.filter(|&vertex| std::mem::take(&mut is_left[vertex as usize])).collect()
}
