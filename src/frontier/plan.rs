//! A model with its order of squares, and the count of it.

use std::sync::Arc;

use num_bigint::BigUint;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::budget::Budget;
use super::cut::Cut;
use super::layers::{Layers, Sweep};
use super::model::Model;
use super::order::{self, Guess};
use super::profile::Profile;
use super::schedule::Schedule;
use super::slices::{Slice, Slicer};
use crate::error::{Error, Result};
use crate::run::{Job, Shard, in_mebibytes};

/// Cut any finer to fit the memory, slices would mostly repeat each other's work.
const MOST_SLICES: f64 = 10.0;

/// A job of this size may be guessed too large, and soon finds out by trying.
const SMALL_JOB_BYTES: f64 = 3e9;

/// What is left of a count, by meaning alone: any release can finish it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Remainder {
    order: Vec<u32>,
    slices: Vec<Slice>,
}

/// News from a running count.
pub(crate) enum Event {
    /// The shards are cut. Shards with the same fingerprint fit together.
    Cut { fingerprint: u64 },
    /// So many more paths or cycles were found, and this is left to do.
    Counted { found: BigUint, remainder: Remainder },
}

pub(crate) struct Plan {
    pub model: Model,
    pub(super) schedule: Schedule,
    saved_slices: Option<Vec<Slice>>,
}

impl Plan {
    /// For a job that takes `share` of the time of a count. `None` if another method, which needs
    /// `patience` seconds, would be done by the time a good order is found.
    pub fn new(job: &Job, model: Model, share: f64, patience: f64) -> Result<Option<Self>> {
        let Some(order) = job.pool.install(|| order::find(job, &model, share, patience))? else {
            return Ok(None);
        };
        Ok(Some(Self { schedule: Schedule::new(&model, order)?, model, saved_slices: None }))
    }

    /// As [`new`](Self::new), where there is no other method.
    pub fn patient(job: &Job, model: Model, share: f64) -> Result<Self> {
        Self::new(job, model, share, f64::INFINITY).map(|plan| plan.expect("patience has no end"))
    }

    pub fn resume(model: Model, remainder: Remainder) -> Result<Self> {
        Ok(Self {
            schedule: Schedule::new(&model, remainder.order)?,
            model,
            saved_slices: Some(remainder.slices),
        })
    }

    pub fn guess(&self) -> Guess {
        order::guess(&self.model, &self.schedule.order)
    }

    pub(super) fn budget(&self, job: &Job) -> Result<Arc<Budget>> {
        check_fits(job, 8.0 * self.guess().signatures)?;
        let weight_of = |step: &Arc<super::step::Step>| {
            step.choices.iter().map(|choice| choice.weight).sum::<u32>()
        };
        let count_bits: usize = self
            .schedule
            .steps
            .iter()
            .map(|step| weight_of(step).max(1).ilog2() as usize + 1)
            .sum();
        Ok(Budget::new(job.memory(), count_bits / 32 + 3))
    }

    /// Counts the shard's paths or cycles, and returns the number of states made on the way.
    /// With `is_saved`, the work is cut up so that little is lost to a crash.
    pub fn count(
        &self,
        job: &Job,
        shard: Shard,
        is_saved: bool,
        mut on_event: impl FnMut(Event) + Send,
    ) -> Result<u64> {
        check_fits(job, 4.0 * self.guess().peak_states / MOST_SLICES)?;
        let budget = self.budget(job)?;
        let sweep = Sweep { job, budget: &budget, steps: &self.schedule.steps };
        job.pool.install(|| {
            let (layers, mut pending) = match &self.saved_slices {
                Some(slices) => (sweep.live_layers()?, slices.clone()),
                None if shard == Shard::WHOLE => (sweep.live_layers()?, vec![Slice::whole()]),
                None => self.layers_of_shard(sweep, shard, &mut on_event)?,
            };
            let mut slicer = Slicer::new(sweep, &layers)?;
            while !pending.is_empty() {
                let found = slicer.work_on(&mut pending, is_saved)?;
                let remainder =
                    Remainder { order: self.schedule.order.clone(), slices: pending.clone() };
                on_event(Event::Counted { found, remainder });
            }
            Ok(slicer.states_made)
        })
    }

    /// Every shard repeats all that comes before the cut. So the cut is made on the way out, by
    /// guessed sizes, and not once the live signatures and their bounds are known.
    fn layers_of_shard(
        &self,
        sweep: Sweep,
        shard: Shard,
        on_event: &mut impl FnMut(Event),
    ) -> Result<(Layers, Vec<Slice>)> {
        let bounds = order::layer_sizes(&self.model, &self.schedule.order);
        let mut profile = Profile::guessed(bounds);
        let mut cut = None;
        let layers = sweep.live_layers_with(|layer, signatures| {
            if layer != profile.widest {
                return Ok(signatures);
            }
            profile.guess_weights(&signatures);
            let shape = self
                .schedule
                .order
                .iter()
                .map(|&vertex| vertex as usize)
                .chain([layer, signatures.len()]);
            let shape: Vec<u8> = shape.flat_map(|number| (number as u64).to_le_bytes()).collect();
            on_event(Event::Cut { fingerprint: xxh3_64(&shape) });
            let pieces = Cut::pieces(
                sweep,
                &signatures,
                &profile,
                shard.count(),
                [shard.index()].into_iter(),
            )?;
            cut = pieces.into_iter().next().map(|(cut, _)| cut);
            sweep.filter(&signatures, |signature| {
                cut.as_ref().is_some_and(|cut| cut.keeps(signature))
            })
        })?;
        Ok((layers, cut.into_iter().map(Slice::of_shard).collect()))
    }
}

/// Refuses at once what would only run out of memory after minutes.
fn check_fits(job: &Job, bytes: f64) -> Result<()> {
    if bytes <= (job.memory() as f64).max(SMALL_JOB_BYTES) {
        return Ok(());
    }
    let (needed, allowed) = (in_mebibytes(bytes), in_mebibytes(job.memory() as f64));
    Err(Error::OutOfReach(format!(
        "the frontier engine would need about {needed}, and may use {allowed}"
    )))
}
