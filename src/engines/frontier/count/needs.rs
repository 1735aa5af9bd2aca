//! Says what a count needs, before any state is made. This is the one judge of whether it fits.

use std::sync::Arc;

use super::costs::Costs;
use super::cut::CutPlace;
use super::fit::Room;
use super::slicer::MOST_REPETITION;
use super::{FrontierCount, Start};
use crate::base::error::Error;
use crate::engines::frontier::failure::{Failure, Result, unless_out_of_memory};
use crate::engines::frontier::plan::FrontierPlan;
use crate::engines::frontier::plan::order;
use crate::engines::frontier::step::bounds::StateBounds;
use crate::engines::frontier::step::layers::Pass;
use crate::run::memory::Account;
use crate::run::{Estimate, Job, pace};

/// So many signatures are found in a second or two. Where memory may be short, more are worth finding.
const FEW_SIGNATURES: f64 = 2e7;
const MANY_SIGNATURES: f64 = 6e7;
/// A shard of half a sweep is badly guessed, and is worth a minute of finding them.
const MOST_SIEVED_SIGNATURES: f64 = 1e9;
/// How many times too high or too low a guess at the size of a layer can be.
const MOST_EXCESS: f64 = 3.0;
/// A job of up to this size is never refused by a guess, since it soon finds out by trying.
const SMALL_JOB_BYTES: f64 = 3e9;
/// For each guessed signature, the bytes that it takes to find them all, and to keep the live ones.
const BYTES_TO_FIND: f64 = 16.0;
const BYTES_TO_KEEP: f64 = 2.5;
/// Under a cap too low even to plan in, advice is planned in so much of what the program itself may take.
const BYTES_FOR_ADVICE: usize = 5 << 20;
/// The rest is for the tables that renumber pairings, and for sums.
const SHARE_FOR_LAYERS: f64 = 0.85;
/// The disk must have room for the bounds, but the layers of a large half sweep fill about this share of them.
const FILL_OF_HALF: f64 = 0.35;
/// A cap is advised only if slices then repeat no more work than this.
const ADVISED_REPETITION: f64 = 4.0;

/// All that decides what a count needs.
pub(super) struct Sizes {
    costs: Costs,
    /// The bytes that it takes to find the signatures, and to keep them.
    finding: f64,
    keeping: f64,
    /// How many steps away a cut still thins the layers, which is about the width of the frontier. With 0, there are no slices.
    reach: f64,
    is_half: bool,
    is_measured: bool,
    /// Set where it has turned out that even the signatures do not fit.
    has_failed: bool,
}

/// How a count is made to fit, with one core's time.
struct Arrangement {
    seconds: f64,
    memory: f64,
    disk: f64,
    slices: usize,
}

impl Arrangement {
    fn estimate(&self, job: &Job) -> Estimate {
        let plain = Estimate::new("frontier", job.wall_seconds(self.seconds), self.memory);
        Estimate { disk_bytes: self.disk, slices: self.slices, ..plain }
    }
}

impl FrontierCount {
    /// Guesses the sizes of the layers from the order. Where it is quick or where memory may be short,
    /// it finds their signatures, which give real bounds. If it `is_next` to run, it keeps those.
    pub fn estimate(&mut self, job: &Job, is_next: bool) -> Result<Estimate> {
        let guessed = self.guessed_sizes();
        let is_ample =
            MOST_EXCESS * (guessed.finding + guessed.costs.peak_bytes()) < job.memory.free() as f64;
        let is_measured =
            self.resumed.is_none() && (is_next || !is_ample) && self.is_quick_to_measure(is_ample);
        let sizes = if is_measured { job.pool.install(|| self.sizes(job))? } else { guessed };
        self.start.take_if(|_| !is_next);
        Ok(sizes.estimate(job, &self.plan))
    }

    fn is_quick_to_measure(&self, is_ample: bool) -> bool {
        let most = match is_ample {
            _ if self.is_sieved() => MOST_SIEVED_SIGNATURES,
            true => FEW_SIGNATURES,
            false => MANY_SIGNATURES,
        };
        // The signatures are kept for the count, so they must be those of its final order.
        !self.will_reorder() && self.plan.all_signatures() * self.share_of_signatures() < most
    }

    /// In the wide layers, a sieve knows about one of a pattern's two halves.
    fn share_of_signatures(&self) -> f64 {
        if self.is_sieved() { (self.shard.count() as f64).sqrt().recip() } else { 1.0 }
    }

    fn guessed_sizes(&self) -> Sizes {
        let whole =
            Sizes::guessed(&self.plan, self.plan.guessed_costs().branched(&self.root.times()));
        let left: f64 = self.resumed.iter().flatten().map(|slice| slice.share).sum();
        let mut costs = whole.thinned(whole.costs.clone(), self.shard.count());
        if left > 0.0 {
            costs.seconds.iter_mut().for_each(|seconds| *seconds *= left);
        }
        let share = self.share_of_signatures();
        Sizes { costs, finding: share * whole.finding, keeping: share * whole.keeping, ..whole }
    }

    /// The measured sizes, unless that would take long or the signatures do not fit.
    pub(super) fn sizes(&mut self, job: &Job) -> Result<Sizes> {
        if !self.is_quick_to_measure(false) {
            return Ok(self.guessed_sizes());
        }
        let mut sizes = self.measured_sizes(job, &job.memory)?;
        if sizes.has_failed && job.memory.total() < BYTES_FOR_ADVICE {
            sizes = Sizes {
                has_failed: true,
                ..self.measured_sizes(job, &Account::of_bytes(BYTES_FOR_ADVICE))?
            };
        }
        Ok(sizes)
    }

    fn measured_sizes(&mut self, job: &Job, account: &Arc<Account>) -> Result<Sizes> {
        let guessed = self.guessed_sizes();
        let claimed = account.claimed();
        let mut reached = 0;
        let measured = self.find_start(job, account, &mut reached).and_then(|start| {
            let pass = Pass { job, budget: &start.budget, steps: &self.plan.schedule.steps };
            Ok((StateBounds::likely(pass, &start.layers, &self.plan.model)?, start))
        });
        let Some((bounds, start)) = unless_out_of_memory(measured)? else {
            // What is still to come grows somewhat faster than its guess does.
            let layers = order::guessed_layers(&self.plan.model, self.plan.order());
            let sizes = |layers: &[(f64, f64)]| {
                let signatures = layers.iter().map(|layer| layer.0);
                [signatures.clone().fold(1.0, f64::max), signatures.sum()]
            };
            // Both the widest layer and all of them together take room.
            let ([widest, all], [widest_reached, all_reached]) =
                (sizes(&layers), sizes(&layers[..reached.max(1)]));
            let growth = (widest / widest_reached).max(all / all_reached);
            let grown = account.total() as f64 * growth.powf(1.25);
            let finding = grown.min(MOST_EXCESS * guessed.finding).max(account.total() as f64);
            let costs = guessed.costs.scaled(|_| (finding / guessed.finding).min(1.0));
            return Ok(Sizes {
                has_failed: true,
                finding,
                keeping: finding / 4.0,
                costs,
                ..guessed
            });
        };
        let sizes = Sizes {
            costs: self.plan.costs_of(&bounds).branched(&self.root.times()),
            finding: (start.budget.peak() - claimed) as f64,
            keeping: (account.claimed() - claimed) as f64,
            is_measured: true,
            ..guessed
        };
        self.start = Some(Start { bounds: Some(bounds), ..start });
        Ok(sizes)
    }
}

impl Sizes {
    pub fn guessed(plan: &FrontierPlan, costs: Costs) -> Self {
        let signatures = plan.distinct_signatures();
        // Real layers grow faster than their guess, and pass it at about 9x10.
        let growth = (costs.peak_states() / 5e9).powf(0.25).max(1.0);
        Self {
            costs: costs.scaled(|_| growth),
            finding: BYTES_TO_FIND * signatures,
            keeping: BYTES_TO_KEEP * signatures,
            reach: order::width(&plan.model.graph, plan.order()) as f64,
            is_half: plan.model.half.is_some(),
            is_measured: false,
            has_failed: false,
        }
    }

    /// For a count that cannot be cut into slices.
    pub fn uncut(self) -> Self {
        Self { reach: 0.0, ..self }
    }

    /// A count is refused only if it could not fit even were the sizes much too high. One that is
    /// merely unlikely to fit is tried, and its estimate has a caution.
    pub fn estimate(&self, job: &Job, plan: &FrontierPlan) -> Estimate {
        let memory = job.memory.total() as f64;
        let is_hopeless = self.is_hopeless(job, memory);
        let likely = self.arrange(job, memory, 1.0, MOST_REPETITION);
        let mut estimate = match &likely {
            Ok(arrangement) => arrangement.estimate(job),
            Err(_) => {
                let mut seconds = job.wall_seconds(self.costs.total_seconds());
                if !is_hopeless {
                    // It will be tried, in at least as many slices as it is too large.
                    seconds *= (self.bytes_in_one_piece() / memory).clamp(1.0, MOST_REPETITION);
                }
                Estimate::new("frontier", seconds, self.bytes_in_one_piece())
            }
        };
        estimate.order = plan.order().to_vec();
        estimate.margin = self.margin(estimate.slices > 1 || likely.is_err());

        let is_safe = self.arrange(job, memory, self.safety(), ADVISED_REPETITION).is_ok();
        if is_safe && !is_hopeless {
            return estimate;
        }
        let reason = Error::from(match likely {
            Err(failure @ Failure::OutOfDisk(_)) => failure,
            _ => self.shortage(job),
        });
        if is_hopeless {
            estimate.objection = Some(reason.to_string());
        } else {
            estimate.caution = Some(format!("it may be that {reason}"));
        }
        estimate
    }

    fn bytes_in_one_piece(&self) -> f64 {
        self.finding.max(self.keeping + self.costs.peak_bytes())
    }

    fn is_hopeless(&self, job: &Job, memory: f64) -> bool {
        let is_large = self.bytes_in_one_piece() > MOST_EXCESS * SMALL_JOB_BYTES;
        let at_best = self.arrange(job, memory, 1.0 / MOST_EXCESS, MOST_REPETITION / MOST_EXCESS);
        self.has_failed || (is_large && at_best.is_err())
    }

    /// How many times too high or too low the estimate may be. Errors in the sizes decide how many slices
    /// there are, and so add up.
    fn margin(&self, is_sliced: bool) -> f64 {
        match (self.is_measured, is_sliced) {
            (true, false) => 3.0,
            (true, true) | (false, false) => 10.0,
            (false, true) => 30.0,
        }
    }

    /// How many times their predicted size the layers are allowed, where they must be sure to fit.
    fn safety(&self) -> f64 {
        if self.is_measured { 1.3 } else { 2.0 }
    }

    /// Says that the memory is too little, and finds the least that is sure to do.
    pub fn shortage(&self, job: &Job) -> Failure {
        let allowed = job.memory.total();
        let mut memories =
            std::iter::successors(Some(1.25 * allowed.max(1 << 20) as f64), |memory| {
                Some(1.1 * memory)
            });
        let will_do = |&memory: &f64| {
            memory > 1e18 || self.arrange(job, memory, self.safety(), ADVISED_REPETITION).is_ok()
        };
        let shortage = Error::from(Failure::OutOfMemory {
            needed: memories.find(will_do).unwrap_or_default(),
            allowed,
        });
        let or_disk =
            if job.scratch().is_none() { ". With `scratch=DIR`, less may do" } else { "" };
        Error::OutOfReach(format!("{shortage}{or_disk}")).into()
    }

    /// Does on paper what the slicer will do, for sizes that are `scale` times these.
    fn arrange(
        &self,
        job: &Job,
        memory: f64,
        scale: f64,
        most_repetition: f64,
    ) -> Result<Arrangement> {
        let too_little = || Failure::OutOfMemory { needed: 0.0, allowed: 0 };
        if scale * self.finding > memory {
            return Err(too_little());
        }
        let room = Room::new(SHARE_FOR_LAYERS * (memory - scale * self.keeping), job.scratch());
        let mut costs = self.costs.clone().scaled(|_| scale);
        let most_seconds = most_repetition * costs.total_seconds();
        let mut slices = 1;
        loop {
            let fit = room.fit(costs.peak_bytes(), costs.widths())?;
            let seconds = slices as f64 * costs.total_seconds();
            if fit.disk_bytes > 0.0 && fit.pieces == 1 || costs.peak_bytes() <= room.memory {
                let fill = if self.is_half { FILL_OF_HALF } else { 1.0 };
                let streamed: f64 =
                    costs.bytes.iter().map(|bytes| (fill * bytes - room.memory).max(0.0)).sum();
                return Ok(Arrangement {
                    seconds: seconds + slices as f64 * streamed * pace::STREAMED_BYTE,
                    memory: self.finding.max(self.keeping + costs.peak_bytes()).min(memory),
                    disk: fit.disk_bytes,
                    slices,
                });
            }
            slices = slices.saturating_mul(fit.pieces);
            costs = self.thinned(costs, fit.pieces);
            if fit.pieces == 1
                || slices as f64 * costs.total_seconds() > most_seconds
                || self.reach == 0.0
            {
                return Err(too_little());
            }
        }
    }

    /// One of so many pieces. It has its share of the layer that is cut, and more of those further off.
    fn thinned(&self, costs: Costs, pieces: usize) -> Costs {
        let cut = CutPlace::central(&costs.bytes, self.is_half).layer;
        let nearness =
            |layer: usize| (1.0 - layer.abs_diff(cut) as f64 / self.reach.max(1.0)).max(0.0);
        costs.scaled(|layer| (pieces as f64).powf(-nearness(layer)))
    }
}
