//! Orders that repeat along the board's length, so that its layers repeat too.
//!
//! Squares are taken by their distance along the board plus a lag, which depends only on the
//! distance across it and on whether the line is odd or even.

use super::OrderTuning;
use super::cost::cost;
use crate::base::random::Random;
use crate::engines::frontier::plan::model::Model;

/// Lags are in fractions of a line.
const LAGS_PER_LINE: usize = 64;
pub(super) struct Pattern<'a> {
    model: &'a Model,
    /// For each vertex, its distance along and across.
    places: Vec<(usize, usize)>,
    lags: Vec<[usize; 2]>,
}

impl<'a> Pattern<'a> {
    /// Line by line, each one colour and then the other, from the centre outwards.
    pub fn new(model: &'a Model, along_rows: bool) -> Self {
        let turned = |&(row, column): &(usize, usize)| {
            if along_rows { (column, row) } else { (row, column) }
        };
        let mut places: Vec<_> = model.drawing.iter().map(turned).collect();
        let corner =
            places.iter().fold((usize::MAX, usize::MAX), |a, b| (a.0.min(b.0), a.1.min(b.1)));
        places.iter_mut().for_each(|place| *place = (place.0 - corner.0, place.1 - corner.1));
        let breadth = places.iter().map(|place| place.1 + 1).max().unwrap_or(1);
        let lag = |across: usize| {
            let off_centre = (2 * across + 1).abs_diff(breadth) * LAGS_PER_LINE / 2 / breadth;
            [0, 1].map(|line| (across + line) % 2 * LAGS_PER_LINE / 2 + off_centre)
        };
        Self { model, places, lags: (0..breadth).map(lag).collect() }
    }

    pub fn order(&self) -> Vec<u32> {
        self.sorted(self.model.graph.vertices().collect())
    }

    /// Changes one lag at a time, keeping what does no harm.
    pub fn improve(&mut self, trials: usize, tuning: &OrderTuning, random: &mut Random) {
        let places = &self.places;
        let lines_below =
            |limit| (0..places.len() as u32).filter(move |&v| places[v as usize].0 < limit);
        let (sample, judged): (Vec<u32>, _) = (
            lines_below(2 * tuning.trial_lines).collect(),
            lines_below(tuning.trial_lines).count(),
        );
        let judge = |pattern: &Self| {
            cost(
                &pattern.model.graph,
                &pattern.sorted(sample.clone())[..judged],
                &tuning.state_factors,
            )
        };
        let mut best = judge(self);
        for _ in 0..trials {
            let across = random.below(self.lags.len());
            let line = random.below(2);
            let before = self.lags[across][line];
            let lag = (before + random.below(2 * LAGS_PER_LINE)).saturating_sub(LAGS_PER_LINE);
            self.lags[across][line] = lag.min(tuning.trial_lines * LAGS_PER_LINE);
            match judge(self) {
                cost if cost <= best => best = cost,
                _ => self.lags[across][line] = before,
            }
        }
    }

    fn sorted(&self, mut vertices: Vec<u32>) -> Vec<u32> {
        vertices.sort_by_cached_key(|&vertex| {
            let (along, across) = self.places[vertex as usize];
            (along * LAGS_PER_LINE + self.lags[across][along % 2], across, along)
        });
        vertices
    }
}
