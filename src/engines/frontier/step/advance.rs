//! Takes one step: builds the next layer of states from the last, on all threads.

use std::sync::Mutex;

use rayon::prelude::*;

use super::choices::{Step, loose_ends};
use super::finder::Finder;
use super::gather_packed::PackedGatherer;
use super::gather_words::{BucketTuning, WordGatherer};
use super::layers::Pass;
use super::pairing::{Change, MAX_ENDS};
use super::renumber::Renumbering;
use super::tasks::{self, Task};
use super::waves::{self, Waves};
use crate::base::cpu;
use crate::engines::frontier::failure::{Failure, Result, unless_out_of_memory};
use crate::engines::frontier::store::block::{Block, Bucket};
use crate::engines::frontier::store::scratch::Scratch;
use crate::engines::frontier::store::spans::Spans;
use crate::engines::frontier::store::states::{Packing, Shelf, States};
use crate::run::locked;
use crate::run::memory::Claim;

/// Enough to even out the threads, yet few enough that half-empty pages do not matter.
const BLOCKS_PER_THREAD: usize = 16;
const SMALLEST_BLOCK_BYTES: usize = 1 << 15;
/// A wave reads about this share of a large layer, and at most this share of the memory.
const WAVES_PER_LAYER: usize = 16;
const WAVES_PER_MEMORY: usize = 5;
/// The threads wait for each other after each wave, so each should have about this much to do in it.
const WAVE_BYTES_PER_THREAD: usize = 16 << 20;
/// The inflows of so many buckets are found together, and fetched while the first are added.
const BUCKETS_AHEAD: usize = 8;
/// So many counts take about a millisecond.
const COUNTS_PER_CHECK: usize = 1 << 19;

/// A bucket of the layer before, with what one choice does to its states.
pub(crate) struct Inflow<'a> {
    pub bucket: Bucket<'a>,
    pub ends: usize,
    pub change: Change,
    pub weight: u32,
}

pub(crate) struct Stepper<'a> {
    pub pass: Pass<'a>,
    pub tables: Renumbering,
    pub scratch: Option<Scratch>,
    tuning: BucketTuning,
    /// The bytes that there were for states at first, and for each thread's sums.
    room: usize,
    sums_bytes: usize,
    gatherers: Vec<Mutex<Option<(WordGatherer, PackedGatherer)>>>,
    _claim: Claim,
}

impl<'a> Stepper<'a> {
    pub fn new(pass: Pass<'a>, tuning: BucketTuning) -> Result<Self> {
        pass.budget.settle();
        let threads = pass.job.threads();
        let room = pass.budget.room();
        let table_bytes = (room / 16).min(192 << 20);
        let word_sums_bytes = (room / 16).min(threads * (16 << 20));
        // With scratch files the pages fill all their room, and leave none for the allocator's gaps.
        let gaps = pass.job.scratch().map_or(0, |_| (room / 10).max(2 << 20).min(room / 4));
        Ok(Self {
            _claim: pass.budget.claim(table_bytes + word_sums_bytes + gaps)?,
            pass,
            tables: Renumbering::new(table_bytes),
            scratch: pass
                .job
                .scratch()
                .map(|folder| Scratch::new(folder, threads, pass.job.is_rehearsal))
                .transpose()?,
            tuning,
            room: pass.budget.room(),
            sums_bytes: (room / 32 / threads).max(1 << 14),
            gatherers: (0..threads).map(|_| Mutex::default()).collect(),
        })
    }

    /// A layer of empty shelves, and the tasks that fill them with blocks of about the right size.
    fn empty_layer(
        &self,
        step: &Step,
        from: &[u64],
        to: &[u64],
        old: &States,
    ) -> (States, Vec<Task>) {
        let Pass { job, budget, .. } = self.pass;
        let bytes = old.bytes();
        let blocks = (bytes / budget.block_bytes(self.room))
            .max((bytes / SMALLEST_BLOCK_BYTES).min(BLOCKS_PER_THREAD * job.threads()))
            .max(1);
        let len = to.len().div_ceil(blocks).next_power_of_two();
        let most_bytes = 2 * (bytes / blocks).max(budget.block_bytes(0));
        let tasks = tasks::cut(step, from, to, old, len, most_bytes);
        let shelves = tasks.iter().map(|_| Shelf::default()).collect();
        let spans = Spans::new(len.ilog2(), tasks.iter().map(|task| task.buckets.end));
        (States { shelves, spans, packing: old.packing }, tasks)
    }

    /// The states after a step. They are built in waves, and each old block is dropped after its last use.
    pub fn advance(
        &self,
        step: &Step,
        from: &[u64],
        to: &[u64],
        mut old: States,
    ) -> Result<States> {
        // Gathering words may lay a bucket out anew, which the samplers' rows and the benchmark's work rely on.
        if old.packing == Packing::Bits && step.is_idle(from, to) {
            return Ok(old);
        }
        let (mut new, tasks) = self.empty_layer(step, from, to, &old);
        if let Some(scratch) = &self.scratch {
            scratch.begin_layer(old.bytes());
        }
        let most_in_wave = self.room / WAVES_PER_MEMORY;
        let for_threads = self.pass.job.threads() * WAVE_BYTES_PER_THREAD;
        let mut wave_bytes = (old.bytes() / WAVES_PER_LAYER).max(for_threads).min(most_in_wave);
        let mut waves = Waves::new(tasks, step, to, &old);
        // A wave that outgrows its room is tried again with all else moved to scratch files, and
        // after that with half as many tasks each time.
        let mut is_retry = false;
        while let Some(wave) = waves.next(&old, wave_bytes) {
            let is_last_try = self.scratch.is_none() || (is_retry && wave.len() == 1);
            let spare = if is_retry { usize::MAX } else { most_in_wave };
            let ready = self.scratch.as_ref().map_or(Ok(()), |scratch| {
                waves::make_ready(&wave, &mut old, &mut new, spare, self.pass.budget, scratch)
            });
            let built = match unless_out_of_memory(ready)? {
                Some(()) => self.blocks(step, from, to, &old, wave),
                None => wave.into_iter().map(|task| (task, Ok(None))).collect(),
            };
            let mut has_failed = false;
            let mut spent = Vec::new();
            for (task, shelf) in built {
                if let Some(shelf) = shelf? {
                    new.shelves[task.block] = shelf;
                    waves.finish(&task, &mut old, &mut spent);
                } else {
                    waves.put_back(task);
                    has_failed = true;
                }
            }
            spent.into_par_iter().try_for_each(|shelf| shelf.check())?;
            if has_failed && is_last_try {
                return Err(self.pass.budget.exceeded());
            } else if has_failed && is_retry {
                wave_bytes /= 2;
            }
            is_retry = has_failed;
        }
        Ok(new)
    }

    /// Each thread takes the next task as it comes free. The longest go first, so that they finish together.
    /// A task that runs out of memory gives `None`.
    fn blocks(
        &self,
        step: &Step,
        from: &[u64],
        to: &[u64],
        old: &States,
        mut tasks: Vec<Task>,
    ) -> Vec<(Task, Result<Option<Shelf>>)> {
        tasks.sort_by_key(|task| std::cmp::Reverse(task.bytes));
        let build = |task: Task| {
            let shelf = self.block(step, from, old, &to[task.buckets.clone()]);
            (task, unless_out_of_memory(shelf))
        };
        match tasks.len() {
            1 => tasks.into_iter().map(build).collect(),
            _ => tasks.into_iter().par_bridge().map(build).collect(),
        }
    }

    fn block(&self, step: &Step, from: &[u64], old: &States, signatures: &[u64]) -> Result<Shelf> {
        let Pass { job, budget, .. } = self.pass;
        job.check()?;
        // Gatherers that stop halfway have sums that are not 0, so they are put back only at the end.
        let mut own = locked(&self.gatherers[rayon::current_thread_index().unwrap_or(0)]);
        let fresh =
            || (WordGatherer::new(self.tuning), PackedGatherer::new(budget, self.sums_bytes));
        let (mut words, mut packed) = own.take().unwrap_or_else(fresh);
        let mut block = Block::new(budget, signatures.len())?;
        let mut finder = Finder::new(step, from);
        let mut inflows = Vec::new();
        let mut counts = 0;
        cpu::tuned!(gather_buckets, {
            for batch in signatures.chunks(BUCKETS_AHEAD) {
                inflows.clear();
                let mut firsts = [0; BUCKETS_AHEAD + 1];
                for (&signature, next_first) in batch.iter().zip(&mut firsts[1..]) {
                    for (choice, source) in step.predecessors(signature) {
                        let Some(index) = finder.find((choice, source)) else { continue };
                        let bucket = old.bucket(index);
                        let change = step.change(choice, signature);
                        bucket.prefetch();
                        counts += bucket.len;
                        inflows.push(Inflow {
                            bucket,
                            ends: loose_ends(source),
                            change,
                            weight: step.choices[choice].weight,
                        });
                    }
                    *next_first = inflows.len();
                }
                for (&signature, &[first, last]) in batch.iter().zip(firsts.array_windows()) {
                    let inflows = &mut inflows[first..last];
                    let ends = loose_ends(signature);
                    assert!(ends <= MAX_ENDS, "layers are checked for width before they are used");
                    match old.packing {
                        Packing::Words => words.gather(inflows, ends, &self.tables, &mut block)?,
                        Packing::Bits => packed.gather(inflows, ends, &self.tables, &mut block)?,
                    }
                }
                if counts >= COUNTS_PER_CHECK {
                    counts = job.check().map(|()| 0)?;
                }
            }
            Ok::<(), Failure>(())
        })?;
        *own = Some((words, packed));
        Ok(Shelf::holding(block))
    }
}
