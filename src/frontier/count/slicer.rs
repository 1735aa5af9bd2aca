//! Works through the slices of a count. It cuts any that is not predicted to fit, before counting it.

use std::time::Instant;

use num_bigint::BigUint;

use super::costs::Costs;
use super::fit::Room;
use super::saving::LayerSaver;
use super::slices::Slice;
use crate::error::Error;
use crate::frontier::BucketTuning;
use crate::frontier::failure::{Failure, Result};
use crate::frontier::step::advance::Stepper;
use crate::frontier::step::bounds::StateBounds;
use crate::frontier::step::layers::{Layers, Pass};
use crate::frontier::store::saved::SavedLayer;
use crate::frontier::store::scratch::Scratch;
use crate::frontier::store::states::{Packing, States};

/// With this many pieces, even the largest is under a tenth of the work.
const PIECES_FOR_SAVING: usize = 24;
const MOST_PIECES: usize = 64;
/// Slices overlap away from their cut. Past this much repeated work, more room is the only cure.
const MOST_REPETITION: f64 = 30.0;

/// How a count is to be made. None of it changes the result.
#[derive(Clone, Copy, Default)]
pub(crate) struct CountOptions {
    /// Whether someone saves its progress, so that little should be lost to a crash.
    pub is_saved: bool,
    /// `None` leaves it to the predicted sizes.
    pub packing: Option<Packing>,
}

pub(super) struct Slicer<'a> {
    pass: Pass<'a>,
    layers: &'a Layers,
    stepper: Stepper<'a>,
    saver: Option<LayerSaver<'a>>,
    options: CountOptions,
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
        mut options: CountOptions,
        bits_per_step: f64,
    ) -> Result<Self> {
        pass.budget.forget_peak();
        let mut stepper = Stepper::new(pass, BucketTuning::COUNTING)?;
        stepper.scratch = pass
            .job
            .scratch()
            .map(|folder| Scratch::new(folder, pass.job.threads()))
            .transpose()?;
        options.packing = Packing::forced_by(pass.budget).or(options.packing);
        let saver = pass.job.layer_file().map(|file| LayerSaver::new(pass, file));
        Ok(Self {
            pass,
            layers,
            stepper,
            saver,
            options,
            bits_per_step,
            caution: 1.0,
            uncut_seconds: None,
            states_made: 0,
        })
    }

    /// Counts the last of the `pending` slices and removes it, or replaces it with its pieces. Each
    /// time that it saves a layer, it tells `on_layer` after how many steps.
    pub fn work_on(
        &mut self,
        pending: &mut Vec<Slice>,
        on_layer: &mut dyn FnMut(usize),
    ) -> Result<BigUint> {
        let Some(slice) = pending.last().cloned() else { return Ok(BigUint::ZERO) };
        let done = 1.0 - pending.iter().map(|slice| slice.share).sum::<f64>();
        let restricted = || {
            let layers = slice.layers(self.pass, self.layers)?;
            Ok((StateBounds::new(self.pass, &layers)?, layers))
        };
        let (bounds, layers) = match restricted() {
            Err(error @ Failure::OutOfMemory { .. }) => {
                let halves = slice.halves(self.pass, self.layers)?.ok_or(error)?;
                pending.pop();
                pending.extend(halves);
                return Ok(BigUint::ZERO);
            }
            outcome => outcome?,
        };
        let costs = Costs::new(&bounds, self.bits_per_step, self.options.packing);
        let seconds = costs.total_seconds() / slice.share;
        if seconds > (MOST_REPETITION * *self.uncut_seconds.get_or_insert(seconds)).max(10.0) {
            return Err(self.pass.budget.exceeded());
        }

        // A slice that has a saved layer was found to fit before.
        let saved =
            self.saver.as_mut().map(|saver| saver.find(&slice, &layers)).transpose()?.flatten();
        self.pass.budget.forget_peak();
        let mut pieces =
            if saved.is_some() { 1 } else { self.pieces_for(&slice, &bounds, &costs)? };
        if pieces == 1 {
            let job = self.pass.job;
            let count = || {
                let first = saved.as_ref().map_or(0, |saved| saved.label.steps_taken);
                job.forecast(costs.seconds[first + 1..].iter().sum(), None);
                job.in_rest(|| self.count(&slice, &layers, &costs, saved, on_layer))
            };
            match job.within(done..done + slice.share, count) {
                Err(Failure::OutOfMemory { .. }) => {
                    (self.caution, pieces) = (1.5 * self.caution, 3)
                }
                counted => return counted.inspect(|_| drop(pending.pop())),
            }
        }
        let pieces = slice.pieces(self.pass, &layers, &costs.bytes, pieces.min(MOST_PIECES))?;
        if pieces.len() < 2 {
            return Err(self.pass.budget.exceeded());
        }
        pending.pop();
        pending.extend(pieces);
        Ok(BigUint::ZERO)
    }

    fn pieces_for(&self, slice: &Slice, bounds: &StateBounds, costs: &Costs) -> Result<usize> {
        let room = Room::new(self.pass.budget.room() as f64, self.pass.job.scratch());
        let to_fit = room.fit(self.caution * costs.peak_bytes(), bounds.widths())?.pieces;
        // Without a file for layers, progress can be saved only between slices.
        let is_cut_to_save = self.options.is_saved
            && self.saver.is_none()
            && slice.share == 1.0
            && bounds.widths() < 20.0
            && costs.total_seconds() > 0.5;
        let signatures = bounds.signatures.iter().copied().fold(1.0, f64::max);
        Ok(to_fit.max(if is_cut_to_save { PIECES_FOR_SAVING } else { 1 }).min(signatures as usize))
    }

    fn count(
        &mut self,
        slice: &Slice,
        layers: &Layers,
        costs: &Costs,
        saved: Option<SavedLayer>,
        on_layer: &mut dyn FnMut(usize),
    ) -> Result<BigUint> {
        if layers[0].len() == 0 {
            return Ok(BigUint::ZERO);
        }
        let (pass, scratch, total) =
            (self.pass, self.stepper.scratch.as_ref(), costs.total_seconds());
        let (first, mut states) = match saved.zip(self.saver.as_mut()) {
            Some((saved, saver)) => (saved.label.steps_taken, saver.load(saved, layers, scratch)?),
            None => (0, States::initial(pass.budget, costs.packing)?),
        };
        let (began, skipped, mut passed) =
            (Instant::now(), costs.seconds[1..=first].iter().sum::<f64>(), 0.0);
        pass.job.begin("counting");
        pass.job.report(skipped / total);
        pass.for_each_step(layers, first, |step, from, to| {
            let mut save = |saver: &mut LayerSaver, states: &mut States| {
                let has_changed = saver.save(saver.label(slice, step, from), states, scratch)?;
                has_changed.then(|| on_layer(step));
                Ok::<(), Failure>(())
            };
            let cost = costs.seconds[step + 1];
            let next_step = began.elapsed().mul_f64(cost / cost.max(passed));
            if let Some(saver) = self.saver.as_mut()
                && saver.is_due(&states, next_step)
            {
                save(saver, &mut states)?;
            }
            let keeper = self.saver.as_mut().filter(|saver| saver.saves_at_a_stop(&states));
            let keeps = keeper.is_some();
            let advanced = self.stepper.advance(&pass.steps[step], from, to, &mut states, keeps);
            if let Err(Failure::Other(Error::Cancelled | Error::TimeLimit)) = advanced {
                keeper.map(|saver| save(saver, &mut states)).transpose()?;
            }
            states = advanced?;
            self.states_made += states.len();
            passed += cost;
            pass.job.report((skipped + passed) / total);
            Ok(())
        })?;
        states.shelves.iter_mut().try_for_each(|shelf| shelf.load(pass.budget))?;
        Ok(states.total())
    }
}
