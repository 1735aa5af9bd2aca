//! The one loop over the layers. Counts, tables, ranges and samplers differ only in the legs that they
//! hand it, so scratch files, saved layers, progress and stopping work alike for all.

mod saving;

use std::sync::Arc;
use std::time::Instant;

use num_bigint::BigUint;
use rayon::prelude::*;

pub(super) use self::saving::LayerSaver;
use super::budget::Budget;
use super::failure::{Failure, Result};
use super::join;
use super::step::advance::Stepper;
use super::step::choices::Step;
use super::store::signatures::Signatures;
use super::store::states::{Packing, States};
use crate::base::error::Error;

/// The layer that a sweep has come to. A clone shares its memory.
#[derive(Clone)]
pub(crate) struct Front {
    pub steps_taken: usize,
    pub signatures: Arc<Signatures>,
    pub states: States,
}

impl Front {
    /// The empty board.
    pub fn initial(budget: &Arc<Budget>, packing: Packing) -> Result<Self> {
        let signatures = Arc::new(Signatures::concat(budget, &[[0]])?);
        let packing = Packing::forced_by(budget).unwrap_or(packing);
        Ok(Self { steps_taken: 0, signatures, states: States::initial(budget, packing)? })
    }

    /// The count, after the last step of a whole sweep.
    pub fn total(mut self, budget: &Arc<Budget>) -> Result<BigUint> {
        self.states.load(budget).map(|()| self.states.total())
    }
}

/// A step to take, the signatures to make by it, and its predicted time.
pub(super) struct Leg {
    pub step: Arc<Step>,
    pub to: Arc<Signatures>,
    pub seconds: f64,
}

pub(super) struct Sweep<'a> {
    pub stepper: &'a Stepper<'a>,
    pub states_made: u64,
    began: Instant,
    /// Predicted times: of the legs taken, of those that need not be, and of all.
    taken: f64,
    skipped: f64,
    in_all: f64,
}

impl<'a> Sweep<'a> {
    /// For legs of so many predicted `seconds` in all. With 0, no progress is shown.
    pub fn new(stepper: &'a Stepper, seconds: f64) -> Self {
        Self {
            stepper,
            states_made: 0,
            began: Instant::now(),
            taken: 0.0,
            skipped: 0.0,
            in_all: seconds,
        }
    }

    /// Takes legs until `next_leg` has none. That may itself sweep from a layer that it [sets aside](Self::set_aside).
    pub fn run(
        &mut self,
        mut front: Front,
        mut saver: Option<&mut LayerSaver>,
        mut next_leg: impl FnMut(&mut Self, &mut Front) -> Result<Option<Leg>>,
    ) -> Result<Front> {
        loop {
            // A small layer is kept whole while the next is built, to be saved if the job is stopped.
            let kept =
                saver.as_ref().filter(|saver| saver.saves_at_a_stop(&front)).map(|_| front.clone());
            let advanced = match next_leg(self, &mut front) {
                Ok(None) => return Ok(front),
                Ok(Some(leg)) => self.take(leg, front, saver.as_deref_mut()),
                Err(failure) => Err(failure),
            };
            if let Err(Failure::Other(Error::Cancelled | Error::TimeLimit)) = advanced
                && let Some((saver, kept)) = saver.as_mut().zip(kept)
            {
                saver.save(&kept)?;
            }
            front = advanced?;
        }
    }

    fn take(&mut self, leg: Leg, front: Front, saver: Option<&mut LayerSaver>) -> Result<Front> {
        let time_of_leg =
            || self.began.elapsed().mul_f64(leg.seconds / leg.seconds.max(self.taken));
        if let Some(saver) = saver.filter(|saver| saver.is_due(&front, time_of_leg())) {
            saver.save(&front)?;
        }
        let states = self.stepper.advance(&leg.step, &front.signatures, &leg.to, front.states)?;
        self.states_made += states.len();
        self.taken += leg.seconds;
        self.skip(0.0);
        Ok(Front { steps_taken: front.steps_taken + 1, signatures: leg.to, states })
    }

    /// The count, after the last step. A join is predicted to take so many `seconds`.
    pub fn total(&self, front: Front, seconds: f64) -> Result<BigUint> {
        let pass = self.stepper.pass;
        let Some(partnering) = pass.partnering() else { return front.total(pass.budget) };
        let share = |seconds: f64| (self.taken + self.skipped + seconds) / self.in_all;
        pass.job.within(share(0.0)..share(seconds), || join::total(self.stepper, partnering, front))
    }

    /// Counts legs of so many seconds as done.
    pub fn skip(&mut self, seconds: f64) {
        self.skipped += seconds;
        if self.in_all > 0.0 {
            self.stepper.pass.job.report((self.taken + self.skipped) / self.in_all);
        }
    }

    /// A copy of a layer that is needed again later. If memory is short, both go to scratch files.
    pub fn set_aside(&self, front: &mut Front) -> Result<Front> {
        let Stepper { pass, scratch, .. } = self.stepper;
        if let Some(scratch) = scratch.as_ref()
            && pass.budget.is_half_full()
        {
            front.states.shelves.par_iter_mut().try_for_each(|shelf| shelf.evict(scratch))?;
        }
        Ok(front.clone())
    }
}
