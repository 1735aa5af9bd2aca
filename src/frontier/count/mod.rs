//! Counting: runs a plan's steps from the empty board to the finished one.

mod branches;
mod costs;
mod cut;
mod fit;
mod lengths;
mod refine;
mod saving;
mod slicer;
mod slices;
#[cfg(test)]
mod tests;

use num_bigint::BigUint;
use serde::{Deserialize, Serialize};

pub(crate) use self::branches::Branches;
use self::cut::{Cut, CutPlace};
pub(crate) use self::fit::Fit;
use self::fit::{MOST_SLICES, Room, relief};
pub(crate) use self::lengths::Trunk;
pub(crate) use self::slicer::CountOptions;
use self::slicer::Slicer;
use self::slices::Slice;
use super::failure::{Failure, Result};
use super::plan::model::Model;
use super::plan::order::{self, OrderTuning};
use super::plan::{BYTES_PER_SIGNATURE, FrontierPlan, SMALL_JOB_BYTES};
use super::step::bounds::StateBounds;
use super::step::choices::loose_ends;
use super::step::layers::{Layers, Pass};
use super::step::pairing::{MAX_ENDS, pairings};
use crate::error::invalid;
use crate::fingerprint;
use crate::run::{Job, Shard, Tile};

/// So many are found in about a second.
const FEW_SIGNATURES: f64 = 6e6;
/// How many times too high a guess at the bytes of a layer can be.
const MOST_EXCESS: f64 = 3.0;
/// Writing a byte and reading it back, at about 1 GB/s.
const SECONDS_PER_STREAMED_BYTE: f64 = 2e-9;

/// What is left of a count. It names sets of tours and not units of work, so that any later
/// release can finish it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct PendingSlices {
    order: Vec<u32>,
    slices: Vec<Slice>,
    /// After how many steps of the last slice a layer was saved. It only shows progress: the layer's
    /// own file says what it belongs to.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    layer: Option<usize>,
    /// Whether the slices are of [`Model::with_centre_last`].
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub centre_is_last: bool,
}

impl PendingSlices {
    /// The plan that these are slices of.
    pub fn plan(&self, model: Model) -> Result<FrontierPlan> {
        let model = if self.centre_is_last { model.with_centre_last() } else { Some(model) };
        let Some(model) = model else { invalid!("the saved work does not fit the board") };
        FrontierPlan::with_order(model, self.order.clone())
    }
}

/// What a count would take.
pub(crate) struct Needs {
    /// On one core.
    pub seconds: f64,
    pub memory_bytes: f64,
    pub fit: Result<Fit>,
}

/// News from a running count.
pub(crate) enum Event {
    /// The shards are cut. Shards with the same fingerprint fit together.
    Cut { fingerprint: u64, tile: Tile },
    /// So many more paths or cycles were found, and this is left to do.
    Counted { found: BigUint, pending: PendingSlices },
}

impl FrontierPlan {
    /// Counts the shard's paths or cycles, or only those that are left if it is `resumed`. Returns
    /// the number of states made on the way.
    pub fn count(
        &self,
        job: &Job,
        shard: Shard,
        resumed: Option<PendingSlices>,
        options: CountOptions,
        mut on_event: impl FnMut(Event) + Send,
    ) -> Result<u64> {
        self.check_count_fits(job, shard)?;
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
            let mut slicer =
                Slicer::new(pass, &layers, options, costs::bits_per_step(&self.model.graph))?;
            let mut report = |found, slices: &[Slice], layer| {
                let pending = PendingSlices {
                    order: self.order().to_vec(),
                    slices: slices.to_vec(),
                    layer,
                    centre_is_last: self.model.has_centre_last(),
                };
                on_event(Event::Counted { found, pending });
            };
            while !slices.is_empty() {
                let before = slices.clone();
                let found = slicer.work_on(&mut slices, &mut |layer| {
                    report(BigUint::ZERO, &before, Some(layer))
                })?;
                report(found, &slices, None);
            }
            Ok(slicer.states_made)
        })
    }

    /// Fails at once if a count plainly cannot fit, even in slices.
    fn check_count_fits(&self, job: &Job, shard: Shard) -> Result<()> {
        let guess = self.guess(&OrderTuning::COUNTING);
        self.check_fits(job, BYTES_PER_SIGNATURE * guess.signatures)?;
        let bounds = self.guessed_bounds();
        let (widths, shards) = (bounds.widths(), shard.count() as f64);
        if job.scratch().is_none() {
            // The guess at the states can be several times too high, so each is taken to need one byte.
            let bytes = guess.peak_states / relief(shards, widths);
            return self.check_fits(job, bytes / relief(MOST_SLICES, widths));
        }
        let bytes = self.costs_of(&bounds).peak_bytes() / relief(shards, widths) / MOST_EXCESS;
        if bytes > SMALL_JOB_BYTES {
            let room = Room::new(job.memory() as f64, job.scratch());
            // If even the least is too much, the message should have the likely size.
            room.fit(bytes, widths).or_else(|_| room.fit(MOST_EXCESS * bytes, widths))?;
        }
        Ok(())
    }

    /// Where the signatures are few, they are found, and give real bounds. Otherwise all is guessed
    /// from the order.
    pub fn needs(&self, job: &Job, shard: Shard) -> Result<Needs> {
        let bounds =
            match (self.all_signatures() < FEW_SIGNATURES).then(|| self.measured_bounds(job)) {
                Some(Err(Failure::OutOfMemory { .. })) | None => self.guessed_bounds(),
                Some(bounds) => bounds?,
            };
        let costs = self.costs_of(&bounds);
        let for_signatures = BYTES_PER_SIGNATURE * self.guess(&OrderTuning::COUNTING).signatures;
        let memory = job.memory() as f64;
        let room = Room::new((0.85 * memory - for_signatures).max(memory / 4.0), job.scratch());
        let widths = bounds.widths();
        let peak = costs.peak_bytes() / relief(shard.count() as f64, widths);
        let whole = peak + for_signatures;
        let least = |failure| room.fit(peak / MOST_EXCESS, widths).map_err(|_| failure);
        let fit = room.fit(peak, widths).or_else(least).and_then(|fit| {
            let is_cut_in_vain = fit.pieces as f64 > MOST_EXCESS * relief(MOST_SLICES, widths);
            self.check_fits(job, if is_cut_in_vain { whole } else { 0.0 })?;
            self.check_count_fits(job, shard).map(|()| fit)
        });
        // Slices repeat about a quarter of the count for each halving.
        let halvings = fit.as_ref().map_or(0.0, |fit| (fit.pieces as f64).log2());
        let is_on_disk = fit.as_ref().is_ok_and(|fit| fit.disk_bytes > 0.0);
        let streamed: f64 = costs.bytes.iter().map(|bytes| (bytes - room.memory).max(0.0)).sum();
        Ok(Needs {
            seconds: costs.total_seconds() * (1.0 + halvings / 4.0)
                + if is_on_disk { streamed * SECONDS_PER_STREAMED_BYTE } else { 0.0 },
            memory_bytes: if fit.is_ok() { whole.min(memory) } else { whole },
            fit,
        })
    }

    /// Every shard repeats the work that comes before its cut. So the cut is made early, by guessed
    /// sizes, while the signatures are first being found.
    fn layers_of_shard(
        &self,
        pass: Pass,
        shard: Shard,
        on_event: &mut impl FnMut(Event),
    ) -> Result<(Layers, Vec<Slice>)> {
        let mut sizes = order::layer_sizes(&self.model, self.order());
        let place = if self.is_cut_as_released() {
            CutPlace::widest(&sizes)
        } else {
            // Later layers have longer counts, and it is their bytes that must fit.
            let layers = Vec::from_iter(sizes.iter().map(|&states| (0.0, states)));
            sizes = self.costs_of(&StateBounds::of_sizes(&layers)).bytes;
            CutPlace::central(&sizes)
        };
        let mut cut = None;
        let layers = pass.live_layers_with(|layer, signatures| {
            if layer != place.layer {
                return Ok(signatures);
            }
            let weights = Vec::from_iter(
                signatures
                    .iter()
                    .map(|&signature| pairings(loose_ends(signature).min(MAX_ENDS)) as u32),
            );
            let order = self.order().iter().map(|&vertex| vertex.into());
            let shape = order.chain([layer as u64, signatures.len() as u64]);
            let (fingerprint, wanted) =
                (fingerprint::of_numbers(shape), [shard.index()].into_iter());
            let (piece, share) =
                Cut::pieces(pass, place, &signatures, &weights, shard.count(), wanted)?.remove(0);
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
