//! Raises the limit, one *rung* at a time, until some tour meets it. A rung is cut into slices until each
//! fits in memory.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::slice::BoundedSlice;
use super::store::Stop;
use super::{Bounded, Outcome};
use crate::base::error::Result;
use crate::model::measure::Bound;
use crate::model::measure::tally::Tally;
use crate::run::Shard;

/// How many signatures of each layer a first look for a tour keeps.
pub(super) const NARROWEST_BEAM: usize = 1 << 13;

/// This is a stored format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Ladder {
    /// Those of the rung. No tour of the shard has a lower one.
    scores: RangeInclusive<i32>,
    /// Whether the mirror leaves out one of each tour and its image.
    is_halved: bool,
    shard: Shard,
    /// What is left of the rung.
    pending: Vec<BoundedSlice>,
}

impl Ladder {
    pub fn new(bounded: &Bounded, shard: Shard) -> Self {
        let mut ladder = Self {
            scores: *bounded.scores.start()..=*bounded.scores.start(),
            is_halved: false,
            shard,
            pending: Vec::new(),
        };
        ladder.begin_rung(bounded);
        ladder
    }

    pub fn is_finished(&self) -> bool {
        self.pending.is_empty()
    }

    /// A tour with the lowest score that is not ruled out, if one is quickly found.
    pub fn try_lowest(&self, bounded: &Bounded) -> Result<Option<Vec<u32>>> {
        let is_begun = self.pending != [BoundedSlice::default()];
        if is_begun { Ok(None) } else { bounded.tour_in_beam(*self.scores.start(), NARROWEST_BEAM) }
    }

    /// Works on one slice, and adds what it has to `tally`.
    pub fn advance(&mut self, bounded: &Bounded, tally: &mut Tally) -> Result<()> {
        let goal = bounded.question.query.goal;
        let proved = Some(self.scores.start().unsigned_abs().into());
        bounded.job.report_bound(goal.map(|goal| Bound { goal, proved, reached: tally.optimum }));
        let left: f64 = self.pending.iter().map(BoundedSlice::share).sum();
        let Some(slice) = self.pending.pop() else { return Ok(()) };
        let may_unhalve = self.is_halved && self.shard == Shard::WHOLE;
        let attempt = || bounded.tally(&self.scores, &slice, self.is_halved, may_unhalve);
        match bounded.job.within(1.0 - left..1.0 - left + slice.share(), attempt)? {
            Outcome::Found(found) => tally.absorb(found, goal),
            Outcome::TooLarge { layer } => {
                self.pending
                    .extend(slice.halves(layer).ok_or_else(|| Stop::Full.into_error(bounded.job))?);
            }
            Outcome::TooManyToMirror => {
                (self.is_halved, *tally) = (false, Tally::default());
                self.begin_rung(bounded);
            }
        }
        if self.pending.is_empty() && tally.entries().next().is_none() {
            // On a long board the bound is far off, and one more in the limit makes little more work.
            let lowest = self.scores.end() + 1;
            let may_leap = bounded.sweep.is_long && !bounded.question.problem.is_sieved();
            let leap = if may_leap { (lowest - bounded.scores.start()) / 4 } else { 0 };
            self.scores = lowest..=(lowest + leap).min(*bounded.scores.end());
            // Halving halves the gap to the bound, so on the first rung it gains nothing. It is given up if the
            // tours prove many, which shards could not agree on. But crossings are out of reach without it.
            self.is_halved = bounded.sweep.mirror.is_some()
                && (self.shard == Shard::WHOLE || bounded.sweep.is_of_crossings());
            self.begin_rung(bounded);
        }
        Ok(())
    }

    fn begin_rung(&mut self, bounded: &Bounded) {
        let whole = BoundedSlice::of_shard(self.shard, bounded.sweep.layout.steps());
        self.pending =
            Vec::from_iter(bounded.scores.contains(self.scores.start()).then_some(whole));
    }
}
