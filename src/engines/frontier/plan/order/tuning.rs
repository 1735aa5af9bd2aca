//! Every constant that decides which order is found.
//!
//! Counting may change its values at will. Sampling method 1 has a frozen set of its own, because
//! the order decides which rows a seed gives.

use super::cost::Factors;

#[derive(Clone, Copy)]
pub(crate) struct OrderTuning {
    /// What a frontier square multiplies a layer's states by, for comparing orders.
    pub state_factors: Factors,
    /// One core's time for a state.
    pub seconds_per_state: f64,
    /// One core's time for a trial change to an order.
    pub seconds_per_trial: f64,
    /// The search stops when its next round would take this share of the guessed time of a count.
    pub share_of_effort: f64,
    /// Each round makes four times as many trials as the last, between these bounds.
    pub first_trials: usize,
    pub most_trials: usize,
    /// Past this many trials, the search is given up for a count of over this many seconds.
    pub hopeless: (usize, f64),
    /// The chains that are annealed in each round. The order must not depend on the threads.
    pub chains: u64,
    /// On larger boards annealing is slow, and would spoil the repetition of a sweep.
    pub most_annealed_squares: usize,
    /// The rise in cost, as a share of it, that annealing typically accepts at first and at last.
    pub hot: f64,
    pub cold: f64,
    /// The furthest that annealing moves a square, as a share of the order's length.
    pub reach: f64,
    /// A sweep's pattern is judged on this many lines of the board.
    pub trial_lines: usize,
    /// A beam search looks at about this many vertices and edges in all.
    pub beam_effort: usize,
}

impl OrderTuning {
    /// To refit these, compare the states that `ktour bench --workload frontier` reports, and the
    /// times of `cargo bench -- count`.
    pub const COUNTING: Self = Self {
        // 1024 log2(3.3 w), where w adds 1 for degree 0, 2.2 for degree 1 and 1 for degree 2, each
        // if the square can have that degree. Degree 1 weighs most because a loose end multiplies
        // the pairings. 3.3 and 2.2 are empirical: they only rank orders, and predict no size.
        state_factors: [[1773, 2938, 3491], [1773, 3491, 3893]],
        // The CPU time of closed 8x8, about 14 s, over its 1.2e9 states.
        seconds_per_state: 1.2e-8,
        // A trial replays about ten steps on 8x8.
        seconds_per_trial: 3e-7,
        // The rest are choices and no fits. They keep planning to about a tenth of a small count,
        // and to a fraction of a second for a large one.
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

    /// For a plain count, which looks for a better order later if it is long.
    pub const QUICK: Self = Self { share_of_effort: 0.025, ..Self::COUNTING };
    /// For a whole sweep that is only the rival of a half one.
    pub const ROUGH: Self = Self { share_of_effort: 0.01, most_trials: 2_000, ..Self::COUNTING };
    /// A half has few squares, and its best order is soon found.
    pub const HALF: Self = Self { share_of_effort: 0.02, most_trials: 8_000, ..Self::COUNTING };
}
