//! Counting: runs a plan's steps from the empty board to the finished one.

mod costs;
mod cut;
mod lengths;
mod slices;

use num_bigint::BigUint;
use serde::{Deserialize, Serialize};

use self::costs::Costs;
use self::cut::Cut;
pub(crate) use self::lengths::Trunk;
use self::slices::{Slice, Slicer};
use super::failure::{Failure, Result};
use super::plan::FrontierPlan;
use super::plan::order::{self, OrderTuning};
use super::step::bounds::StateBounds;
use super::step::gather::BucketTuning;
use super::step::layers::{Layers, Pass};
use crate::fingerprint;
use crate::run::{Job, Shard, Tile};

/// Cut any finer to fit the memory, slices would mostly repeat each other's work.
const MOST_SLICES: f64 = 10.0;
/// So many are found in about a second.
const FEW_SIGNATURES: f64 = 6e6;

/// What is left of a count. It names sets of tours and not units of work, so that any later
/// release can finish it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct PendingSlices {
    pub order: Vec<u32>,
    slices: Vec<Slice>,
}

/// News from a running count.
pub(crate) enum Event {
    /// The shards are cut. Shards with the same fingerprint fit together.
    Cut { fingerprint: u64, tile: Tile },
    /// So many more paths or cycles were found, and this is left to do.
    Counted { found: BigUint, pending: PendingSlices },
}

impl FrontierPlan {
    /// Counts the shard's paths or cycles, or only those that are left if it is `resumed`. With
    /// `is_saved`, the work is cut up so that little is lost to a crash. Returns the number of
    /// states made on the way.
    pub fn count(
        &self,
        job: &Job,
        shard: Shard,
        resumed: Option<PendingSlices>,
        is_saved: bool,
        mut on_event: impl FnMut(Event) + Send,
    ) -> Result<u64> {
        self.check_count_fits(job)?;
        let budget = self.budget(job)?;
        let pass = Pass { job, budget: &budget, steps: &self.schedule.steps };
        job.pool.install(|| {
            let (layers, mut slices) = match resumed {
                Some(pending) => {
                    (layers_within(pass, Slice::common_cut(&pending.slices))?, pending.slices)
                }
                None if shard == Shard::WHOLE => (pass.live_layers()?, vec![Slice::whole()]),
                None => self.layers_of_shard(pass, shard, &mut on_event)?,
            };
            let mut slicer = Slicer::new(
                pass,
                &layers,
                BucketTuning::COUNTING,
                costs::bits_per_step(&self.model.graph),
            )?;
            while !slices.is_empty() {
                let found = slicer.work_on(&mut slices, is_saved)?;
                let pending =
                    PendingSlices { order: self.order().to_vec(), slices: slices.clone() };
                on_event(Event::Counted { found, pending });
            }
            Ok(slicer.states_made)
        })
    }

    /// Fails at once if a count plainly cannot fit in memory, even in slices.
    pub fn check_count_fits(&self, job: &Job) -> Result<()> {
        let guess = self.guess(&OrderTuning::COUNTING);
        self.check_fits(job, (4.0 * guess.peak_states / MOST_SLICES).max(8.0 * guess.signatures))
    }

    /// One core's time for a count in one piece, and its memory. Where the signatures are few, they
    /// are found, and give real bounds. Otherwise both are guessed from the order.
    pub fn cost(&self, job: &Job) -> Result<(f64, f64)> {
        let bits_per_step = costs::bits_per_step(&self.model.graph);
        let guessed = order::guessed_layers(&self.model, self.order());
        let measured = || {
            let budget = self.budget(job)?;
            let pass = Pass { job, budget: &budget, steps: &self.schedule.steps };
            job.pool.install(|| StateBounds::new(pass, &pass.live_layers()?))
        };
        let bounds = match (self.all_signatures() < FEW_SIGNATURES).then(measured) {
            Some(Err(Failure::OutOfMemory { .. })) | None => StateBounds::of_sizes(&guessed),
            Some(bounds) => bounds?,
        };
        let (costs, signatures) =
            (Costs::new(&bounds, bits_per_step), self.guess(&OrderTuning::COUNTING).signatures);
        Ok((costs.total_seconds(), costs.peak_bytes + 8.0 * signatures))
    }

    /// Every shard repeats the work that comes before its cut. So the cut is made early, by guessed
    /// sizes, while the signatures are first being found.
    fn layers_of_shard(
        &self,
        pass: Pass,
        shard: Shard,
        on_event: &mut impl FnMut(Event),
    ) -> Result<(Layers, Vec<Slice>)> {
        let mut bounds = StateBounds::guessed(order::layer_sizes(&self.model, self.order()));
        let mut cut = None;
        let layers = pass.live_layers_with(|layer, signatures| {
            if layer != bounds.widest {
                return Ok(signatures);
            }
            bounds.guess_weights(&signatures);
            let order = self.order().iter().map(|&vertex| vertex.into());
            let shape = order.chain([layer as u64, signatures.len() as u64]);
            let (fingerprint, wanted) =
                (fingerprint::of_numbers(shape), [shard.index()].into_iter());
            let (piece, share) =
                Cut::pieces(pass, &signatures, &bounds, shard.count(), wanted)?.remove(0);
            on_event(Event::Cut { fingerprint, tile: piece.tile(fingerprint, shard.index() == 0) });
            cut = Some(piece).filter(|_| share > 0.0);
            pass.filter(&signatures, |signature| {
                cut.as_ref().is_some_and(|cut| cut.keeps(signature))
            })
        })?;
        Ok((layers, cut.into_iter().map(Slice::of_shard).collect()))
    }
}

/// The live signatures of the tours that pass a cut, found without ever holding all the others.
fn layers_within(pass: Pass, cut: Option<Cut>) -> Result<Layers> {
    let cut = cut.filter(|cut| cut.fits(pass.steps.len() + 1));
    pass.live_layers_with(|layer, signatures| match &cut {
        Some(cut) if cut.layer == layer => {
            pass.filter(&signatures, |signature| cut.keeps(signature))
        }
        _ => Ok(signatures),
    })
}
