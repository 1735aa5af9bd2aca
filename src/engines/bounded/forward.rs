//! The first pass: finds the signatures that can be reached, and that the bounds do not rule out.

use super::attempt::Attempt;
use super::bounds::{Bounds, PARTS};
use super::outlook::Outlook;
use super::pool::{Probe, ProbePool};
use super::step::BoundedStep;
use super::store::{self, Buckets, Claimed, Index, PassResult};
use crate::base::cpu;

/// A bucket and its successors should fit in a core's cache.
const BUCKET_SIZE: usize = 1024;
const SMALLEST_SAMPLE: usize = 2000;
const SAMPLED_ONE_IN: usize = 300;
/// Bounds that drop less of a layer are not worth applying.
const DROPPED_ONE_IN: usize = 50;

#[derive(Clone, Copy)]
#[repr(C, packed(4))]
pub(super) struct Reached<const WORDS: usize> {
    pub signature: [u64; WORDS],
    /// The least so far in each ledger.
    pub costs: [i16; 2],
}

/// The signatures before a step, in buckets by their families in it.
pub(super) type BucketedLayer<const WORDS: usize> = Buckets<Reached<WORDS>>;

/// The bounds of one ledger at one layer.
struct CostFilter<'a> {
    outlook: Outlook<'a>,
    bounds: Vec<Bounds>,
}

impl Attempt<'_> {
    /// Adds the layer before each step to `layers`.
    pub fn forward<const WORDS: usize>(
        &self,
        steps: &[BoundedStep<WORDS>],
        layers: &mut Vec<BucketedLayer<WORDS>>,
    ) -> PassResult<()> {
        let job = self.job;
        let mut pools = Vec::from_iter(self.ledgers.iter().map(|(_, pool)| pool.clone()));
        let mut parts =
            vec![Claimed::of(job, vec![Reached { signature: [0; WORDS], costs: [0; 2] }])?];
        for (index, step) in steps.iter().enumerate() {
            let size: usize = parts.iter().map(|part| part.items.len()).sum();
            let bits = (size / BUCKET_SIZE).next_power_of_two().ilog2();
            layers.push(Buckets::new(job, parts, bits, |reached| step.family(reached.signature))?);
            let layer = &layers[index];
            let sieves = self.sieves(&mut pools, index + 1, layer, step)?;
            parts = layer.in_runs(|buckets| {
                let mut kept = Claimed::new(job);
                let mut expander = Expander::default();
                let mut rows = Vec::new();
                for bucket in buckets {
                    job.check()?;
                    let made = expander.expand(self, index + 1, layer, bucket, step);
                    for (ledger, sieve) in sieves.iter().enumerate() {
                        self.sift(ledger, sieve, made, &mut rows);
                    }
                    kept.items.extend_from_slice(made);
                    kept.settle()?;
                }
                kept.finished()
            })?;
            if let Some((width, sieve)) = self.beam.zip(sieves.first()) {
                parts = vec![Claimed::of(job, most_promising(&parts, sieve, width))?];
            }
            self.after_step(0, index);
        }
        Ok(())
    }

    /// Fits each ledger's bounds to a sample of what a step makes.
    fn sieves<const WORDS: usize>(
        &self,
        pools: &mut [ProbePool],
        next: usize,
        layer: &BucketedLayer<WORDS>,
        step: &BoundedStep<WORDS>,
    ) -> PassResult<Vec<CostFilter<'_>>> {
        if !self.is_bounded() {
            return Ok(Vec::new());
        }
        let wanted = SMALLEST_SAMPLE + layer.len() / SAMPLED_ONE_IN;
        let mut made = Vec::new();
        let mut expander = Expander::default();
        let mut buckets = 0;
        while made.len() < 4 * wanted && buckets < 1 << layer.bits {
            made.extend_from_slice(expander.expand(self, next, layer, buckets, step));
            buckets += 1;
        }
        let mut sieves = Vec::new();
        for (index, ((ledger, _), pool)) in self.ledgers.iter().zip(pools).enumerate() {
            if next > ledger.last_layer {
                break;
            }
            let outlook = Outlook::new(self.layout, self.automata, ledger, next);
            let probe = |reached: &Reached<WORDS>| {
                let mut rows = Vec::new();
                outlook.find_rows(reached.signature, &mut rows);
                Probe { rows, room: self.room(index, &outlook, reached) }
            };
            let sample = made.iter().step_by((made.len() / wanted).max(1)).map(probe).collect();
            let bounds =
                pool.refit(self.job, &outlook, sample, (made.len() << layer.bits) / buckets)?;
            let mut sieve = CostFilter { outlook, bounds };
            let before = made.len();
            self.sift(index, &sieve, &mut made, &mut Vec::new());
            if before - made.len() < before / DROPPED_ONE_IN && self.beam.is_none() {
                sieve.bounds.clear();
            }
            sieves.push(sieve);
        }
        Ok(sieves)
    }

    /// How much the cost to go may be, in parts.
    #[inline(always)]
    fn room<const WORDS: usize>(
        &self,
        ledger: usize,
        outlook: &Outlook,
        reached: &Reached<WORDS>,
    ) -> i32 {
        self.limit * PARTS - i32::from(reached.costs[ledger]) * (PARTS / outlook.ledger.grain)
    }

    fn sift<const WORDS: usize>(
        &self,
        ledger: usize,
        sieve: &CostFilter,
        made: &mut Vec<Reached<WORDS>>,
        rows: &mut Vec<u32>,
    ) {
        if sieve.bounds.is_empty() {
            return;
        }
        cpu::tuned!(sift_signatures, {
            let mut kept = 0;
            'signatures: for index in 0..made.len() {
                let reached = made[index];
                let room = self.room(ledger, &sieve.outlook, &reached);
                sieve.outlook.find_rows(reached.signature, rows);
                for bounds in &sieve.bounds {
                    if bounds.highest_at(rows) > room {
                        continue 'signatures;
                    }
                }
                made[kept] = reached;
                kept += 1;
            }
            made.truncate(kept);
        });
    }
}

/// One thread's means of taking a bucket through a step.
#[derive(Default)]
struct Expander<const WORDS: usize> {
    made: Vec<Reached<WORDS>>,
    index: Index,
    rows: Vec<usize>,
}

impl<const WORDS: usize> Expander<WORDS> {
    /// Each successor in the slice once, with its least costs.
    fn expand(
        &mut self,
        attempt: &Attempt,
        next: usize,
        layer: &BucketedLayer<WORDS>,
        bucket: usize,
        step: &BoundedStep<WORDS>,
    ) -> &mut Vec<Reached<WORDS>> {
        let Self { made, index, rows } = self;
        made.clear();
        cpu::tuned!(expand_signatures, {
            for &Reached { signature, costs } in layer.bucket(bucket).flatten() {
                step.successors(
                    signature,
                    rows,
                    #[inline(always)]
                    |_, effect| {
                        let [cost, other] =
                            [0, 1].map(|ledger| i32::from(costs[ledger]) + effect.costs[ledger]);
                        if cost <= attempt.limit {
                            let costs = [cost as i16, other.min(i16::MAX.into()) as i16];
                            made.push(Reached { signature: effect.signature, costs });
                        }
                    },
                );
            }
            index.clear_for(made.len());
            let mut kept = 0;
            for place in 0..made.len() {
                let Reached { signature, costs } = made[place];
                let cell = index
                    .cell(store::hash(&signature), |known| { made[known].signature } == signature);
                if *cell == Index::VACANT {
                    (*cell, made[kept]) = (kept as u32, made[place]);
                    kept += 1;
                } else {
                    let known = &mut made[*cell as usize];
                    known.costs = [known.costs[0].min(costs[0]), known.costs[1].min(costs[1])];
                }
            }
            made.truncate(kept);
        });
        if attempt.slice.cuts_at(next) {
            made.retain(|&Reached { signature, .. }| attempt.slice.holds(next, &signature));
        }
        made
    }
}

/// The signatures with the lowest bounds on their whole cost.
fn most_promising<const WORDS: usize>(
    parts: &[Claimed<Reached<WORDS>>],
    sieve: &CostFilter,
    width: usize,
) -> Vec<Reached<WORDS>> {
    let mut all = Vec::from_iter(parts.iter().flat_map(|part| &part.items).copied());
    let mut rows = Vec::new();
    if all.len() > width {
        all.sort_by_cached_key(|&Reached { signature, costs }| {
            sieve.outlook.find_rows(signature, &mut rows);
            i32::from(costs[0]) * PARTS + sieve.bounds[0].highest_at(&rows)
        });
        all.truncate(width);
    }
    all
}
