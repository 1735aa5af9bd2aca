//! Takes one step: builds the next layer of states from the last, on all threads.

use std::sync::Mutex;

use rayon::prelude::*;

use super::budget::Claim;
use super::gather::{Gatherer, Source};
use super::layers::Sweep;
use super::pairing::MAX_ENDS;
use super::renumber::Renumbering;
use super::signatures::Finder;
use super::states::{Block, States};
use super::step::{Step, loose_ends};
use crate::error::Result;
use crate::run::locked;

/// Enough to even out the threads, yet few enough that half-empty pages do not matter.
const BLOCKS_PER_THREAD: usize = 16;
const BYTES_PER_BLOCK: usize = 1 << 20;
const SMALLEST_BLOCK_BYTES: usize = 1 << 15;
/// A large layer is built in this many waves, and the pages that a wave has used up are reused.
const WAVES: usize = 16;

pub(super) struct Stepper<'a> {
    sweep: Sweep<'a>,
    pub tables: Renumbering,
    gatherers: Vec<Mutex<Gatherer>>,
    _claim: Claim,
}

impl<'a> Stepper<'a> {
    pub fn new(sweep: Sweep<'a>) -> Result<Self> {
        let threads = sweep.job.threads();
        let table_bytes = (sweep.budget.room() / 12).min(256 << 20);
        let scratch_bytes = (sweep.budget.room() / 12).min(threads * (16 << 20));
        Ok(Self {
            _claim: sweep.budget.claim(table_bytes + scratch_bytes)?,
            sweep,
            tables: Renumbering::new(table_bytes),
            gatherers: (0..threads).map(|_| Mutex::default()).collect(),
        })
    }

    /// The states after step `turn`. Unless `keep` is set, `states` is used up.
    pub fn advance(
        &self,
        turn: usize,
        from: &[u64],
        to: &[u64],
        states: &mut States,
        keep: bool,
    ) -> Result<States> {
        let (step, threads) = (&*self.sweep.steps[turn], self.sweep.job.threads());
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
        self.sweep.job.check()?;
        let mut gatherer = locked(&self.gatherers[rayon::current_thread_index().unwrap_or(0)]);
        let mut block = Block::new(self.sweep.budget, signatures.len())?;
        let (mut finder, mut sources) = (Finder::new(step, from), Vec::new());
        for &signature in signatures {
            sources.clear();
            for (choice, source) in step.predecessors(signature) {
                let Some(index) = finder.find((choice, source)) else { continue };
                sources.push(Source {
                    bucket: states.bucket(index),
                    ends: loose_ends(source),
                    change: step.change(choice, signature),
                    weight: step.choices[choice].weight,
                });
            }
            let ends = loose_ends(signature);
            assert!(ends <= MAX_ENDS, "layers are checked for width before they are used");
            if let Err(error) = gatherer.gather(&sources, ends, &self.tables, &mut block) {
                // It stopped halfway, with sums that are not 0.
                *gatherer = Gatherer::default();
                return Err(error);
            }
        }
        Ok(block)
    }
}
