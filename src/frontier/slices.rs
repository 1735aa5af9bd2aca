//! Counts in slices. The count is a sum over the signatures of any one layer, so ranges of them can
//! be counted apart. That one fact gives the memory cap, checkpoints and shards.

use num_bigint::BigUint;
use serde::{Deserialize, Serialize};

use super::advance::Stepper;
use super::cut::Cut;
use super::layers::{Layers, Sweep};
use super::profile::Profile;
use super::states::States;
use crate::error::{Error, Result, invalid};

/// One core's time for a state, measured on 8x8.
pub(super) const SECONDS_PER_STATE: f64 = 1.2e-8;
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
    pub(super) fn whole() -> Self {
        Self { cuts: Vec::new(), share: 1.0 }
    }

    /// A shard's part, as the whole of its job.
    pub(super) fn of_shard(cut: Cut) -> Self {
        Self { cuts: vec![cut], share: 1.0 }
    }

    /// Up to `count` even pieces, the first last.
    fn pieces(
        &self,
        sweep: Sweep,
        layers: &Layers,
        profile: &Profile,
        count: usize,
    ) -> Result<Vec<Self>> {
        let cuts = Cut::pieces(sweep, &layers[profile.widest], profile, count, (0..count).rev())?;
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

    fn layers(&self, sweep: Sweep, all: &Layers) -> Result<Layers> {
        if !self.cuts.iter().all(|cut| cut.fits(all.len())) {
            invalid!("a saved slice does not fit the board");
        }
        let restrict =
            |layers, cut: &Cut| sweep.restrict(layers, cut.layer, |signature| cut.keeps(signature));
        self.cuts.iter().try_fold(all.clone(), restrict)
    }
}

/// Works through slices, cutting further any that turn out not to fit.
pub(super) struct Slicer<'a> {
    sweep: Sweep<'a>,
    layers: &'a Layers,
    stepper: Stepper<'a>,
    /// The bytes that were really needed, for each state of a layer's bound.
    bytes_per_bound: f64,
    /// The bound on all the states of the first slice seen, scaled up to the whole job.
    uncut_work: Option<f64>,
    pub states_made: u64,
}

impl<'a> Slicer<'a> {
    pub fn new(sweep: Sweep<'a>, layers: &'a Layers) -> Result<Self> {
        sweep.budget.forget_peak();
        Ok(Self {
            sweep,
            layers,
            stepper: Stepper::new(sweep)?,
            bytes_per_bound: 0.0,
            uncut_work: None,
            states_made: 0,
        })
    }

    /// Counts the last of the `pending` slices and removes it, or replaces it with its pieces.
    pub fn work_on(&mut self, pending: &mut Vec<Slice>, is_saved: bool) -> Result<BigUint> {
        let Some(slice) = pending.last().cloned() else { return Ok(BigUint::ZERO) };
        let done = 1.0 - pending.iter().map(|slice| slice.share).sum::<f64>();
        let survey = || {
            let layers = slice.layers(self.sweep, self.layers)?;
            let profile = Profile::new(self.sweep, &layers)?;
            Ok((self.sweep.budget.claim(size_of_val(&profile.weights[..]))?, layers, profile))
        };
        let (_weights, layers, profile) = match survey() {
            Err(error @ Error::OutOfReach(_)) => {
                let halves = slice.halves(self.layers).ok_or(error)?;
                pending.pop();
                pending.extend(halves);
                return Ok(BigUint::ZERO);
            }
            surveyed => surveyed?,
        };
        let work = profile.total() / slice.share;
        if work > MOST_REPETITION * *self.uncut_work.get_or_insert(work)
            && work * SECONDS_PER_STATE > 10.0
        {
            return Err(self.sweep.budget.exceeded());
        }

        // On a long board every layer is about as wide, and a piece is as much work as the whole.
        let cutting_pays =
            profile.total() < 20.0 * profile.peak() && profile.total() * SECONDS_PER_STATE > 0.5;
        let pieces = if is_saved
            && slice.share == 1.0
            && cutting_pays
            && profile.weights.len() > PIECES_FOR_SAVING
        {
            PIECES_FOR_SAVING
        } else {
            let job = self.sweep.job;
            if let Some(count) =
                job.within(done..done + slice.share, || self.count(&layers, &profile))?
            {
                pending.pop();
                return Ok(count);
            }
            ((1.3 * self.shortfall(&profile)).ceil() as usize).clamp(2, MOST_PIECES)
        };
        let pieces = slice.pieces(self.sweep, &layers, &profile, pieces)?;
        if pieces.len() < 2 {
            return Err(self.sweep.budget.exceeded());
        }
        pending.pop();
        pending.extend(pieces);
        Ok(BigUint::ZERO)
    }

    /// The memory that the widest layer is likely to need, over what there is.
    fn shortfall(&self, profile: &Profile) -> f64 {
        // While a layer is built, part of the one before is still there.
        1.3 * self.bytes_per_bound * profile.peak() / self.sweep.budget.room() as f64
    }

    /// The count, or `None` if it does not fit, or is plainly not going to.
    fn count(&mut self, layers: &Layers, profile: &Profile) -> Result<Option<BigUint>> {
        if layers[0].is_empty() {
            return Ok(Some(BigUint::ZERO));
        }
        let (job, room) = (self.sweep.job, self.sweep.budget.room());
        if self.shortfall(profile) > 1.0 && profile.weights.len() > 1 {
            return Ok(None);
        }
        job.begin("counting");
        let mut states = States::initial(self.sweep.budget)?;
        let (total, mut passed) = (profile.total(), 0.0);
        for (turn, [from, to]) in layers.array_windows().enumerate() {
            states = match self.stepper.advance(turn, from, to, &mut states, false) {
                Err(Error::OutOfReach(_)) => return Ok(None),
                next => next?,
            };
            let (made, bound) = (states.len(), profile.bounds[turn + 1]);
            self.states_made += made;
            passed += bound;
            job.report(passed / total);
            if made > 1 << 20 || turn >= profile.widest.min(200) {
                job.forecast(total * made as f64 / bound * SECONDS_PER_STATE, None);
            }
            if states.bytes() > room / 8 && turn < profile.widest {
                self.bytes_per_bound = states.bytes() as f64 / bound;
                if 1.3 * self.bytes_per_bound * profile.peak() > room as f64 {
                    return Ok(None);
                }
            }
        }
        Ok(Some(states.total()))
    }
}
