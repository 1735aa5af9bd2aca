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
use super::join::{self, JoinLedger};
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
            let kept = kept_for_a_stop(&front, &saver);
            let advanced = match next_leg(self, &mut front) {
                Ok(None) => return Ok(front),
                Ok(Some(leg)) => self.take(leg, front, saver.as_deref_mut()),
                Err(failure) => Err(failure),
            };
            front = save_if_stopped(advanced, kept, saver.as_deref_mut())?;
        }
    }

    fn take(&mut self, leg: Leg, front: Front, saver: Option<&mut LayerSaver>) -> Result<Front> {
        self.save_if_due(&front, leg.seconds, saver)?;
        let states = self.stepper.advance(&leg.step, &front.signatures, &leg.to, front.states)?;
        self.states_made += states.len();
        self.taken += leg.seconds;
        self.skip(0.0);
        Ok(Front { steps_taken: front.steps_taken + 1, signatures: leg.to, states })
    }

    /// The count after the last step, less what the `ledger` of a join takes. A join is predicted to take so many `seconds`, and the layer is
    /// saved before it as before any step.
    pub fn total(
        &self,
        front: Front,
        seconds: f64,
        mut saver: Option<&mut LayerSaver>,
        ledger: JoinLedger,
    ) -> Result<BigUint> {
        let pass = self.stepper.pass;
        let Some(partnering) = pass.partnering() else { return front.total(pass.budget) };
        let kept = kept_for_a_stop(&front, &saver);
        self.save_if_due(&front, seconds, saver.as_deref_mut())?;
        let share = |seconds: f64| (self.taken + self.skipped + seconds) / self.in_all;
        let join = || join::total(self.stepper, partnering, front, ledger);
        save_if_stopped(pass.job.within(share(0.0)..share(seconds), join), kept, saver)
    }

    fn save_if_due(
        &self,
        front: &Front,
        next_seconds: f64,
        saver: Option<&mut LayerSaver>,
    ) -> Result<()> {
        let next_time =
            || self.began.elapsed().mul_f64(next_seconds / next_seconds.max(self.taken));
        saver
            .filter(|saver| saver.is_due(front, next_time()))
            .map_or(Ok(()), |saver| saver.save(front))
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

/// A small layer is kept whole while it is used up, to be saved if the job is stopped.
fn kept_for_a_stop(front: &Front, saver: &Option<&mut LayerSaver>) -> Option<Front> {
    saver.as_ref().filter(|saver| saver.saves_at_a_stop(front)).map(|_| front.clone())
}

fn save_if_stopped<T>(
    outcome: Result<T>,
    kept: Option<Front>,
    saver: Option<&mut LayerSaver>,
) -> Result<T> {
    if let Err(Failure::Other(Error::Cancelled | Error::TimeLimit)) = outcome
        && let Some((saver, kept)) = saver.zip(kept)
    {
        saver.save(&kept)?;
    }
    outcome
}
