//! Counts in slices. The count is a sum over the signatures of any one layer, so ranges of them can
//! be counted apart. That one fact gives the memory cap, checkpoints and shards.

use num_bigint::BigUint;
use serde::{Deserialize, Serialize};

use super::cut::Cut;
use crate::error::invalid;
use crate::frontier::failure::{Failure, Result};
use crate::frontier::step::advance::Stepper;
use crate::frontier::step::bounds::StateBounds;
use crate::frontier::step::layers::{Layers, Pass};
use crate::frontier::step::states::States;
use crate::frontier::{BucketTuning, OrderTuning};

const SECONDS_PER_STATE: f64 = OrderTuning::COUNTING.seconds_per_state;
/// With this many pieces, even the largest is under a tenth of the work.
const PIECES_FOR_SAVING: usize = 24;
const MOST_PIECES: usize = 64;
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
        Ok(cuts.into_iter().map(piece).collect())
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

/// Works through slices, cutting further any that layer out not to fit.
pub(crate) struct Slicer<'a> {
    pass: Pass<'a>,
    layers: &'a Layers,
    stepper: Stepper<'a>,
    /// The bytes that were really needed, for each state of a layer's bound.
    bytes_per_bound: f64,
    /// The bound on all the states of the first slice seen, scaled up to the whole job.
    uncut_work: Option<f64>,
    pub states_made: u64,
}

impl<'a> Slicer<'a> {
    pub fn new(pass: Pass<'a>, layers: &'a Layers, tuning: BucketTuning) -> Result<Self> {
        pass.budget.forget_peak();
        Ok(Self {
            pass,
            layers,
            stepper: Stepper::new(pass, tuning)?,
            bytes_per_bound: 0.0,
            uncut_work: None,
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
        let work = bounds.total() / slice.share;
        if work > MOST_REPETITION * *self.uncut_work.get_or_insert(work)
            && work * SECONDS_PER_STATE > 10.0
        {
            return Err(self.pass.budget.exceeded());
        }

        // On a long board every layer is about as wide, and a piece is as much work as the whole.
        let cutting_pays =
            bounds.total() < 20.0 * bounds.peak() && bounds.total() * SECONDS_PER_STATE > 0.5;
        let pieces = if is_saved
            && slice.share == 1.0
            && cutting_pays
            && bounds.weights.len() > PIECES_FOR_SAVING
        {
            PIECES_FOR_SAVING
        } else {
            let job = self.pass.job;
            if let Some(count) =
                job.within(done..done + slice.share, || self.count(&layers, &bounds))?
            {
                pending.pop();
                return Ok(count);
            }
            ((1.3 * self.shortfall(&bounds)).ceil() as usize).clamp(2, MOST_PIECES)
        };
        let pieces = slice.pieces(self.pass, &layers, &bounds, pieces)?;
        if pieces.len() < 2 {
            return Err(self.pass.budget.exceeded());
        }
        pending.pop();
        pending.extend(pieces);
        Ok(BigUint::ZERO)
    }

    /// The memory that the widest layer is likely to need, over what there is.
    fn shortfall(&self, bounds: &StateBounds) -> f64 {
        // While a layer is built, part of the one before is still there.
        1.3 * self.bytes_per_bound * bounds.peak() / self.pass.budget.room() as f64
    }

    /// The count, or `None` if it does not fit, or is plainly not going to.
    fn count(&mut self, layers: &Layers, bounds: &StateBounds) -> Result<Option<BigUint>> {
        if layers[0].is_empty() {
            return Ok(Some(BigUint::ZERO));
        }
        let (job, room) = (self.pass.job, self.pass.budget.room());
        if self.shortfall(bounds) > 1.0 && bounds.weights.len() > 1 {
            return Ok(None);
        }
        job.begin("counting");
        let mut states = States::initial(self.pass.budget)?;
        let (total, mut passed) = (bounds.total(), 0.0);
        for (layer, [from, to]) in layers.array_windows().enumerate() {
            states = match self.stepper.advance(layer, from, to, &mut states, false) {
                Err(Failure::OutOfMemory { .. }) => return Ok(None),
                next => next?,
            };
            let (made, bound) = (states.len(), bounds.per_layer[layer + 1]);
            self.states_made += made;
            passed += bound;
            job.report(passed / total);
            if made > 1 << 20 || layer >= bounds.widest.min(200) {
                job.forecast(total * made as f64 / bound * SECONDS_PER_STATE, None);
            }
            if states.bytes() > room / 8 && layer < bounds.widest {
                self.bytes_per_bound = states.bytes() as f64 / bound;
                if 1.3 * self.bytes_per_bound * bounds.peak() > room as f64 {
                    return Ok(None);
                }
            }
        }
        Ok(Some(states.total()))
    }
}
