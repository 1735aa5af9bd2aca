//! Simulated annealing on an order: move or swap squares, and recompute only the steps between.

use super::OrderTuning;
use super::cost::{factor, power};
use crate::base::random::Random;
use crate::model::problem::Graph;

/// Added to a square's count of decided moves once it is taken.
pub(super) const TAKEN: u8 = 128;
struct Chain<'a> {
    graph: &'a Graph,
    /// For each vertex and each count of decided moves, the logarithm of its factor.
    factors: Vec<[i16; 256]>,
    order: Vec<u32>,
    /// Before each step: every vertex's decided moves, and the layer's logarithm.
    decided: Vec<Vec<u8>>,
    logarithms: Vec<i32>,
    scratch: Vec<u8>,
}

impl Chain<'_> {
    /// The cost of the layers after the steps `first..last`, for the order as it now stands.
    /// With `record`, they are stored as well. It stops early at a cost that `is_too_high`.
    #[inline(always)]
    fn replay(
        &mut self,
        first: usize,
        last: usize,
        record: bool,
        is_too_high: impl Fn(f64) -> bool,
    ) -> f64 {
        let decided = &mut self.scratch;
        let mut logarithm = self.logarithms[first];
        let mut cost = 0.0;
        decided.copy_from_slice(&self.decided[first]);
        for layer in first..last {
            let vertex = self.order[layer];
            let mut raise = |vertex: u32, amount: u8| {
                let count = &mut decided[vertex as usize];
                let factors = &self.factors[vertex as usize];
                logarithm +=
                    i32::from(factors[usize::from(*count + amount)] - factors[usize::from(*count)]);
                *count += amount;
            };
            raise(vertex, TAKEN);
            self.graph.neighbours(vertex).iter().for_each(|&other| raise(other, 1));
            cost += power(logarithm);
            if is_too_high(cost) {
                break;
            }
            if record {
                self.decided[layer + 1].copy_from_slice(decided);
                self.logarithms[layer + 1] = logarithm;
            }
        }
        cost
    }

    fn recorded_cost(&self, first: usize, last: usize) -> f64 {
        self.logarithms[first + 1..=last].iter().map(|&logarithm| power(logarithm)).sum()
    }
}

/// The order, of two or more squares, that `trials` changes to `order` lead to.
pub(super) fn anneal(
    graph: &Graph,
    order: Vec<u32>,
    trials: usize,
    tuning: &OrderTuning,
    random: &mut Random,
) -> Vec<u32> {
    let len = order.len();
    let factors = |vertex| {
        let degree = graph.degree(vertex);
        std::array::from_fn(|decided| {
            if decided <= degree {
                factor(&tuning.state_factors, decided, degree) as i16
            } else {
                0
            }
        })
    };
    let mut chain = Chain {
        graph,
        factors: graph.vertices().map(factors).collect(),
        order,
        decided: vec![vec![0; graph.len()]; len + 1],
        logarithms: vec![0; len + 1],
        scratch: vec![0; graph.len()],
    };
    let mut cost = chain.replay(0, len, true, |_| false);
    for trial in 0..trials {
        let heat = 1.0 - trial as f64 / trials as f64;
        let temperature = tuning.cold + tuning.hot * heat * heat * heat;
        let span =
            1 + (random.fraction() * random.fraction() * tuning.reach * (len - 1) as f64) as usize;
        let first = (random.fraction() * (len - span) as f64) as usize;
        let last = first + span;
        let kind = (random.fraction() * 3.0) as usize;
        rearrange(&mut chain.order[first..=last], kind);

        let recorded = chain.recorded_cost(first, last);
        // This ratio has about the spread of an exponential variate, and needs no logarithm.
        let luck = random.fraction();
        let most_rise = cost * temperature * luck / (1.15 - luck);
        let is_too_high = |cost: f64| cost - recorded > most_rise;
        if !is_too_high(chain.replay(first, last, false, is_too_high)) {
            chain.replay(first, last, true, |_| false);
            cost = chain.recorded_cost(0, len);
        } else {
            rearrange(&mut chain.order[first..=last], 2 - kind);
        }
    }
    chain.order
}

/// Kind `2 - k` undoes kind `k`.
fn rearrange(squares: &mut [u32], kind: usize) {
    match kind {
        0 => squares.rotate_left(1),
        1 => squares.swap(0, squares.len() - 1),
        _ => squares.rotate_right(1),
    }
}
