//! Takes one step: builds the next layer of states from the last, on all threads.

use std::sync::Mutex;

use rayon::prelude::*;

use super::choices::{Step, loose_ends};
use super::gather::{BucketTuning, Gatherer, Inflow};
use super::layers::Pass;
use super::pairing::MAX_ENDS;
use super::renumber::Renumbering;
use super::signatures::Finder;
use super::states::{Block, States};
use crate::frontier::budget::Claim;
use crate::frontier::failure::Result;
use crate::run::locked;

/// Enough to even out the threads, yet few enough that half-empty pages do not matter.
const BLOCKS_PER_THREAD: usize = 16;
const BYTES_PER_BLOCK: usize = 1 << 20;
const SMALLEST_BLOCK_BYTES: usize = 1 << 15;
/// A large layer is built in this many waves, and the pages that a wave has used up are reused.
const WAVES: usize = 16;

pub(crate) struct Stepper<'a> {
    pass: Pass<'a>,
    pub tables: Renumbering,
    gatherers: Vec<Mutex<Gatherer>>,
    _claim: Claim,
}

impl<'a> Stepper<'a> {
    pub fn new(pass: Pass<'a>, tuning: BucketTuning) -> Result<Self> {
        let threads = pass.job.threads();
        let table_bytes = (pass.budget.room() / 12).min(256 << 20);
        let scratch_bytes = (pass.budget.room() / 12).min(threads * (16 << 20));
        Ok(Self {
            _claim: pass.budget.claim(table_bytes + scratch_bytes)?,
            pass,
            tables: Renumbering::new(table_bytes),
            gatherers: (0..threads).map(|_| Mutex::new(Gatherer::new(tuning))).collect(),
        })
    }

    /// The states after a step. Unless `keep` is set, `states` is used up.
    pub fn advance(
        &self,
        step: &Step,
        from: &[u64],
        to: &[u64],
        states: &mut States,
        keep: bool,
    ) -> Result<States> {
        let threads = self.pass.job.threads();
        let bytes = states.bytes();
        let blocks = (bytes / BYTES_PER_BLOCK)
            .max((bytes / SMALLEST_BLOCK_BYTES).min(BLOCKS_PER_THREAD * threads));
        let block_len = to.len().div_ceil(blocks.max(1)).next_power_of_two();
        let wave_len = block_len * (to.len() / block_len / WAVES).max(BLOCKS_PER_THREAD * threads);
        let largest_increment =
            step.choices.iter().map(|choice| choice.increment).max().unwrap_or(0);

        let mut next = States { blocks: Vec::new(), block_bits: block_len.trailing_zeros() };
        for wave in to.chunks(wave_len) {
            if !keep {
                states.release_before(
                    from.partition_point(|&s| step.carry_over(s) + largest_increment < wave[0]),
                );
            }
            let blocks = wave
                .par_chunks(block_len)
                .with_max_len(1)
                .map(|chunk| self.block(step, from, states, chunk));
            next.blocks.extend(blocks.collect::<Result<Vec<_>>>()?);
        }
        Ok(next)
    }

    fn block(
        &self,
        step: &Step,
        from: &[u64],
        states: &States,
        signatures: &[u64],
    ) -> Result<Block> {
        self.pass.job.check()?;
        let mut gatherer = locked(&self.gatherers[rayon::current_thread_index().unwrap_or(0)]);
        let mut block = Block::new(self.pass.budget, signatures.len())?;
        let (mut finder, mut inflows) = (Finder::new(step, from), Vec::new());
        for &signature in signatures {
            inflows.clear();
            for (choice, source) in step.predecessors(signature) {
                let Some(index) = finder.find((choice, source)) else { continue };
                inflows.push(Inflow {
                    bucket: states.bucket(index),
                    ends: loose_ends(source),
                    change: step.change(choice, signature),
                    weight: step.choices[choice].weight,
                });
            }
            let ends = loose_ends(signature);
            assert!(ends <= MAX_ENDS, "layers are checked for width before they are used");
            if let Err(error) = gatherer.gather(&inflows, ends, &self.tables, &mut block) {
                // It stopped halfway, with sums that are not 0.
                *gatherer = Gatherer::new(gatherer.tuning);
                return Err(error);
            }
        }
        Ok(block)
    }
}
