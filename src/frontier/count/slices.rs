//! Counts in slices. The count is a sum over the signatures of any one layer, so ranges of them can
//! be counted apart. That one fact gives the memory cap, checkpoints and shards.

use num_bigint::BigUint;
use serde::{Deserialize, Serialize};

use super::costs::Costs;
use super::cut::Cut;
use crate::error::invalid;
use crate::frontier::BucketTuning;
use crate::frontier::failure::{Failure, Result};
use crate::frontier::step::advance::Stepper;
use crate::frontier::step::bounds::StateBounds;
use crate::frontier::step::layers::{Layers, Pass};
use crate::frontier::step::states::States;

/// With this many pieces, even the largest is under a tenth of the work.
const PIECES_FOR_SAVING: usize = 24;
const MOST_PIECES: usize = 64;
/// A piece of 8x8 is up to this much wider than its even share, in the layers beside the cut.
const SPARE_PIECES: f64 = 1.3;
const SMALLEST_HALVED: f64 = 1e-3;
/// Slices overlap away from their cut. Past this much repeated work, more memory is the only cure.
const MOST_REPETITION: f64 = 30.0;

/// The tours that pass through all the cuts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Slice {
    cuts: Vec<Cut>,
    /// Its rough part of the work, for showing progress.
    share: f64,
}

impl Slice {
    pub(crate) fn whole() -> Self {
        Self { cuts: Vec::new(), share: 1.0 }
    }

    /// A shard's part, as the whole of its job.
    pub(crate) fn of_shard(cut: Cut) -> Self {
        Self { cuts: vec![cut], share: 1.0 }
    }

    /// The narrowest cut that holds the first cuts of all these slices, if they are of one layer.
    pub fn common_cut(slices: &[Self]) -> Option<Cut> {
        let (first, rest) = slices.split_first()?;
        rest.iter().try_fold(first.cuts.first()?.clone(), |hull, slice| {
            hull.widened_to(slice.cuts.first()?)
        })
    }

    /// Up to `count` even pieces, the first last.
    fn pieces(
        &self,
        pass: Pass,
        layers: &Layers,
        bounds: &StateBounds,
        count: usize,
    ) -> Result<Vec<Self>> {
        let cuts = Cut::pieces(pass, &layers[bounds.widest], bounds, count, (0..count).rev())?;
        let piece = |(cut, share): (Cut, f64)| Self {
            cuts: [&self.cuts[..], &[cut]].concat(),
            share: self.share * share,
        };
        Ok(cuts.into_iter().filter(|(_, share)| *share > 0.0).map(piece).collect())
    }

    /// Halves the first cut, for a slice whose very signatures do not fit.
    fn halves(&self, all: &Layers) -> Option<[Self; 2]> {
        let (first, rest) = self.cuts.split_first().filter(|_| self.share > SMALLEST_HALVED)?;
        let half = |cut| Self { cuts: [&[cut], rest].concat(), share: self.share / 2.0 };
        Some(first.halves(&all[first.layer])?.map(half))
    }

    fn layers(&self, pass: Pass, all: &Layers) -> Result<Layers> {
        if !self.cuts.iter().all(|cut| cut.fits(all.len())) {
            invalid!("a saved slice does not fit the board");
        }
        let restrict =
            |layers, cut: &Cut| pass.restrict(layers, cut.layer, |signature| cut.keeps(signature));
        self.cuts.iter().try_fold(all.clone(), restrict)
    }
}

/// Works through slices. It cuts any that is not predicted to fit, before counting it.
pub(crate) struct Slicer<'a> {
    pass: Pass<'a>,
    layers: &'a Layers,
    stepper: Stepper<'a>,
    bits_per_step: f64,
    /// What predictions of memory are multiplied by. It rises if a slice runs out after all.
    caution: f64,
    /// The time of the first slice seen, scaled up to the whole job.
    uncut_seconds: Option<f64>,
    pub states_made: u64,
}

impl<'a> Slicer<'a> {
    pub fn new(
        pass: Pass<'a>,
        layers: &'a Layers,
        tuning: BucketTuning,
        bits_per_step: f64,
    ) -> Result<Self> {
        pass.budget.forget_peak();
        let stepper = Stepper::new(pass, tuning)?;
        Ok(Self {
            pass,
            layers,
            stepper,
            bits_per_step,
            caution: 1.0,
            uncut_seconds: None,
            states_made: 0,
        })
    }

    /// Counts the last of the `pending` slices and removes it, or replaces it with its pieces.
    pub fn work_on(&mut self, pending: &mut Vec<Slice>, is_saved: bool) -> Result<BigUint> {
        let Some(slice) = pending.last().cloned() else { return Ok(BigUint::ZERO) };
        let done = 1.0 - pending.iter().map(|slice| slice.share).sum::<f64>();
        let restricted = || {
            let layers = slice.layers(self.pass, self.layers)?;
            let bounds = StateBounds::new(self.pass, &layers)?;
            Ok((self.pass.budget.claim(size_of_val(&bounds.weights[..]))?, layers, bounds))
        };
        let (_weights, layers, bounds) = match restricted() {
            Err(error @ Failure::OutOfMemory { .. }) => {
                let halves = slice.halves(self.layers).ok_or(error)?;
                pending.pop();
                pending.extend(halves);
                return Ok(BigUint::ZERO);
            }
            outcome => outcome?,
        };
        let costs = Costs::new(&bounds, self.bits_per_step);
        let seconds = costs.total_seconds() / slice.share;
        if seconds > (MOST_REPETITION * *self.uncut_seconds.get_or_insert(seconds)).max(10.0) {
            return Err(self.pass.budget.exceeded());
        }

        // On a long board every layer is about as wide, and a piece is as much work as the whole.
        // It is no smaller either, so there the only way to know is to try.
        let widths = bounds.total() / bounds.peak();
        let shortfall = self.caution * costs.peak_bytes / self.pass.budget.room() as f64;
        let is_worth_saving = widths < 20.0
            && costs.total_seconds() > 0.5
            && bounds.weights.len() > PIECES_FOR_SAVING;
        let mut pieces = match (
            shortfall > 1.0 && widths < 40.0 && bounds.weights.len() > 1,
            is_saved && slice.share == 1.0 && is_worth_saving,
        ) {
            (_, true) => PIECES_FOR_SAVING.max((SPARE_PIECES * shortfall) as usize),
            (true, _) => (SPARE_PIECES * shortfall).ceil() as usize,
            _ => 1,
        };
        if pieces == 1 {
            let job = self.pass.job;
            match job
                .within(done..done + slice.share, || job.in_rest(|| self.count(&layers, &costs)))
            {
                Err(Failure::OutOfMemory { .. }) => {
                    (self.caution, pieces) = (1.5 * self.caution, 3)
                }
                counted => return counted.inspect(|_| drop(pending.pop())),
            }
        }
        let pieces = slice.pieces(self.pass, &layers, &bounds, pieces.min(MOST_PIECES))?;
        if pieces.len() < 2 {
            return Err(self.pass.budget.exceeded());
        }
        pending.pop();
        pending.extend(pieces);
        Ok(BigUint::ZERO)
    }

    fn count(&mut self, layers: &Layers, costs: &Costs) -> Result<BigUint> {
        if layers[0].is_empty() {
            return Ok(BigUint::ZERO);
        }
        let (job, total, mut passed) = (self.pass.job, costs.total_seconds(), 0.0);
        job.forecast(total, None);
        job.begin("counting");
        job.report(0.0);
        let mut states = States::initial(self.pass.budget)?;
        for (layer, [from, to]) in layers.array_windows().enumerate() {
            states = self.stepper.advance(&self.pass.steps[layer], from, to, &mut states, false)?;
            self.states_made += states.len();
            passed += costs.seconds[layer + 1];
            job.report(passed / total);
        }
        Ok(states.total())
    }
}
